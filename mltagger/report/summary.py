"""What a page opens on: how many texts have each label, and each label's main phrases."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mltagger.analysis.phrases import Phrase, main_phrases
from mltagger.core.labels import Labels
from mltagger.report.colours import numbers
from mltagger.report.judged import Judged
from mltagger.report.markup import none_name

NONE = -1  # The number of having no label.
_PHRASES = 36  # Shared among the labels,
_FEWEST_PHRASES = 4  # of which each gets this many at least.


class LabelSummary(NamedTuple):
    """Each phrase comes with its place in `Summary.phrases`."""

    name: str
    number: int
    texts: int
    phrases: list[tuple[int, Phrase]]


class Summary(NamedTuple):
    """`texts` leaves out empty records. `phrases` has the indices of each one's records."""

    texts: int
    labels: list[LabelSummary]
    phrases: dict[Phrase, list[int]]


def summarise(judged: Sequence[Judged], labels: Labels) -> Summary:
    number_of = numbers(labels)
    most = max(_FEWEST_PHRASES, _PHRASES // max(len(number_of), 1))
    phrases = main_phrases([one.result for one in judged], most)
    of_label = defaultdict(list)
    for place, phrase in enumerate(phrases):
        of_label[phrase.label].append((place, phrase))

    given = [one.applying for one in judged if one.result.tokens]
    counts = Counter(candidate.label for candidates in given for candidate in candidates)
    rows = [LabelSummary(name, n, counts[name], of_label[name]) for name, n in number_of.items()]
    rows.sort(key=lambda row: -row.texts)
    if labels.kind in ("any", "spans") or labels.none:
        rows.append(LabelSummary(none_name(labels), NONE, given.count([]), []))
    return Summary(len(given), rows, phrases)
