"""A tagger whose scores are sums of feature weights."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import ClassVar

import numpy as np

from mltagger.core.chain.constraints import transition_penalties
from mltagger.methods.classic.chain_tagger import ChainTagger
from mltagger.methods.classic.features import Features
from mltagger.methods.classic.learner import LinearLearner, indicator_matrix
from mltagger.methods.classic.lexicon import Lexicon
from mltagger.methods.classic.spelling import plain
from mltagger.methods.classic.templates import templates_for
from mltagger.console import say
from mltagger.training.batching import chunks
from mltagger.data.dataset import Dataset
from mltagger.core.forms import compose
from mltagger.data.loading import split_paths
from mltagger.formats.reading import Reading
from mltagger.core.text import Sentence
from mltagger.core.errors import UserError
from mltagger.evaluation.counts import Results
from mltagger.training.loop import run_epochs
from mltagger.training.run import Run

_FEW_TOKENS = 100  # Below this, building a sparse matrix costs more than it saves.
_MOST_WEIGHTS = 500_000_000


class LinearTagger(ChainTagger):
    # Whether a tag's neighbours have a say in it.
    links_tags: ClassVar[bool]
    chunk_tokens = 16_000
    features: Features

    def fit(self, data: Dataset, run: Run) -> Results:
        return run_epochs(self._start(data.train), self, data, run)

    def emissions(self, sentences: Sequence[Sentence]) -> np.ndarray:
        rows = self.features.rows(sentences)
        if len(rows) < _FEW_TOKENS:
            return self.weights.take(rows.T, 0).sum(0)
        return indicator_matrix(rows, len(self.weights)) @ self.weights

    def write(self, folder: Path) -> None:
        super().write(folder)
        self.features.write(folder)

    def read(self, folder: Path) -> None:
        super().read(folder)
        self.features = Features.read(folder)

    def _start(self, train: Sequence[Sentence]) -> LinearLearner:
        paths = split_paths(self.settings.lexicons or "", ",")
        lexicons = [self._read_lexicon(path, train) for path in paths]
        columns = len(train[0].features[0]) if train[0].features else 0
        self.penalties = transition_penalties(self.tagset, train)
        self.features = Features.learn(train, templates_for(columns, len(lexicons)), lexicons)
        if self.features.size * len(self.tagset.tags) > _MOST_WEIGHTS:
            raise UserError(
                f"{self.features.size:,} features for each of {len(self.tagset.tags):,} tags make "
                f"over {_MOST_WEIGHTS:,} weights. Use fewer tags, or --method=hmm or bilstm_crf."
            )
        self.transitions = np.zeros_like(self.penalties)
        self.weights = np.zeros((self.features.size, len(self.tagset.tags)), np.float32)
        rows = np.concatenate(list(map(self.features.rows, chunks(train, self.chunk_tokens))))
        lengths = np.array([len(sentence.tokens) for sentence in train])
        return LinearLearner(self, rows, self.gold_ids(train), lengths)

    def _read_lexicon(self, path: str, train: Sequence[Sentence]) -> Lexicon:
        reading = Reading(self.settings, tokeniser=self.tokeniser)
        lexicon = Lexicon.read(str(Path(path).expanduser()), reading)
        texts = ([plain(compose(token)) for token in sentence.tokens] for sentence in train)
        matched = sum(map(bool, chain.from_iterable(map(lexicon.match, texts))))
        if not matched:
            raise UserError(
                f"No entry of the lexicon {path} is in the training data, so it can teach nothing. "
                "Write a word or phrase on each line, with a tab before its class if it has one."
            )
        say(f"Lexicon {path}: matches {matched:,} training tokens.")
        return lexicon
