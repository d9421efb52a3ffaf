"""Where a result departs from its record's gold labels."""

from mltagger.core.tagged import Tagged


def gold_tags(result: Tagged) -> list[str] | None:
    """The record's token labels, unless they belong to another task than the model's."""
    labels = result.sentence.labels
    return labels if labels and not set(labels).isdisjoint(result.tagset.tags) else None


def is_misjudged(result: Tagged) -> bool:
    """Whether the whole record is on the wrong side. With no score of its own, its words decide."""
    if result.tagset.kind != "flags" or result.sentence.positive is None or not result.tokens:
        return False
    gold = result.sentence.label
    if result.tagset.per_label and result.sentence.positive and gold and result.label:
        return result.label != result.tagset.tag_of(gold)
    labels = result.labels if result.label is None else [result.label]
    return any(label != result.tagset.tags[0] for label in labels) != result.sentence.positive


def badness(result: Tagged) -> float:
    """0 where nothing is known to be wrong. Confident mistakes count for more."""
    if result.tagset.kind != "flags":
        pairs = zip(gold_tags(result) or (), result.labels, result.scores, strict=False)
        return sum(1 + score for wanted, given, score in pairs if wanted != given)
    negative, flags = result.tagset.tags[0], result.sentence.flags or []
    if all(flags):
        flags = []  # They may only repeat the record's label.
    wrong = [
        abs(flag - score)
        for flag, label, score in zip(flags, result.labels, result.scores, strict=False)
        if flag == (label == negative)
    ]
    of_words = max(0.01, min(max(wrong), 0.99)) if wrong else 0.0
    if not is_misjudged(result):
        return of_words
    missed = result.sentence.positive and result.label in (None, negative)
    return 2 - standing(result) if missed else 1 + standing(result)


def standing(result: Tagged) -> float:
    """The record's score; failing that, its highest word's, or its least sure tag's."""
    if result.score is not None:
        return result.score
    return (max if result.tagset.kind == "flags" else min)(result.scores, default=0.0)
