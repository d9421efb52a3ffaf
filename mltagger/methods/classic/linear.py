"""A model whose scores are sums of feature weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar

import numpy as np

from mltagger.core.chain.constraints import transition_penalties
from mltagger.core.chain.decoder import MANY_TAGS, Decoder
from mltagger.core.chain.targets import target_ids
from mltagger.core.chunks import chunks
from mltagger.core.errors import UserError
from mltagger.core.example import Dataset, texts_of
from mltagger.core.text import Text
from mltagger.formats.reading import Reading
from mltagger.methods.classic.chain_model import ChainModel
from mltagger.methods.classic.features import Features
from mltagger.methods.classic.lexicon import Lexicon
from mltagger.methods.classic.settings import LinearSettings
from mltagger.methods.classic.templates import templates_for
from mltagger.methods.model import Fitted
from mltagger.system.files import split_paths
from mltagger.system.log import log
from mltagger.training.loop import run_epochs
from mltagger.training.run import Run

_BLOCK = 128  # The weights of so many tokens stay in the CPU's cache.
_MOST_WEIGHTS = 500_000_000
_CODE_SCALE = 0.05


class LinearModel(ChainModel[LinearSettings]):
    """
    Attributes:
        weights: `[features, tags]` or, with `codes`, `[features, code size]`.
        codes: `[code size, tags]` where the tags are many, so that the weights do not grow with
            them. A tag's score is then its code times the sum of the token's weights.
    """

    # Whether a tag's neighbours have a say in it.
    links_tags: ClassVar[bool]
    chunk_tokens = 16_000
    features: Features
    codes: np.ndarray | None = None

    def fit(self, data: Dataset, run: Run) -> Fitted:
        from mltagger.methods.classic.learner import Corpus, LinearLearner  # SciPy loads slowly.

        penalties = transition_penalties(self.labels, data.train)
        texts, settings = texts_of(data.train), self.settings
        lexicons = [self._read_lexicon(p, texts) for p in split_paths(settings.lexicons or "", ",")]
        columns = len(texts[0].features[0]) if texts[0].features else 0
        self.features = Features.learn(texts, templates_for(columns, len(lexicons)), lexicons)
        arrays = self._first_arrays()

        def changed() -> None:
            self.decoder = Decoder.of(arrays["transitions"], penalties)

        changed()
        rows = (self.features.rows(chunk) for chunk in chunks(texts, self.chunk_tokens))
        lengths = np.array([len(text.tokens) for text in texts])
        features = np.concatenate([part.T.astype(np.int32, order="C") for part in rows])
        corpus = Corpus(features, target_ids(data.train), lengths)
        learner = LinearLearner(arrays, changed, corpus, settings, self.links_tags)
        del features, corpus
        judge = (lambda: self.judge(data.dev)[1]) if data.dev else None
        return Fitted(run_epochs(learner, run, settings.adagrad_rate, settings, judge))

    def emissions(self, texts: Sequence[Text]) -> np.ndarray:
        rows = self.features.rows(texts)
        blocks = (rows[:, start : start + _BLOCK] for start in range(0, rows.shape[1], _BLOCK))
        sums = np.concatenate([self.weights.take(block, 0).sum(0) for block in blocks])
        return sums if self.codes is None else sums @ self.codes

    def write(self, folder: Path) -> None:
        super().write(folder)
        self.features.write(folder)

    def read(self, folder: Path, version: int) -> None:
        super().read(folder, version)
        self.features = Features.read(folder)

    def arrays(self) -> dict[str, np.ndarray]:
        return super().arrays() | ({} if self.codes is None else {"codes": self.codes})

    def take_arrays(self, weights: np.ndarray, **others: np.ndarray) -> None:
        self.codes = others.pop("codes", None)
        super().take_arrays(weights, **others)

    def _first_arrays(self) -> dict[str, np.ndarray]:
        tags = len(self.labels.tags)
        shape = self.features.size, min(tags, MANY_TAGS)
        if shape[0] * shape[1] > _MOST_WEIGHTS:
            raise UserError(
                f"{shape[0]:,} features, for {tags:,} tags, make over {_MOST_WEIGHTS:,} weights. "
                "Use fewer texts or feature columns, or --method=hmm or bilstm_crf."
            )
        self.weights = np.zeros(shape, np.float32)
        arrays = {"weights": self.weights, "transitions": np.zeros((tags + 1,) * 2, np.float32)}
        if tags > MANY_TAGS:
            rng = np.random.default_rng(self.settings.random_seed)
            self.codes = arrays["codes"] = rng.choice(
                np.array([-_CODE_SCALE, _CODE_SCALE], np.float32), (shape[1], tags)
            )
        return arrays

    def _read_lexicon(self, path: str, train: Sequence[Text]) -> Lexicon:
        reading = Reading(self.reading, tokeniser=self.tokeniser)
        lexicon = Lexicon.read(str(Path(path).expanduser()), reading)
        matched = sum(bool(mark) for text in train for mark in lexicon.match(text.tokens))
        if not matched:
            raise UserError(
                f"No entry of the lexicon {path} is in the training data, so it can teach nothing. "
                "Write a word or phrase on each line, with a tab before its class if it has one."
            )
        log.info(f"Lexicon {path}: matches {matched:,} training tokens.")
        return lexicon
