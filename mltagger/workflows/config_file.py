"""The INI form of the settings."""

import configparser
import os
import re
from collections.abc import Mapping
from dataclasses import Field
from pathlib import Path
from typing import Any

from mltagger.core.errors import UserError
from mltagger.core.settings import kind_of, parse_values, rule_of
from mltagger.workflows.settings import all_fields

_SECTION = "config"
_QUOTED = re.compile(r"""(["'])(.*)\1(?:\s+[#;].*)?""")
_COMMENT = re.compile(r"(?:^|\s+)[#;].*")
# In a path or a label, a comment must be set off on both sides: `part #2.csv` is a name.
_COMMENT_AFTER_TEXT = re.compile(r"(?:^|\s+)[#;]\s.*")


def read_config(path: str | os.PathLike) -> dict[str, Any]:
    """The checked values of the keys that the file sets."""
    parser = configparser.ConfigParser(interpolation=None)
    try:
        # Indentation would make a line the continuation of the one before.
        lines = [line.strip() for line in Path(path).read_text("utf-8-sig").splitlines()]
        parser.read_file(lines, source=os.fspath(path))
    except OSError as error:
        raise UserError(f"Cannot read the config {path}: {error.strerror}.") from None
    except UnicodeError:
        raise UserError(f"The config {path} is not UTF-8 text. Save it as UTF-8.") from None
    except configparser.MissingSectionHeaderError as error:
        raise UserError(
            f"{path}, line {error.lineno}: a config starts with the line [{_SECTION}]. "
            "To train on a data file, give it as --path_train=FILE."
        ) from None
    except configparser.Error as error:
        raise UserError(f"{' '.join(str(error).split())}. Write `key = value`, once.") from None
    if [name.strip().lower() for name in parser.sections()] != [_SECTION]:
        raise UserError(f"{path} must have one section, [{_SECTION}], not {parser.sections()}.")
    values: dict[str, Any] = {}
    fields = all_fields()
    for key, text in parser.items(parser.sections()[0]):
        try:
            values |= parse_values({key: _value(text, fields.get(key))}, fields)
        except UserError as error:
            number = next(n for n, line in enumerate(lines, 1) if line.lower().startswith(key))
            raise UserError(f"{path}, line {number}: {error}") from None
    return values


def _value(text: str, field: Field | None) -> str:
    if quoted := _QUOTED.fullmatch(text):
        return quoted[2]
    if not field or kind_of(field) is not str or rule_of(field).choices:
        return _COMMENT.sub("", text)
    comment = _COMMENT_AFTER_TEXT.search(text)
    if not comment or os.path.exists(text):  # noqa: PTH110
        return text
    before = text[: comment.start()]
    is_set_off = not comment[0].startswith((" #", " ;")) or before == field.default
    if is_set_off or field.name == "model_selector" or os.path.exists(before):  # noqa: PTH110
        return before
    raise UserError(
        f"{field.name} may be {text!r}, or {before!r} with a comment. Put the value in quotes."
    )


def format_config(values: Mapping[str, Any]) -> str:
    lines = [f"[{_SECTION}]"]
    for key, value in values.items():
        text = "" if value is None else str(value)
        needs_quotes = text != text.strip() or re.search("[#;\"']", text)
        lines.append(f'{key} = "{text}"' if needs_quotes else f"{key} = {text}".rstrip())
    return "\n".join(lines) + "\n"
