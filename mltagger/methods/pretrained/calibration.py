"""Thresholds, from what each fold's heads make of the texts that they never saw."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit

from mltagger.core.calibration import FLAT_TOP, best_cut
from mltagger.core.labels import Labels
from mltagger.core.scores import flagging_mask

_BALANCE = 0.6  # How far a rare label is lifted: 0 favours accuracy, and 1 macro F1.
_PERCENTILE, _MARGIN, _USUAL_LENGTH = 35, 1.0, 40
_MOST_FLAGGED_PERCENT = 20
_LOWEST, _HIGHEST_UNMARKED, _HIGHEST = 1e-6, 0.5, 0.95
_ENOUGH_MARKS, _DISCOUNT = 30, 0.75


def group_shares(logits: np.ndarray, targets: np.ndarray, labels: Labels) -> np.ndarray:
    """How much say each group of layers has in a text's labels, from `[texts, groups, labels]`.

    Many fine topics are told apart by the last layer, and the others then only add noise.
    """
    scales = _platt(logits, targets, labels)[0]
    return (scales / scales.sum()).astype(np.float32)


def text_calibration(
    logits: np.ndarray, targets: np.ndarray, labels: Labels
) -> tuple[np.ndarray, np.ndarray]:
    """A scale and each label's shift, after which 0.5, or the highest score, is the boundary."""
    (scale,), shift = _platt(logits[:, None], targets, labels)
    if labels.kind == "one":
        shares = (targets.sum(0) + 1) / len(targets)
        shift = -_BALANCE * scale * np.log(shares) * flagging_mask(labels)
        if labels.none is not None:  # As many texts get none as have it.
            none = labels.columns[labels.none]
            strongest = np.delete(logits * scale, none, 1).max(1)
            shift[none] = np.quantile(strongest, targets[:, none].mean())
        return np.array(scale, np.float32), shift.astype(np.float32)
    chances, has = expit(logits * scale + shift), targets >= 0.5
    # With true chances, F1 is highest at a threshold of half that F1 (Lipton et al. 2014).
    merits = [best_cut(*pair)[1] for pair in zip(chances.T, has.T, strict=True)]
    # The folds' mean is more cautious than one fold, most of all about a label that is rare.
    caution = np.sqrt(2 * has.mean(0)).clip(0.6, 1) if labels.is_binary else 1
    shift -= logit(caution * np.clip(merits, 0.3, 1) / 2)
    return np.array(scale, np.float32), shift.astype(np.float32)


def _platt(
    logits: np.ndarray, targets: np.ndarray, labels: Labels
) -> tuple[np.ndarray, np.ndarray]:
    """Fits a scale for each group, and the labels' shifts. A weak prior holds both to reason."""
    logits, groups = logits.astype(float), logits.shape[1]
    shifts = flagging_mask(labels)[None] if labels.kind == "one" else np.eye(len(labels.names))
    prior = np.r_[np.ones(groups), np.zeros(len(shifts))]

    def cost(x: np.ndarray) -> tuple[float, np.ndarray]:
        z = x[:groups] @ logits / groups + x[groups:] @ shifts
        if labels.kind == "one":
            logs = log_softmax(z, 1)
            loss, errors = -(targets * logs).sum(), np.exp(logs) * targets.sum(1)[:, None] - targets
        else:
            loss, errors = (np.logaddexp(0, z) - targets * z).sum(), expit(z) - targets
        pull = np.r_[x[:groups] - 1, x[groups:] / 4]
        slopes = np.r_[np.einsum("tl,tgl->g", errors, logits) / groups, shifts @ errors.sum(0)]
        return loss + pull @ (x - prior) / 2, slopes + pull

    bounds = [(0.1, None)] * groups + [(None, None)] * len(shifts)
    best = minimize(cost, prior, jac=True, bounds=bounds).x
    return best[:groups], best[groups:] @ shifts


def word_thresholds(chances: np.ndarray, lengths: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """A little under the top word of most texts that have the label.

    Long texts have many telling words, of which the top one stands out further. A weak model's
    scores lie close together, so the margin stops where a fifth of the words would be flagged.
    """
    tops = np.maximum.reduceat(chances, lengths.cumsum() - lengths).clip(_LOWEST, 1 - _LOWEST)
    margin = _MARGIN + np.log(max(1, np.median(lengths) / _USUAL_LENGTH))

    def threshold(words: np.ndarray, top: np.ndarray, has: np.ndarray) -> float:
        if not has.any():
            return expit(-margin)
        usual = np.percentile(top[has], _PERCENTILE)
        crowd = np.percentile(words[has.repeat(lengths)], 100 - _MOST_FLAGGED_PERCENT)
        return np.clip(crowd, expit(logit(usual) - margin), usual)

    each = list(map(threshold, chances.T, tops.T, targets.T >= 0.5, strict=True))
    return np.clip(each, _LOWEST, _HIGHEST_UNMARKED).astype(np.float32)


def with_marks(
    thresholds: np.ndarray, chances: np.ndarray, lengths: np.ndarray, marks: np.ndarray
) -> tuple[np.ndarray, float]:
    """Where corrections mark and clear enough words for a label, they set its threshold.

    A text's marks count for less if they are many, or the few texts that are marked from end to
    end would lower it for all. Also gives the sum of those labels' F1.
    """
    thresholds, total = thresholds.copy(), 0.0
    for label, (scores, marked) in enumerate(zip(chances.T, marks.T, strict=True)):
        # Words that were picked out one by one are no fair sample of those to clear.
        if 2 * _ENOUGH_MARKS <= 2 * (marked == 1).sum() <= (marked == 0).sum():
            known = ~np.isnan(marked)
            counts = np.add.reduceat(marked == 1, lengths.cumsum() - lengths, dtype=int)
            weights = np.repeat(counts.clip(1) ** -_DISCOUNT, lengths)[known]
            has = marked[known] == 1
            thresholds[label], merit = best_cut(scores[known], has, weights, FLAT_TOP)
            total += merit
    return thresholds.clip(_LOWEST, _HIGHEST), total
