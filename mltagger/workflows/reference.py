"""The reference page: `python -m mltagger.settings.reference > docs/settings.md`."""

import dataclasses

from mltagger.methods import METHODS
from mltagger.settings import GROUPS
from mltagger.core.settings import expected

_INTRODUCTION = """\
<!-- Written by `python -m mltagger.settings.reference`. Edit the declarations, not this page. -->
# Settings

Each setting is a key in a config's `[config]` section, a flag, and a keyword of `mltagger.train`.
A flag or keyword beats the file, which beats the default. A blank value means none. A switch is
turned off by `--lowercase=False` or `--nolowercase`. Relative paths start at the working directory.

The defaults suit data of your own. The paper's values are written out in `configs/`. Three defaults
follow another setting: `sentence_composition = last` makes the method `backprop`, `adadelta` makes
the learning rate 1, and `corpus = fce` makes the default label `c`.
"""


def reference_page() -> str:
    lines = [_INTRODUCTION]
    for group in GROUPS:
        lines += [
            f"## {group.__doc__}",
            "",
            "| Key | Default | Takes | Meaning |",
            "|---" * 4 + "|",
        ]
        for field in dataclasses.fields(group):
            defaults = [_shown(field.default)] + [
                f"{_shown(method.defaults[field.name])} for `{name}`"
                for name, method in METHODS.items()
                if field.name in method.defaults
            ]
            cells = f"`{field.name}`", "; ".join(defaults), expected(field)
            lines.append(f"| {' | '.join(cells)} | {field.metadata['rule'].help} |")
        lines.append("")
    return "\n".join(lines)


def _shown(value: object) -> str:
    return "blank" if value is None else f"`{value}`"


if __name__ == "__main__":
    print(reference_page(), end="")
