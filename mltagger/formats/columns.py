"""Files with a token on each line and a blank line after each sentence: CoNLL and CoNLL-U."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.core.spans import are_span_tags
from mltagger.core.text import MAX_CHARACTERS, MAX_TOKENS, Text
from mltagger.formats.fields import TAG_NAMES, WORD_NAMES, is_sentence_column
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading, check_size, plain_name
from mltagger.system.log import log

SENTENCE_LABEL = re.compile(r"# *label *= *([^\t]*?)\s*$", re.IGNORECASE)
_METADATA = re.compile(r"# [^=\t]+ = ")
_CONLLU_NAMES = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_BLANKS = " \t\r\n"  # Not str.strip's: a no-break space can be a token.
_NO_BLANK_LINES = "A column file needs a blank line after each sentence"

_BOUNDARIES = ("-DOCSTART-", "-X-")

type Block = tuple[list[list[str]], str | None]
# A stripped line's cells: none for one that ends a sentence, and None for one to pass over.
type Parse = Callable[[str, int], list[str] | None]


def cells_of(line: str) -> list[str]:
    """Splits at tabs or, where there are none, at spaces."""
    line = line.strip(_BLANKS)
    cells = line.split("\t" if "\t" in line else " ")
    if "" in cells or " " in line:
        return [cell for cell in (cell.strip(" ") for cell in cells) if cell]
    return cells


def token_lines(head: Iterable[str]) -> list[str]:
    """The lines that surely are neither blank nor comments."""
    lines = (line.strip(_BLANKS) for line in head)
    return [
        line
        for line in lines
        if line and ("\t" in line or not (line.startswith("# ") or SENTENCE_LABEL.match(line)))
    ]


def has_header(first_row: Sequence[str]) -> bool:
    names = [plain_name(cell) for cell in first_row]
    is_table = any(map(is_sentence_column, names))
    return names[0] in WORD_NAMES and names[-1] in TAG_NAMES and not is_table


def numbered_rows(body: Iterable[str]) -> list[list[str]]:
    """The rows of tokens, if the first column counts each sentence's. Otherwise none."""
    rows = [cells_of(line) for line in body if not line.startswith("#")]
    rows = [row for row in rows if not set(row[:2]) & set(_BOUNDARIES)]
    if len(rows) < 3 or not all(len(row) > 2 and row[0].isdecimal() for row in rows):
        return []
    numbers = [int(row[0][:9]) for row in rows]
    counts = all(new <= 1 or new == old + 1 for old, new in pairwise([-1, *numbers]))
    return rows if counts and max(numbers) > 1 else []


def read_columns(lines: Lines, reading: Reading) -> tuple[str, Iterator[Record]]:
    body = token_lines(lines.head)
    if not body and not any(line.strip(_BLANKS) for line in lines.head):
        body = ["token\tlabel"]  # An empty file has no layout to get wrong.
    numbered = [] if reading.settings.text_column == "1" else numbered_rows(body)
    rows = numbered or [cells_of(line) for line in body] or [["#", "label"]]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    header = rows[0] if has_header(rows[0]) and len(rows[0]) == width else None
    tabbed = 2 * sum("\t" in line for line in body) > len(body)
    labels_seen = {row[-1] for line, row in zip(body, rows, strict=False) if "\t" in line}

    def parse(line: str, number: int) -> list[str] | None:
        cells = cells_of(line)
        if cells[0] in _BOUNDARIES or (numbered and "".join(cells[1:2]) in _BOUNDARIES):
            return []
        if cells == header or (numbered and line.startswith("#")):
            return None
        if len(cells) == width and "\t" in line:
            return cells
        comment = line.startswith("# ") and "\t" not in line
        if comment and (tabbed or len(cells) != width or _METADATA.match(line)):
            return None
        # Among tabs, `New York` is a token that lost its label, not `New` labelled `York`.
        if len(cells) == width and (not tabbed or cells[-1] in labels_seen):
            return cells
        found = 1 if tabbed and "\t" not in line else len(cells)
        raise UserError(
            f"{lines.place(number)} has {found} column(s) where other lines have {width}: "
            f"{line!r:.60}. Mend the line or, if this is no column file, "
            "name --input_format."
        )

    names = header or [str(number) for number in range(1, width + 1)]
    usual = 0, width - 1
    if numbered:  # Of several columns of spans, the later ones hold those that are nested.
        spans = (i for i in range(2, width) if are_span_tags("".join(r[i : i + 1]) for r in rows))
        usual = 1, next(spans, width - 1)
    return _read(lines, reading, "columns", names, usual, parse)


def read_conllu(lines: Lines, reading: Reading) -> tuple[str, Iterator[Record]]:
    def parse(line: str, number: int) -> list[str] | None:
        if line.startswith("#"):
            return None
        cells = line.split("\t")
        if len(cells) != len(_CONLLU_NAMES):
            raise UserError(
                f"{lines.place(number)} has {len(cells)} tab-separated fields; CoNLL-U has 10."
            )
        # Multiword ranges (1-2) and empty nodes (1.1) are no words.
        return cells if cells[0].isdecimal() else None

    return _read(lines, reading, "conllu", _CONLLU_NAMES, (1, 3), parse)


def _read(
    lines: Lines,
    reading: Reading,
    format: str,
    names: Sequence[str],
    usual: tuple[int, int],
    parse: Parse,
) -> tuple[str, Iterator[Record]]:
    """`usual` holds the indices of the token and the label, where settings name no others."""
    text = reading.column("text_column", names, lines.name, format)
    text = usual[0] if text is None else text
    label = reading.column("label_column", names, lines.name, format)
    label = usual[1] if label is None else label
    features = reading.feature_columns(names, lines.name)
    if label in features and reading.labelled:
        raise UserError(
            f"{lines.name}: column {names[label]} cannot be both the label and one of "
            "--feature_columns. Does the file lack a column?"
        )
    has_labels = label != text and label not in features

    def sentences() -> Iterator[Record]:
        for rows, of_text in _blocks(lines, parse):
            words = Text(
                tokens=[row[text] for row in rows],
                features=[[row[i] for i in features] for row in rows] if features else None,
                columns=rows,
                label_column=label if has_labels else None,
            )
            yield Record(
                words,
                None if of_text is None else (of_text,),
                [row[label] for row in rows] if has_labels else None,
            )

    labels = f"labels in column {names[label]}" if has_labels else "no token labels"
    return f"tokens in column {names[text]}, {labels}", sentences()


def _blocks(lines: Lines, parse: Parse) -> Iterator[Block]:
    rows: list[list[str]] = []
    label, blanks = None, 0
    for number, line in enumerate(lines, 1):
        labelling = line[0] == "#" and SENTENCE_LABEL.match(line)
        cells = [] if labelling or not (bare := line.strip(_BLANKS)) else parse(bare, number)
        if cells == []:
            if rows:
                yield rows, label
                rows, label, blanks = [], None, blanks + 1
            if labelling:
                label = labelling[1] or None
        elif cells:
            rows.append(cells)
            if len(line) > MAX_CHARACTERS:
                check_size(lines.place(number), characters=len(line))
            if len(rows) > MAX_TOKENS:
                raise UserError(
                    f"{lines.place(number)}: no blank line in {MAX_TOKENS:,} tokens. "
                    f"{_NO_BLANK_LINES}."
                )
    if not blanks and len(rows) > 1000:
        log.warning(f"{lines.name} is one sentence of {len(rows):,} tokens. {_NO_BLANK_LINES}.")
    if rows:
        yield rows, label
