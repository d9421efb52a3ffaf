from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.system.files import write_text


def write_corpus(splits: Mapping[str, Sequence[Record]], folder: Path) -> None:
    """Writes `train.tsv`, `dev.tsv` and `test.tsv` as column files, and replaces no other text."""
    files = {folder / f"{split}.tsv": "".join(_lines(part)) for split, part in splits.items()}
    for path, content in files.items():
        if path.exists(follow_symlinks=False) and not (
            path.is_file() and path.read_bytes() == content.encode()
        ):
            raise UserError(f"{path} holds something else. Move it, or name another folder.")
    for path, content in files.items():
        write_text(path, content)


def _lines(records: Sequence[Record]) -> Iterator[str]:
    for record in records:
        yield from (f"# label = {label}\n" for label in record.labels or ())
        for token, tag in zip(record.tokens, record.tags or (), strict=True):
            yield f"{token}\t{tag}\n"
        yield "\n"
