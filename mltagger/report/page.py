"""`--output_format=html`: one self-contained page."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from mltagger.core.tagged import Tagged
from mltagger.core.errors import UserError
from mltagger.methods.model import Tagger
from mltagger.report.markup import as_text, hues, record_html
from mltagger.report.mistakes import badness, standing
from mltagger.report.tagging import Row, Tagging, with_gold

# A browser that runs scripts keeps what is inside <noscript> as plain text, which costs little,
# and the page's script draws a screenful at a time. Without scripts, every record shows.
_RECORD = '<noscript class="record" data-score="{:.6f}" data-badness="{:.3f}">{}</noscript>\n'


@functools.cache
def template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mltagger.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: as_text(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(name)


def write(tagging: Tagging) -> Iterator[str]:
    faults: list[UserError] = []

    def batches() -> Iterator[list[Row]]:
        try:
            for batch in tagging:
                yield [list(map(with_gold, row, tagging.taggers)) for row in batch]
        except UserError as fault:
            faults.append(fault)  # The page still ends whole, and says where the input broke off.

    context = viewer(tagging.names, tagging.taggers, batches())
    title = Path(tagging.source.name).name
    yield from template("page.html").generate(title=title, faults=faults, **context)
    if faults:
        raise faults[0]


def viewer(
    names: Sequence[str], taggers: Sequence[Tagger], batches: Iterable[Sequence[Row]]
) -> dict[str, Any]:
    """What `page.html` needs to show records."""
    numbers = count(1)
    tagsets = dict.fromkeys(tagger.tagset for tagger in taggers)

    def record(row: Sequence[Tagged]) -> str:
        markup = record_html(row, names, next(numbers))
        return _RECORD.format(standing(row[0]), max(map(badness, row)), markup)

    return {
        "names": names,
        "kinds": {tagset.kind for tagset in tagsets},
        "threshold": next((t.settings.threshold for t in taggers if t.tagset.kind == "flags"), 0),
        "legends": [hues(tagset) for tagset in tagsets if tagset.kind != "tags"],
        "batches": (Markup("".join(map(record, batch))) for batch in batches),
    }
