"""All the scores that a set of tagged examples allows."""

from collections.abc import Container, Sequence
from statistics import fmean

import numpy as np

from mltagger.core.example import Example
from mltagger.core.spans import OUTSIDE
from mltagger.core.tagged import Tagged
from mltagger.evaluation.characters import character_f
from mltagger.evaluation.counts import Results, ratio
from mltagger.evaluation.tags import span_scores
from mltagger.evaluation.texts import text_results
from mltagger.evaluation.words import has_marked_words, word_results


def score_results(
    examples: Sequence[Example], tagged: Sequence[Tagged], known_words: Container[str] | None = None
) -> Results:
    """`known_words` are the training words of a supervised model, which also gets accuracies."""
    labels = tagged[0].label_set
    results: Results = {}
    if tagged[0].text_scores is not None:
        scores = np.array([result.text_scores for result in tagged])
        results |= text_results(examples, scores, labels)
    pairs = [(e, r) for e, r in zip(examples, tagged, strict=True) if e.gold_tags and r.labels]
    if not pairs:
        return results
    examples, tagged = zip(*pairs, strict=True)
    if labels.flags_words and has_marked_words(examples, labels):
        results |= word_results(examples, tagged)
    if known_words is not None:
        results |= _tag_results(examples, tagged, known_words)
    spanned = [(e.gold_spans, r) for e, r in pairs if e.gold_spans is not None and r.offsets]
    if labels.kind != "tags" and any(spans for spans, _ in spanned):
        results["char_f"] = fmean(character_f(spans, result) for spans, result in spanned)
    return results


def _tag_results(
    examples: Sequence[Example], tagged: Sequence[Tagged], known_words: Container[str]
) -> Results:
    rows = [
        (token, wanted == given)
        for example, result in zip(examples, tagged, strict=True)
        for token, wanted, given in zip(
            result.tokens, example.gold_tags or (), result.labels, strict=True
        )
        if wanted is not None
    ]
    new = {token for token in {token for token, _ in rows} if token not in known_words}
    unknown = [right for token, right in rows if token in new]
    results = {
        "tok_accuracy": ratio(sum(right for _, right in rows), len(rows)),
        "tok_unknown_accuracy": ratio(sum(unknown), len(unknown)),
        "tok_unknown_count": float(len(unknown)),
    }
    if tagged[0].label_set.kind != "spans":
        return results
    gold = [[tag or OUTSIDE for tag in example.gold_tags or ()] for example in examples]
    return results | span_scores(gold, [result.labels for result in tagged])
