"""`--output_format=color`: a line for each record, its flagged words highlighted."""

import functools
import os
from collections.abc import Iterator
from itertools import cycle

from mltagger.core.errors import printable
from mltagger.core.labels import Labels
from mltagger.core.showing import Showing
from mltagger.core.spans import OUTSIDE, split_tag
from mltagger.core.tagged import Tagged

# Of the 256-colour table. All are light, so black text reads on them in any theme.
_SHADES = (224, 217, 210)
_LABEL_COLOURS = (217, 153, 157, 222, 183, 159, 229, 218, 151, 180, 147, 252)
_WIDEST_LABEL = 24
_DIM, _RESET = "\x1b[2m", "\x1b[0m"


def write(showing: Showing) -> Iterator[str]:
    coloured = not os.environ.get("NO_COLOR")
    width = max(len(model.name) for model in showing.models)
    several = len(showing.models) > 1
    names = [f"{_shown(model.name):{width}}  " if several else "" for model in showing.models]
    for batch in showing.batches:
        lines = []
        for row in batch:
            lines += [name + _line(r, coloured) for name, r in zip(names, row.results, strict=True)]
            lines += [""] * several
        yield "\n".join(lines) + "\n"


def _line(result: Tagged, coloured: bool) -> str:
    labels = result.label_set
    dim, reset = (_DIM, _RESET) if coloured else ("", "")
    words = list(map(_shown, result.tokens))
    gaps = [gap and " " for gap in result.text.gaps()]
    if labels.kind == "tags":
        pairs = zip(words, result.labels, strict=True)
        return " ".join(f"{word}{dim}/{_shown(tag)}{reset}" for word, tag in pairs)
    typed = not labels.is_binary
    for start, end, label in result.spans:
        if typed:
            colour = _colours(labels)[label]
        else:
            strength = max(result.scores[start:end])
            colour = _SHADES[(strength >= 0.7) + (strength >= 0.9)]
        opening, closing = (f"\x1b[38;5;16;48;5;{colour}m", _RESET) if coloured else "[]"
        words[start] = opening + words[start]
        words[end - 1] += closing + (f"{dim}/{_shown(label)}{reset}" if typed and label else "")
    text = "".join(map(str.__add__, gaps, words, strict=True))
    if result.score is None:
        return text
    verdict = ", ".join(result.text_labels) or labels.none or "-"
    width = min(max(map(len, labels.tags)), _WIDEST_LABEL)
    return f"{dim}{result.score:.2f} {_shown(verdict):{width}}{reset}  {text}"


@functools.lru_cache(maxsize=32)
def _colours(labels: Labels) -> dict[str, int]:
    names = list(labels.flagging)
    if labels.kind == "spans":
        names = sorted({split_tag(tag)[1] for tag in names if tag != OUTSIDE})
    return dict(zip(names, cycle(_LABEL_COLOURS), strict=False))


def _shown(text: str) -> str:
    return text if text.isprintable() else printable(text).replace("\n", " ")
