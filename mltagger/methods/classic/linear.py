"""A tagger whose scores are sums of feature weights."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import ClassVar

import numpy as np

from mltagger.core.chain.constraints import transition_penalties
from mltagger.core.chain.targets import target_ids
from mltagger.core.chunks import chunks
from mltagger.core.errors import UserError
from mltagger.core.example import Dataset, Example, texts_of
from mltagger.core.forms import compose
from mltagger.core.text import Text
from mltagger.formats.reading import Reading
from mltagger.methods.classic.chain_model import ChainModel
from mltagger.methods.classic.features import Features
from mltagger.methods.classic.learner import Corpus, LinearLearner, indicator_matrix
from mltagger.methods.classic.lexicon import Lexicon
from mltagger.methods.classic.settings import LinearSettings
from mltagger.methods.classic.spelling import plain
from mltagger.methods.classic.templates import templates_for
from mltagger.methods.model import Fitted
from mltagger.system.files import split_paths
from mltagger.system.log import log
from mltagger.training.loop import run_epochs
from mltagger.training.run import Run

_FEW_TOKENS = 100  # Below this, building a sparse matrix costs more than it saves.
_MOST_WEIGHTS = 500_000_000


class LinearModel(ChainModel[LinearSettings]):
    # Whether a tag's neighbours have a say in it.
    links_tags: ClassVar[bool]
    chunk_tokens = 16_000
    features: Features

    def fit(self, data: Dataset, run: Run) -> Fitted:
        learner, settings = self._start(data.train), self.settings
        judge = (lambda: self.judge(data.dev)[1]) if data.dev else None
        return Fitted(run_epochs(learner, run, settings.adagrad_rate, settings, judge))

    def emissions(self, texts: Sequence[Text]) -> np.ndarray:
        rows = self.features.rows(texts)
        if len(rows) < _FEW_TOKENS:
            return self.weights.take(rows.T, 0).sum(0)
        return indicator_matrix(rows, len(self.weights)) @ self.weights

    def write(self, folder: Path) -> None:
        super().write(folder)
        self.features.write(folder)

    def read(self, folder: Path, version: int) -> None:
        super().read(folder, version)
        self.features = Features.read(folder)

    def _start(self, examples: Sequence[Example]) -> LinearLearner:
        train = texts_of(examples)
        paths = split_paths(self.settings.lexicons or "", ",")
        lexicons = [self._read_lexicon(path, train) for path in paths]
        columns = len(train[0].features[0]) if train[0].features else 0
        self.penalties = transition_penalties(self.labels, examples)
        self.features = Features.learn(train, templates_for(columns, len(lexicons)), lexicons)
        if self.features.size * len(self.labels.tags) > _MOST_WEIGHTS:
            raise UserError(
                f"{self.features.size:,} features for each of {len(self.labels.tags):,} tags make "
                f"over {_MOST_WEIGHTS:,} weights. Use fewer tags, or --method=hmm or bilstm_crf."
            )
        self.transitions = np.zeros_like(self.penalties)
        self.weights = np.zeros((self.features.size, len(self.labels.tags)), np.float32)
        rows = np.concatenate(list(map(self.features.rows, chunks(train, self.chunk_tokens))))
        lengths = np.array([len(text.tokens) for text in train])
        return LinearLearner(
            self.weights,
            self.transitions if self.links_tags else None,
            self.settings,
            Corpus(rows, target_ids(examples), lengths),
        )

    def _read_lexicon(self, path: str, train: Sequence[Text]) -> Lexicon:
        reading = Reading(self.reading, tokeniser=self.tokeniser)
        lexicon = Lexicon.read(str(Path(path).expanduser()), reading)
        texts = ([plain(compose(token)) for token in text.tokens] for text in train)
        matched = sum(map(bool, chain.from_iterable(map(lexicon.match, texts))))
        if not matched:
            raise UserError(
                f"No entry of the lexicon {path} is in the training data, so it can teach nothing. "
                "Write a word or phrase on each line, with a tab before its class if it has one."
            )
        log.info(f"Lexicon {path}: matches {matched:,} training tokens.")
        return lexicon
