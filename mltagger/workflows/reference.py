"""The reference page: `python -m mltagger.workflows.reference > docs/settings.md`."""

import sys
from collections.abc import Iterator
from dataclasses import Field

from mltagger.core.settings import Settings, expected, rule_of
from mltagger.methods import METHODS, readers_of
from mltagger.workflows.settings import COMMON_GROUPS

_INTRODUCTION = """\
<!-- Written by `python -m mltagger.workflows.reference`. Edit the declarations, not this page. -->
# Settings

Each setting is a key in a config's `[config]` section, a flag, and a keyword of `mltagger.train`.
A flag or keyword beats the file, which beats the default. A blank value means none. A switch is
turned off by `--lowercase=False` or `--nolowercase`. Relative paths start at the working directory.
In a config, put a value in quotes if it holds ` # `, which otherwise starts a comment.

A flag or keyword that the method does not read is an error. A config may hold other methods' keys,
and training names those that it passes over. With `load`, the loaded model's settings are the
defaults, and those that shape its weights cannot change.

The defaults suit data of your own. The paper's values are written out in `configs/`. Three defaults
follow another setting: `sentence_composition = last` makes the method `backprop`, `adadelta` makes
the learning rate 1, and `corpus = fce` makes the default label `c`.
"""


def reference_page() -> str:
    lines, listed = [_INTRODUCTION], set[str]()
    for group in _groups():
        if fields := [field for key, field in group.fields().items() if key not in listed]:
            lines += [f"## {group.__doc__}", "", "| Key | Default | Takes | Read by | Meaning |"]
            lines += ["|---" * 5 + "|", *map(_row, fields), ""]
            listed.update(field.name for field in fields)
    return "\n".join(lines)


def _groups() -> Iterator[type[Settings]]:
    yield from COMMON_GROUPS
    for method in METHODS.values():
        yield from (g for g in method.settings_class.__mro__[::-1] if issubclass(g, Settings))


def _row(field: Field) -> str:
    readers, defaults = readers_of(field.name), {field.default: list[str]()}
    for name in readers if field.name != "method" else ():
        if own := METHODS[name].settings_class.fields().get(field.name):
            defaults.setdefault(own.default, []).append(f"`{name}`")
    usual, *others = defaults
    shown = [_shown(usual), *(f"{_shown(v)} for {', '.join(defaults[v])}" for v in others)]
    read_by = (
        ", ".join(f"`{name}`" for name in readers) if 0 < len(readers) < len(METHODS) else "all"
    )
    cells = f"`{field.name}`", "; ".join(shown), expected(field), read_by, rule_of(field).help
    return f"| {' | '.join(cells)} |"


def _shown(value: object) -> str:
    return "blank" if value is None else f"`{value}`"


if __name__ == "__main__":
    sys.stdout.write(reference_page())
