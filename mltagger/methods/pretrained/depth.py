"""How many layers tagging runs, from the out-of-fold logits of texts at each depth."""

from collections.abc import Sequence

import numpy as np
from scipy.special import log_softmax

from mltagger.core.labels import Labels

# How much worse than the best depth a third, or two thirds, of the layers may rank texts.
_TOLERANCES = (0.01, 0.004)
_ENOUGH_TO_CHOOSE = 200
_LOST_PERCENT, _ENOUGH_LABELLED = 2, 50
_MARGIN = 1.0  # Few texts lie in it, but in other kinds of text they hold what only depth finds.
# Shares of the words that leave early: worth a second pass; and so many that depth is cheap.
_WORTH_IT, _CHEAP = 0.2, 0.6


def choose_depth(
    by_depth: Sequence[np.ndarray], lengths: np.ndarray, targets: np.ndarray, labels: Labels
) -> tuple[int, float | None]:
    """How many groups; and a logit under which a text leaves after the first, if that pays.

    Where depth is cheap it is kept, since it gains more on other kinds of text than it shows here.
    """
    groups, count = _fewest_groups(by_depth, targets, labels), int((targets >= 0.5).sum())
    if len(by_depth) == 1 or not labels.is_binary or count < _ENOUGH_LABELLED:
        return groups, None
    first, deepest = by_depth[0][:, 0], by_depth[-1][:, 0]
    least = min(0.0, np.percentile(first[np.argsort(-deepest)[:count]], _LOST_PERCENT)) - _MARGIN
    leaving = np.average(first < least, weights=lengths)
    if leaving >= _CHEAP:
        return len(by_depth), least
    return groups, least if groups > 1 and leaving >= _WORTH_IT else None


def _fewest_groups(by_depth: Sequence[np.ndarray], targets: np.ndarray, labels: Labels) -> int:
    """The fewest groups of layers that judge texts about as well as any."""
    from sklearn.metrics import average_precision_score, roc_auc_score

    has = (targets >= 0.5).ravel()
    if len(targets) < _ENOUGH_TO_CHOOSE or has.all() or not has.any():
        return len(by_depth)
    measure = roc_auc_score if labels.is_binary else average_precision_score
    ranks = [log_softmax(z, 1) if labels.kind == "one" else z for z in by_depth]
    merits = [measure(has, rank.ravel()) for rank in ranks]
    enough = zip(merits, _TOLERANCES[: len(merits) - 1], strict=False)
    return next((n for n, (m, gap) in enumerate(enough, 1) if m >= max(merits) - gap), len(merits))
