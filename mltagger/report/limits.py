"""How much one page can hold."""

from collections.abc import Iterable, Iterator

from mltagger.core.errors import UserError
from mltagger.core.record import Record

MAX_RECORDS = 50_000
MAX_WORDS = 2_000_000
_CHARACTERS_PER_WORD = 20  # A text of few and huge tokens weighs by its characters.


def within_limits(records: Iterable[Record], models: int = 1) -> Iterator[Record]:
    """Reads to the end first, so that too large a file is refused before any of it is tagged."""
    held: list[Record] = []
    words, fault = 0, None
    try:
        for record in records:
            held.append(record)
            characters = len(record.text.raw or "") or sum(map(len, record.tokens))
            words += models * max(len(record.tokens), characters // _CHARACTERS_PER_WORD)
            if len(held) > MAX_RECORDS or words > MAX_WORDS:
                break
    except UserError as error:
        fault = error
    if len(held) > MAX_RECORDS or words > MAX_WORDS:
        raise UserError(
            f"A page holds at most {MAX_RECORDS:,} records and {MAX_WORDS // models:,} words, "
            f"and this input has more: the first {len(held) - 1:,} records would fit. Make the "
            "page from a sample. For all of it, use --output_format=csv or jsonl, and "
            "`mltagger phrases` for a summary."
        )
    yield from held
    if fault:
        raise fault
