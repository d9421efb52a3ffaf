"""The tag dictionary."""

import numpy as np

from mltagger.core.chain.constraints import transition_penalties
from mltagger.core.example import Dataset
from mltagger.methods.classic.table_model import TableModel, smoothed
from mltagger.methods.model import Fitted
from mltagger.training.run import Run

# Enough to break a tie, and to leave a way through where span tags forbid a word's own.
_PRIOR_WEIGHT = 1e-3


class MostFrequentModel(TableModel):
    """Gives a word its commonest tag, and an unknown word the commonest of the words seen once."""

    def fit(self, data: Dataset, run: Run) -> Fitted:
        self.penalties = transition_penalties(self.labels, data.train)
        self.transitions = np.zeros_like(self.penalties)
        words, counts = self.count_words(data.train)
        self.name_rows(words, ["unknown"])
        rows = np.vstack([counts, counts[counts.sum(1) == 1].sum(0)])
        overall = smoothed(counts.sum(0), 1 / np.array(counts.shape[1]), 1)
        self.weights = np.log(smoothed(rows, overall, _PRIOR_WEIGHT), dtype=np.float32)
        return Fitted({})

    def unknown_row(self, form: str) -> int:
        return self.classes["unknown"]
