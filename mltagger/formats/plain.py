"""A text on each line: bare, or with fastText's labels."""

import re
from collections.abc import Iterator

from mltagger.core.errors import UserError
from mltagger.core.record import Record
from mltagger.formats.lines import Lines
from mltagger.formats.reading import Reading
from mltagger.formats.records import text_of

FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)[ \t]*")


def read_text(lines: Lines, reading: Reading) -> tuple[str, Iterator[Record]]:
    if reading.labelled:
        raise UserError(f"{lines.name} is read as plain text, which has no labels.")
    return "one record a line", (
        Record(text_of(line.rstrip("\r\n"), reading, lines.place(number)))
        for number, line in enumerate(lines, 1)
    )


def read_fasttext(lines: Lines, reading: Reading) -> tuple[str, Iterator[Record]]:
    return "one record a line, with __label__ before each label", (
        Record(
            text_of(FASTTEXT_LABEL.sub("", line).strip(), reading, lines.place(number)),
            tuple(dict.fromkeys(FASTTEXT_LABEL.findall(line))) or None,
        )
        for number, line in enumerate(lines, 1)
        if line.strip()
    )
