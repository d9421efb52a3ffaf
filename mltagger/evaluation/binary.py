"""The original's scores, for sentences and tokens that are positive or negative."""

import numpy as np

from mltagger.evaluation.counts import Results, f_score, precision_recall, prefixed, ratio


def sentence_scores(gold: np.ndarray, predicted: np.ndarray) -> Results:
    """Both arguments are boolean, one entry a sentence."""
    agreed = float((gold == predicted).sum())
    counts = {
        "count": float(len(gold)),
        "predicted": float(predicted.sum()),
        "correct": float((gold & predicted).sum()),
        "total": float(gold.sum()),
    }
    accuracy = {"correct_binary": agreed, "accuracy_binary": ratio(agreed, len(gold))}
    return prefixed("sent", counts | _f_scores(gold, predicted) | accuracy)


def token_scores(
    gold: np.ndarray, predicted: np.ndarray, scores: np.ndarray, lengths: np.ndarray
) -> Results:
    """The first three hold the tokens of all sentences, end to end."""
    ranking = {"map": mean_average_precision(gold, scores, lengths)}
    return prefixed("tok_0", ranking | _f_scores(gold, predicted))


def mean_average_precision(gold: np.ndarray, scores: np.ndarray, lengths: np.ndarray) -> float:
    """The mean over sentences that have a positive token. On a tie, later tokens rank first."""
    position = np.arange(len(gold))
    sentence = np.repeat(np.arange(len(lengths)), lengths)
    start = (np.cumsum(lengths) - lengths)[sentence]
    hit = gold[np.lexsort((-position, -scores, sentence))]
    hits = np.cumsum(hit)
    precision = (hits - (hits - hit)[start]) / (position - start + 1)
    totals, counts = np.bincount(sentence, precision * hit), np.bincount(sentence, hit)
    return ratio((totals[counts > 0] / counts[counts > 0]).sum(), int((counts > 0).sum()))


def _f_scores(gold: np.ndarray, predicted: np.ndarray) -> Results:
    scores = precision_recall((gold & predicted).sum(), predicted.sum(), gold.sum())
    return scores | {"f05": f_score(scores["p"], scores["r"], beta=0.5)}
