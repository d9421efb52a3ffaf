"""How well words are flagged and ranked."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from mltagger.core.example import Example
from mltagger.core.labels import Labels
from mltagger.core.tagged import Tagged
from mltagger.evaluation.counts import Results, flag_scores, prefixed, ratio


def has_marked_words(examples: Sequence[Example], labels: Labels) -> bool:
    """False where tokens have no labels, or only repeat their sentence's."""
    kinds = ({tag == labels.outside for tag in e.gold_tags or () if tag} for e in examples)
    return any(len(kind) == 2 for kind in kinds)


def word_results(examples: Sequence[Example], tagged: Sequence[Tagged]) -> Results:
    """Every example has gold tags. Tokens whose tag is unknown are left out."""
    labels = tagged[0].label_set
    ids = {tag: index for index, tag in enumerate(labels.names, 1)} | {labels.outside: 0}
    written = list(chain.from_iterable(example.gold_tags or () for example in examples))
    known = np.array([tag is not None for tag in written])
    gold = np.array([ids.get(tag or "", -1) for tag in written])[known]
    given = np.array([ids[tag] for result in tagged for tag in result.labels])[known]
    texts = np.repeat(np.arange(len(tagged)), [len(result.tokens) for result in tagged])[known]
    scores = np.fromiter(chain.from_iterable(result.scores for result in tagged), float)[known]
    own = scores if labels.is_binary else np.concatenate([*map(_own_scores, tagged)])[known]

    ranking = {"map": mean_average_precision(gold != 0, scores, texts, share_ties=False)}
    results = prefixed("tok_0", ranking | flag_scores(gold != 0, given != 0))
    results["tok_auprc"] = mean_average_precision(gold != 0, own, texts, share_ties=True)
    # Tokens may be labelled in other words than the texts were.
    for index in () if labels.is_binary else np.unique(gold[gold > 0]):
        results[f"tok_f_{labels.tags[index]}"] = flag_scores(gold == index, given == index)["f"]
    return results


def mean_average_precision(
    gold: np.ndarray, scores: np.ndarray, texts: np.ndarray, share_ties: bool
) -> float:
    """The mean over the texts that have a positive token. `texts` is each token's, rising.

    Tokens of equal score share the last of their ranks, or else later ones rank first.
    """
    rank = np.arange(len(gold))
    order = np.lexsort((-rank, -scores, texts))
    hit, start = gold[order], np.searchsorted(texts, texts)
    if share_ties:
        ends = np.flatnonzero((np.diff(scores[order]) != 0) | (np.diff(texts) != 0))
        rank = np.append(ends, len(gold) - 1)[np.searchsorted(ends, rank)]
    hits = np.cumsum(hit)
    precision = (hits[rank] - (hits - hit)[start]) / (rank - start + 1)
    totals, counts = np.bincount(texts, precision * hit), np.bincount(texts, hit)
    return ratio((totals[counts > 0] / counts[counts > 0]).sum(), int((counts > 0).sum()))


def _own_scores(result: Tagged) -> np.ndarray:
    """The word scores for the text's likeliest label that flags words."""
    if result.word_scores is None or result.text_scores is None:
        return np.array(result.scores)
    likeliest = max(result.label_set.flagging, key=result.label_scores.__getitem__)
    return result.word_scores[:, result.label_set.columns[likeliest]]
