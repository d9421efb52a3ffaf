"""What lies behind each label: the phrases that its flagged words stand in."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mltagger.core.tagged import Tagged


class Phrase(NamedTuple):
    """`count` is of the texts that have it flagged, and `example` is from one of them."""

    label: str
    phrase: str
    count: int  # type: ignore[assignment]
    example: str


def main_phrases(results: Sequence[Tagged], most: int = 10) -> dict[Phrase, list[int]]:
    """Each label's commonest phrases, and the indices of the results that hold each."""
    holders: dict[tuple[str, str], list[int]] = {}
    for index, result in enumerate(results):
        for key in {(s.label, " ".join(result.text_of(s).lower().split())) for s in result.spans}:
            holders.setdefault(key, []).append(index)
    found: dict[Phrase, list[int]] = {}
    listed: dict[str, int] = {}
    for (label, phrase), held in sorted(holders.items(), key=lambda i: (i[0][0], -len(i[1]), i[0])):
        listed[label] = listed.get(label, 0) + 1
        if listed[label] <= most:
            text = results[held[0]].text
            found[Phrase(label, phrase, len(held), text.stretch(0, len(text.tokens))[:200])] = held
    return found


def list_phrases(results: Iterable[Tagged], most: int = 20) -> list[Phrase]:
    return list(main_phrases(list(results), most))
