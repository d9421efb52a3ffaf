"""Accuracy and span scores, as conlleval gives them."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from mltagger.core.spans import spans_of, split_tag
from mltagger.evaluation.counts import Results, precision_recall, prefixed, ratio

type Tags = Sequence[Sequence[str]]


def accuracy(gold: Tags, predicted: Tags) -> float:
    pairs = zip(chain.from_iterable(gold), chain.from_iterable(predicted), strict=True)
    return ratio(sum(wanted == given for wanted, given in pairs), sum(map(len, gold)))


def count_repairs(tags: Tags) -> int:
    """The spans that start with a tag for the inside or the end of one."""
    return sum(split_tag(row[span.start])[0] in "IE" for row in tags for span in spans_of(row))


def span_scores(gold: Tags, predicted: Tags) -> Results:
    """`span_p`, `span_r` and `span_f` over all types, then `span_TYPE_p` and so on for each."""
    correct: Counter[str] = Counter()
    found: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for gold_tags, predicted_tags in zip(gold, predicted, strict=True):
        wanted, given = set(spans_of(gold_tags)), set(spans_of(predicted_tags))
        correct.update(span.label for span in wanted & given)
        found.update(span.label for span in given)
        total.update(span.label for span in wanted)
    results = precision_recall(correct.total(), found.total(), total.total())
    for kind in sorted(filter(None, found | total)):
        results |= prefixed(kind, precision_recall(correct[kind], found[kind], total[kind]))
    return prefixed("span", results)
