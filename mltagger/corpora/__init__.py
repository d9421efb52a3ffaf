"""Known corpora: the bundled sample, and converters for public corpora's official files."""

from collections.abc import Callable
from pathlib import Path

from mltagger.corpora import conll10, fce, sample, semeval
from mltagger.corpora.common import Splits
from mltagger.system.files import write_text

_READERS: dict[str, Callable[[str | None], Splits]] = {
    "sample": sample.read,
    "conll10": conll10.read,
    "fce": fce.read,
    "semeval13_neg": lambda source: semeval.read(source, "negative"),
    "semeval13_pos": lambda source: semeval.read(source, "positive"),
}


def read_corpus(name: str, source: str | None) -> Splits:
    return _READERS[name](source)


def write_corpus(splits: Splits, folder: Path) -> None:
    """Writes `train.tsv`, `dev.tsv` and `test.tsv` as column files."""
    for split, sentences in splits.items():
        lines = []
        for sentence in sentences:
            if sentence.positive is not None:
                lines.append(f"# label = {sentence.positive:d}")
            lines += [*map("\t".join, zip(sentence.tokens, sentence.labels or (), strict=True)), ""]
        write_text(folder / f"{split}.tsv", "\n".join(lines) + "\n")
