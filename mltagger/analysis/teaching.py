"""Which records to correct first."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence

from mltagger.core.tagged import Tagged

_WORDS = 12  # Only a record's most doubtful words count, so that length alone does not win.
_REPEAT = 0.5  # What a word still has to teach, each time that it has been corrected.


def teaching_order(results: Sequence[Tagged]) -> list[int]:
    """The indices of all the results, from the one whose correction would teach most.

    A record is worth the model's doubt about its words. A word counts for more if it is in doubt
    in many records, and for less each time that an earlier record has it.
    """
    doubts = list(map(_doubts, results))
    records_with = Counter(word for doubt in doubts for word in doubt)
    weights = {word: math.log1p(count) for word, count in records_with.items()}

    def worth(index: int) -> float:
        return sum(weights[word] * doubt for word, doubt in doubts[index].items())

    # Worth only falls, so an entry that is out of date need not be renewed until it leads.
    queue = sorted((-worth(index), index) for index in range(len(results)))
    order, copies = [], []
    seen: set[str] = set()
    while queue:
        _, index = heapq.heappop(queue)
        now = worth(index)
        if queue and now < -0.9 * queue[0][0] and now > 1e-6:
            heapq.heappush(queue, (-now, index))
        elif (identity := results[index].text.identity()) in seen or not identity:
            copies.append(index)
        else:
            seen.add(identity)
            order.append(index)
            for word in doubts[index]:
                weights[word] *= _REPEAT
    return order + copies


def _doubts(result: Tagged) -> dict[str, float]:
    """From 0 to 1. A text that surely has no label teaches little that its label did not."""
    relevance = 1.0 if result.score is None else min(1.0, 2 * result.score)
    flags, threshold = result.label_set.flags_words, min(max(result.threshold, 0.01), 0.99)
    doubts = [
        min(score / threshold, (1 - score) / (1 - threshold)) if flags else 1 - score
        for score in result.scores
    ]
    highest = sorted(zip(doubts, result.tokens, strict=False))[-_WORDS:]
    return {token.casefold(): relevance * doubt for doubt, token in highest}
