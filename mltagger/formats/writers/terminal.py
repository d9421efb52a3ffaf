"""`--output_format=color`: a line for each record, its flagged words highlighted."""

import os
from collections.abc import Iterator

from mltagger.console import printable
from mltagger.core.tagged import Tagged
from mltagger.formats.writers.palette import label_numbers
from mltagger.report.tagging import Tagging

# Of the 256-colour table. All are light, so black text reads on them in any theme.
_SHADES = (224, 217, 210)
_LABEL_COLOURS = (217, 153, 157, 222, 183, 159, 229, 218, 151, 180, 147, 252)
_DIM, _RESET = "\x1b[2m", "\x1b[0m"


def write(tagging: Tagging) -> Iterator[str]:
    coloured = not os.environ.get("NO_COLOR")
    width = max(map(len, tagging.names))
    several = len(tagging.names) > 1
    names = [f"{_shown(name):{width}}  " if several else "" for name in tagging.names]
    for batch in tagging:
        lines = []
        for row in batch:
            lines += [name + _line(r, coloured) for name, r in zip(names, row, strict=True)]
            lines += [""] * several
        yield "\n".join(lines) + "\n"


def _line(result: Tagged, coloured: bool) -> str:
    tagset = result.tagset
    dim, reset = (_DIM, _RESET) if coloured else ("", "")
    words = list(map(_shown, result.tokens))
    gaps = [gap and " " for gap in result.sentence.gaps()]
    if tagset.kind == "tags":
        pairs = zip(words, result.labels, strict=True)
        return " ".join(f"{word}{dim}/{_shown(tag)}{reset}" for word, tag in pairs)
    numbers = label_numbers(tagset)
    typed = tagset.kind == "spans" or tagset.per_label
    for start, end, label in result.spans:
        if typed:
            colour = _LABEL_COLOURS[numbers[label] % len(_LABEL_COLOURS)]
        else:
            strength = max(result.scores[start:end])
            colour = _SHADES[(strength >= 0.7) + (strength >= 0.9)]
        opening, closing = (f"\x1b[38;5;16;48;5;{colour}m", _RESET) if coloured else "[]"
        words[start] = opening + words[start]
        words[end - 1] += closing + (f"{dim}/{_shown(label)}{reset}" if typed and label else "")
    text = "".join(map(str.__add__, gaps, words))
    if result.score is None:
        return text
    width = max(map(len, tagset.tags))
    return f"{dim}{result.score:.2f} {_shown(str(result.label)):{width}}{reset}  {text}"


def _shown(text: str) -> str:
    return text if text.isprintable() else printable(text).replace("\n", " ")
