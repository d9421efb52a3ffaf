"""What the converters share."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.core.spans import OUTSIDE
from mltagger.core.text import Text
from mltagger.core.tokeniser import Tokeniser

Splits = dict[str, list[Record]]

_tokeniser = Tokeniser()


def marked_sentence(pieces: Iterable[tuple[str, bool]], label: str) -> Record:
    """Tokenises the joined pieces of text, and labels the tokens that touch a marked piece."""
    pieces = list(pieces)
    marked = [is_marked for text, is_marked in pieces for _ in text]
    sentence = _tokeniser("".join(text for text, _ in pieces))
    labels: list[str | None] = [
        label if any(marked[start:end]) else OUTSIDE for start, end in sentence.offsets or ()
    ]
    return Record(Text(sentence.tokens), None, labels)


def find_files(source: str | None, names: Sequence[str], where_from: str) -> list[Path]:
    """Finds each name anywhere under the folder `source`."""
    found = [source and min(Path(source).expanduser().rglob(name), default=None) for name in names]
    if missing := [name for name, path in zip(names, found, strict=True) if not path]:
        problem = f"{source} lacks" if source else "This corpus cannot be downloaded. It needs"
        raise UserError(
            f"{problem} {', '.join(missing)}. {where_from} "
            "Put the files in a folder, and name it with --corpus_source."
        )
    return [path for path in found if path]
