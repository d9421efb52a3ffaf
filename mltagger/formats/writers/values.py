"""Any value that an input file can hold, as JSON or as a spreadsheet's cell."""

import datetime
import decimal
import math
import re
from typing import Any

from mltagger.system.files import strict_json

# JSON allows these as they are, but some programs end a line at them, terminals obey others, and
# half a surrogate pair has no UTF-8 form.
_UNRULY = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)


def as_json(content: Any, in_ascii: bool = False) -> str:
    text = strict_json(content, ensure_ascii=in_ascii, check_circular=False, default=_as_text)
    return _UNRULY.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def as_cell(value: Any) -> str:
    """An apostrophe keeps a spreadsheet from running text that starts like a formula."""
    match value:
        case str():
            text = value
        case None:
            text = ""
        case float():
            text = "" if math.isnan(value) else str(value)
        case int() | list() | tuple() | dict():
            text = as_json(value)
        case _:
            text = _as_text(value)
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _as_text(value: object) -> str:
    """For what workbooks and Parquet have and JSON lacks. A decimal keeps all its digits."""
    match value:
        case datetime.date() | datetime.time():
            return value.isoformat()
        case bytes():
            return value.decode(errors="backslashreplace")
        case decimal.Decimal():
            return f"{value:f}"
    return str(value)
