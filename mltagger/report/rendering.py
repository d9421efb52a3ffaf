"""Templates and scripts, and users' text made fit for a page."""

import functools
import html
import re
from importlib.resources import files
from typing import Any

import jinja2
from markupsafe import Markup

from mltagger.core.errors import printable
from mltagger.system.files import strict_json

_DIRECTION = re.compile("[\u202a-\u202e\u2066-\u2069]")
_LINE_END = re.compile("\r\n?|[\u2028\u2029]")
_IMPORT = re.compile(r'^import\b[^;]*"\./(\S+)";\n', re.MULTILINE)
_EXPORT = re.compile("^export ", re.MULTILINE)


@functools.cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mltagger.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: as_name(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["script"] = script
    environment.filters["script_data"] = script_data
    environment.filters["count"] = "{:,}".format
    environment.filters["percent"] = lambda share: f"{100 * share:.1f}"
    return environment.get_template(name)


def script(entry: str) -> Markup:
    """A module after all that it imports, as one. Their top-level names must differ."""
    modules: dict[str, str] = {}

    def add(name: str) -> None:
        source = (files("mltagger.report") / "scripts" / name).read_text(encoding="utf-8")
        for imported in _IMPORT.findall(source):
            add(imported)
        modules.setdefault(name, _EXPORT.sub("", _IMPORT.sub("", source)))

    add(entry)
    return Markup("\n".join(modules.values()))


def script_data(content: Any) -> Markup:
    """JSON that cannot end the element that holds it."""
    return Markup(strict_json(content, separators=(",", ":")).replace("<", "\\u003c"))


def as_name(text: str) -> str:
    """For a label, phrase or title, which shares its line and so must not turn it round."""
    return _readable(_DIRECTION.sub("", text))


def name_html(text: str) -> str:
    return html.escape(as_name(text))


def text_html(text: str) -> str:
    """For a record's text. It has a block to itself, so its direction marks can stay."""
    if text.isalnum() or text == " ":
        return text
    pieces = re.split(f"({_DIRECTION.pattern})", _LINE_END.sub("\n", text))
    pieces[::2] = map(_readable, pieces[::2])
    return html.escape("".join(pieces), quote=False)


def _readable(text: str) -> str:
    """Control characters and halves of surrogate pairs have no place in a page."""
    return printable(text).encode(errors="replace").decode()
