"""All the scores that a set of tagged sentences allows."""

from collections.abc import Container, Sequence
from itertools import chain

import numpy as np

from mltagger.core.text import Sentence
from mltagger.core.tagged import Tagged
from mltagger.evaluation.binary import sentence_scores, token_scores
from mltagger.evaluation.counts import Results, ratio
from mltagger.evaluation.per_label import label_scores
from mltagger.evaluation.tags import accuracy, span_scores


def has_token_flags(sentences: Sequence[Sentence]) -> bool:
    """False where tokens have no labels, or only repeat their sentence's."""
    return any(s.flags and any(s.flags) and not all(s.flags) for s in sentences)


def score_results(tagged: Sequence[Tagged], known_words: Container[str] | None = None) -> Results:
    """Scores non-empty results against their sentences' gold labels.

    `known_words` are the training words of a supervised model, which also gets accuracies.
    """
    tagset = tagged[0].tagset
    results: Results = {}
    if tagged[0].score is not None:
        results |= sentence_scores(
            np.array([result.sentence.positive for result in tagged], bool),
            np.array([result.label != tagset.tags[0] for result in tagged]),
        )
    labelled = [result for result in tagged if result.sentence.labels and result.labels]
    if tagset.kind == "flags" and has_token_flags([result.sentence for result in labelled]):
        results |= token_scores(
            np.fromiter(chain.from_iterable(r.sentence.flags or () for r in labelled), bool),
            np.array([label != tagset.tags[0] for r in labelled for label in r.labels]),
            np.fromiter(chain.from_iterable(r.scores for r in labelled), float),
            np.array([len(r.tokens) for r in labelled]),
        )
    if tagset.per_label:
        results |= label_scores(tagged, of_tokens="tok_0_f" in results)
    if known_words is not None and labelled:
        results |= _tag_scores(labelled, known_words)
    return results


def _tag_scores(tagged: Sequence[Tagged], known_words: Container[str]) -> Results:
    tagset = tagged[0].tagset
    gold = [tagset.gold(result.sentence) for result in tagged]
    predicted = [result.labels for result in tagged]
    unknown = [
        wanted == given
        for result, tags in zip(tagged, gold, strict=True)
        for token, wanted, given in zip(result.tokens, tags, result.labels, strict=True)
        if token not in known_words
    ]
    results = {
        "tok_accuracy": accuracy(gold, predicted),
        "tok_unknown_accuracy": ratio(sum(unknown), len(unknown)),
        "tok_unknown_count": float(len(unknown)),
    }
    return results | (span_scores(gold, predicted) if tagset.kind == "spans" else {})
