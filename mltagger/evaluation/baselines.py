"""What a model's text scores must beat."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from mltagger.core.example import Example
from mltagger.core.labels import Labels

# Beyond these, the baseline would cost more than some models do. They are drawn evenly.
_MOST_TOKENS = 2_000_000
_PENALTY = 0.1


def commonest(train: Sequence[Example], wanted: Sequence[Example]) -> np.ndarray:
    """Scores `[wanted, labels]` that give every text the commonest answer."""
    rows, counts = np.unique([example.targets for example in train], axis=0, return_counts=True)
    return np.tile(rows[counts.argmax()], (len(wanted), 1))


def tf_idf(train: Sequence[Example], wanted: Sequence[Example], labels: Labels) -> np.ndarray:
    """The same by logistic regression for each label, on TF-IDF of words and their pairs."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    train = train[:: 1 + sum(len(example.tokens) for example in train) // _MOST_TOKENS]
    vectoriser = TfidfVectorizer(analyzer=_terms, sublinear_tf=True)
    seen, new = vectoriser.fit_transform(train), vectoriser.transform(wanted)
    targets = np.array([example.targets for example in train]) >= 0.5
    scores = np.tile(targets.mean(0), (len(wanted), 1))
    for column, target in enumerate(targets.T):
        if target.any() and not target.all():
            regression = LogisticRegression(
                alpha=_PENALTY, class_weight="balanced", solver="newton-cg", tol=1e-3
            )
            scores[:, column] = regression.fit(seen, target).predict_proba(new)[:, 1]
    return scores / scores.sum(1, keepdims=True) if labels.kind == "one" else scores


def _terms(example: Example) -> list[str]:
    words = [token.casefold() for token in example.tokens]
    return words + list(map(" ".join, pairwise(words)))
