"""A first-order hidden Markov model."""

from collections.abc import Sequence

import numpy as np

from mltagger.core.chain.chain import gold_transitions
from mltagger.core.chain.constraints import transition_penalties
from mltagger.core.chain.decoder import Decoder
from mltagger.core.chain.targets import target_ids
from mltagger.core.example import Dataset, Example
from mltagger.core.forms import distinct
from mltagger.core.text import Text
from mltagger.methods.classic.lookup import numbered
from mltagger.methods.classic.spelling import plain, shape
from mltagger.methods.classic.table_model import TableModel, smoothed
from mltagger.methods.model import Fitted
from mltagger.training.run import Run

_RARE = 10  # Words seen this often or less show what unknown words are like.
_LONGEST_SUFFIX = 5
# How many cases each estimate borrows from the next broader one.
_CLASS_PRIOR, _CASELESS_PRIOR, _WORD_PRIOR, _TRANSITION_PRIOR = 5.0, 0.5, 0.25, 5.0
_UNSEEN_CASING = 0.05  # The count of `GREAT` where only `great` was seen.


class HMMModel(TableModel):
    """A tag emits a known word, or an unknown one of some class: a shape and a suffix.

    P(tag | word) backs off to the word in any letter case, and then to ever shorter suffixes.
    Bayes' rule turns that into P(word | tag).
    """

    def fit(self, data: Dataset, run: Run) -> Fitted:
        penalties = transition_penalties(self.labels, data.train)
        transitions = np.log(self._transition_shares(data.train, penalties))
        seen, counts = self.count_words(data.train)
        casings = (case(word) for word in seen for case in (str.lower, str.capitalize, str.upper))
        words = list(dict.fromkeys([*seen, *casings]))
        classes, class_shares, class_mass = _unknown_word_model(seen, counts)

        counts = np.pad(counts, [(0, len(words) - len(seen)), (0, 0)])
        groups, group_ids = distinct(map(plain, words))
        caseless = np.zeros((len(groups), counts.shape[1]))
        np.add.at(caseless, group_ids, counts)
        rows = numbered(classes)
        narrowest = [next(rows[c] for c in _classes_of(word)[::-1] if c in rows) for word in words]
        shares = class_shares[narrowest]
        shares = smoothed(np.sqrt(caseless[group_ids] - counts), shares, _CASELESS_PRIOR)
        shares = smoothed(counts, shares, _WORD_PRIOR)
        mass = counts.sum(1, keepdims=True).clip(min=_UNSEEN_CASING)
        joint = np.vstack([shares * mass, class_shares * class_mass[:, None]])
        joint = joint[self.keep_rows(words, classes)]
        self.weights = np.log(joint / joint.sum(0)).astype(np.float32)
        self.decoder = Decoder.of(transitions, penalties, priors=np.log(joint.sum(0)))
        return Fitted({})

    def classes_of(self, form: str) -> list[str]:
        return _classes_of(form)

    def log_likelihood(self, text: Text) -> float:
        """The natural log of P(words), over all tag sequences.

        An unknown word counts as "some unknown word of this shape and suffix".
        """
        if not text.tokens:
            return -np.inf
        return float(self.decoder.log_partition(self.emissions([text]), [len(text.tokens)])[0])

    def _transition_shares(self, train: Sequence[Example], penalties: np.ndarray) -> np.ndarray:
        lengths = np.array([len(example.tokens) for example in train])
        counts = np.zeros(penalties.shape)
        np.add.at(counts, gold_transitions(target_ids(train), lengths), 1)
        shares = smoothed(counts, (counts.sum(0) + 1) / max(counts.sum(), 1), _TRANSITION_PRIOR)
        shares[penalties < 0] = shares[-1, -1] = np.finfo(float).tiny
        return shares / shares.sum(1, keepdims=True)


def _classes_of(form: str) -> list[str]:
    kind, word = shape(form)[:3], plain(form)
    sizes = range(1, min(len(word), _LONGEST_SUFFIX) + 1)
    return ["", f"{kind}\t", *(f"{kind}\t{word[-size:]}" for size in sizes)]


def _unknown_word_model(
    words: list[str], counts: np.ndarray
) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The classes, P(tag | class), and how many unknown tokens to expect of each."""
    totals = counts.sum(1)
    rare = np.flatnonzero(totals <= _RARE)
    paths = [_classes_of(words[index]) for index in rare]
    classes, ids = distinct(["", *(key for path in paths for key in path)])
    ids, depth = ids[1:], np.array([level for path in paths for level in range(len(path))], int)
    # Each word counts once, however often it was seen.
    by_class = np.zeros((len(classes), counts.shape[1]))
    owners = rare.repeat([len(path) for path in paths])
    np.add.at(by_class, ids, counts[owners] / totals[owners, None])
    shares = smoothed(by_class, np.full(counts.shape[1], 1 / counts.shape[1]), 1)
    for level in range(1, _LONGEST_SUFFIX + 2):
        (at,) = np.nonzero(depth == level)
        shares[ids[at]] = smoothed(by_class[ids[at]], shares[ids[at - 1]], _CLASS_PRIOR)
    # Good-Turing: unknown tokens are as common as words seen once.
    sizes = by_class.sum(1) + 1
    return classes, shares, sizes / sizes.sum() * ((totals == 1).sum() + 1)
