from pathlib import Path

from mltagger.cli.arguments import Arguments, Command
from mltagger.cli.console import print_results
from mltagger.core.spans import OUTSIDE
from mltagger.corpora import read_corpus
from mltagger.corpora.names import CORPUS_DEFAULT_LABELS
from mltagger.corpora.writing import write_corpus
from mltagger.workflows.settings import DataSettings

COMMAND = Command("CORPUS DIR", settings=("corpus_source",))


def run(arguments: Arguments) -> None:
    name, folder = arguments.operands
    settings = DataSettings.of(corpus=name or "?", **arguments.settings)
    splits = read_corpus(str(settings.corpus), settings.corpus_source)
    write_corpus(splits, Path(folder).expanduser())
    print_results({f"{split}_sentences": len(records) for split, records in splits.items()})
    print_results({"default_label": CORPUS_DEFAULT_LABELS.get(str(settings.corpus), OUTSIDE)})
