"""The tag dictionary."""

import numpy as np

from mltagger.core.chain.constraints import transition_penalties
from mltagger.core.chain.decoder import Decoder
from mltagger.core.example import Dataset
from mltagger.methods.classic.table_model import TableModel, smoothed
from mltagger.methods.model import Fitted
from mltagger.training.run import Run

# Enough to break a tie, and to leave a way through where span tags forbid a word's own.
_PRIOR_WEIGHT = 1e-3
_UNKNOWN = "unknown"


class MostFrequentModel(TableModel):
    """Gives a word its commonest tag, and an unknown word the commonest of the words seen once."""

    def fit(self, data: Dataset, run: Run) -> Fitted:
        penalties = transition_penalties(self.labels, data.train)
        self.decoder = Decoder.of(np.zeros_like(penalties), penalties)
        words, counts = self.count_words(data.train)
        rows = np.vstack([counts, counts[counts.sum(1) == 1].sum(0)])
        rows = rows[self.keep_rows(words, [_UNKNOWN])]
        overall = smoothed(counts.sum(0), 1 / np.array(counts.shape[1]), 1)
        self.weights = np.log(smoothed(rows, overall, _PRIOR_WEIGHT), dtype=np.float32)
        return Fitted({})

    def classes_of(self, form: str) -> list[str]:
        return [_UNKNOWN]
