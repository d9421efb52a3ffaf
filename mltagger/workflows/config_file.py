"""The INI form of the settings."""

import configparser
import os
from pathlib import Path
from typing import Any

from mltagger.core.errors import UserError
from mltagger.settings import GROUPS, Settings, parse_values

_SECTION = "config"


def read_config(path: str | os.PathLike) -> dict[str, Any]:
    """The checked values of the keys that the file sets."""
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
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
    for key, text in parser.items(parser.sections()[0]):
        quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'"
        try:
            values |= parse_values({key: text[1:-1] if quoted else text})
        except UserError as error:
            number = next(n for n, line in enumerate(lines, 1) if line.lower().startswith(key))
            raise UserError(f"{path}, line {number}: {error}") from None
    return values


def format_config(settings: Settings) -> str:
    lines = [f"[{_SECTION}]"]
    for group in GROUPS:
        lines += ["", f"# {group.__doc__}"]
        for key, value in settings.as_dict(group).items():
            lines.append(f"{key} = {'' if value is None else value}".rstrip())
    return "\n".join(lines) + "\n"
