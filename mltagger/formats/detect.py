"""`input_format = auto`."""

import json
import re
from collections import Counter
from itertools import groupby, pairwise

from mltagger.core.errors import UserError
from mltagger.formats import FORMATS
from mltagger.formats.columns import (
    SENTENCE_LABEL,
    cells_of,
    has_header,
    numbered_rows,
    token_lines,
)
from mltagger.formats.lines import Lines
from mltagger.formats.plain import FASTTEXT_LABEL
from mltagger.formats.reading import Reading
from mltagger.formats.table import has_named_header

_ARRAY = re.compile(r"\s*\[\s*\{\s*\"")
_CONLLU_ROW = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}$")
_TAG = re.compile(r"[BIES]-.+|[A-Z]{1,5}\$?|[a-z01]|[^\w\s]{1,2}")
_SENTENCE_END = re.compile(r"\w\w[.!?]$")
_TOKEN_WITH_COMMA = re.compile(r"[^\s{]{1,200}[,;]([^\s,;]{1,40})")
_ENOUGH_LINES = 20


def detect_format(lines: Lines, reading: Reading) -> str:
    """The extension where that settles it, and otherwise the first few hundred lines."""
    settled = next((name for name, f in FORMATS.items() if lines.suffix in f.suffixes), None)
    settings = reading.settings
    if settled is None and settings.separator:
        return "table"
    if settled in (None, "table"):
        _refuse_tokens_with_commas(lines)
    if settled not in (None, "jsonl"):
        return settled
    start = "".join(lines.head[:_ENOUGH_LINES]).lstrip()
    if settled or lines.suffix == ".json" or _ARRAY.match(start):
        return "json" if start.startswith("[") else "jsonl"
    body = token_lines(lines.head)
    if not body:
        return "columns" if reading.labelled else "text"
    if _is_json_object(body[0]):
        return "jsonl"
    if lines.typed:
        return "text"
    if 2 * sum(bool(FASTTEXT_LABEL.search(line)) for line in body) > len(body):
        return "fasttext"
    if all(_CONLLU_ROW.match(line) for line in body[:_ENOUGH_LINES]):
        return "conllu"
    rows = [cells_of(line) for line in body]
    if has_header(rows[0]) or any(SENTENCE_LABEL.match(line) for line in lines.head):
        return "columns"
    tabbed = 2 * sum("\t" in line for line in body) > len(body)
    phrases = sum(any(" " in cell for cell in row) for row in rows)
    in_blocks = _has_blocks(lines.head)
    word_rows = tabbed and phrases <= (0.5 if in_blocks else 0.25) * len(rows)
    # A column file may well start with the word "text", so that name alone is not enough.
    if has_named_header(lines, reading, needs_label=word_rows):
        return "table"
    if settings.header is not None and not (in_blocks and word_rows):
        return "table"
    if in_blocks and numbered_rows(body):
        return "columns"
    if tabbed:
        return "columns" if word_rows else "table"
    if lines.suffix == ".conll":
        return "columns"
    if reading.labelled and any(all(mark in line for line in body) for mark in ",;|"):
        return "table"
    return _columns_or_text(lines.name, rows, in_blocks, reading.labelled)


def _columns_or_text(name: str, rows: list[list[str]], in_blocks: bool, labelled: bool) -> str:
    """Decides for lines that hold only words and spaces."""
    width, count = Counter(map(len, rows)).most_common(1)[0]
    even = count >= (0.6 if labelled else 0.9) * len(rows)
    if labelled:
        return "columns" if even and (in_blocks or width > 1) else "table"
    if not even or len(rows) == 1:
        return "text"
    if width == 1:
        if in_blocks:
            return "columns"
    else:
        last = [row[-1] for row in rows]
        tag_like = all(map(_TAG.fullmatch, last)) and any(map(str.isalnum, "".join(last)))
        few_tags = len(rows) >= _ENOUGH_LINES and 3 * len(set(last)) <= len(rows)
        if (tag_like and (in_blocks or len(set(last)) < len(last) or "O" in last)) or (
            few_tags and in_blocks
        ):
            return "columns"
        if not (in_blocks or tag_like) or any(map(_SENTENCE_END.search, last)):
            return "text"
    raise UserError(
        f"{name} could hold one token a line or one text a line. "
        "Say which, with --input_format=columns or --input_format=text."
    )


def _refuse_tokens_with_commas(lines: Lines) -> None:
    """A column file saved as CSV would otherwise pass for one-word texts, or for bare tokens."""
    head = [line.strip(",; \r\n") and line.strip() for line in lines.head]
    rows = [_TOKEN_WITH_COMMA.fullmatch(line) for line in head if line]
    labels = [row[1] for row in rows if row]
    breaks = sum(bool(before) and not line for before, line in pairwise(head))
    few_labels = len(labels) >= max(0.9 * len(rows), 3 * len(set(labels)))
    if few_labels and 2 <= breaks < len(rows) / 2:
        raise UserError(
            f"{lines.name} looks like one token a line, with commas or semicolons between the "
            "columns. Save it with tabs. If each row is a whole text, name --input_format=table."
        )


def _has_blocks(head: list[str]) -> bool:
    """Whether blank lines part groups of lines, as they part the sentences of a column file."""
    runs = [(filled, len(list(run))) for filled, run in groupby(head, lambda s: bool(s.strip()))]
    sizes = [size for filled, size in runs if filled]
    return bool(sizes) and max(sizes) > 1 and (len(sizes) > 1 or not runs[-1][0])


def _is_json_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except ValueError, RecursionError:
        return line.lstrip().startswith('{"')
