from pathlib import Path

from mltagger.cli.arguments import Arguments, Command
from mltagger.console import print_results
from mltagger.settings import Settings

COMMAND = Command("CORPUS DIR", settings=("corpus_source",))


def run(arguments: Arguments) -> None:
    from mltagger.corpora import read_corpus, write_corpus

    name, folder = arguments.operands
    settings = Settings.of(corpus=name or "?", **arguments.settings)
    splits = read_corpus(str(settings.corpus), settings.corpus_source)
    write_corpus(splits, Path(folder))
    print_results({f"{split}_sentences": len(sentences) for split, sentences in splits.items()})
    print_results({"default_label": settings.default_label})
