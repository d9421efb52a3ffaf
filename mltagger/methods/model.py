"""What a method fills in. Users call a `Tagger`, which holds one of these."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from mltagger.core.chunks import chunks
from mltagger.core.errors import UserError
from mltagger.core.example import Dataset, Example, texts_of
from mltagger.core.labels import Labels
from mltagger.core.privacy import KnownWords
from mltagger.core.scores import Scores
from mltagger.core.tagged import Tagged
from mltagger.core.text import Text
from mltagger.core.tokeniser import Tokeniser
from mltagger.evaluation.counts import Results
from mltagger.evaluation.results import score_results
from mltagger.formats.settings import ReadSettings
from mltagger.methods import METHODS, Method
from mltagger.methods.settings import ModelSettings
from mltagger.system.runtime import refuse_forked_tensorflow
from mltagger.training.run import Run


class HeldOut(NamedTuple):
    """What a method made of training texts while it had not learned from them.

    Attributes:
        folds: For each fold, the indices in the training data of the texts that it held out.
        scores: Of those texts, fold after fold.
    """

    folds: Sequence[Sequence[int]]
    scores: Scores


class Fitted(NamedTuple):
    """`results` are the best epoch's, and empty if the method has no epochs."""

    results: Results
    held_out: HeldOut | None = None


class Model[S: ModelSettings](ABC):
    """A method fills in `fit`, `score`, `write` and `read`, and `graph` if it can be exported.

    Attributes:
        tokeniser, reading: How its training data was read.
        known_words: The training tokens of a supervised model, else None.
        zero_shot: False if token labels had any say in training.
    """

    # Tokens handed to `score` at once. More shares more work; fewer holds less in memory.
    chunk_tokens: ClassVar[int] = 32_000
    # Whether `fit` goes on from what `read` has loaded.
    can_continue: ClassVar[bool] = False
    uses_tensorflow: ClassVar[bool] = False

    def __init__(self, settings: S, labels: Labels) -> None:
        if self.uses_tensorflow:
            refuse_forked_tensorflow()
        self.settings, self.labels = settings, labels
        self.tokeniser, self.reading = Tokeniser(), ReadSettings()
        self.known_words: KnownWords | None = None
        self.zero_shot = True

    @abstractmethod
    def fit(self, data: Dataset, run: Run) -> Fitted:
        """Learns from the examples' targets, and never from their gold."""

    @abstractmethod
    def score(self, texts: Sequence[Text]) -> Scores:
        """Scores a chunk of one or more texts, none of them empty."""

    @abstractmethod
    def write(self, folder: Path) -> None:
        """Writes what `fit` learned into an existing folder, with no pickle."""

    @abstractmethod
    def read(self, folder: Path, version: int) -> None:
        """Reads what `write` wrote, in this format version or an earlier one."""

    def graph(self) -> Any:
        """A `tf.Module` from string `[tokens]` and int32 lengths `[texts]` to `Scores`."""
        raise UserError(
            f"A {self.settings.method} model cannot be exported. Export covers the methods that "
            "have a network, such as pretrained, attention and bilstm_crf."
        )

    def score_with_cost(self, examples: Sequence[Example]) -> tuple[Scores, float | None]:
        """Also the sum of the loss, if the method has one."""
        return self.score(texts_of(examples)), None

    @property
    def method(self) -> Method:
        return METHODS[self.settings.method]

    def tag[T: Tagged = Tagged](self, texts: Iterable[Text], kind: type[T] = Tagged) -> Iterator[T]:  # type: ignore[assignment]
        """Tags any number of texts in constant memory, empty ones too."""
        if self.uses_tensorflow:
            refuse_forked_tensorflow()
        labels, threshold = self.labels, self.settings.threshold
        for chunk in chunks(texts, self.chunk_tokens):
            full = [text for text in chunk if text.tokens]
            if self.reading.feature_columns and any(text.features is None for text in full):
                raise UserError(
                    f"The model was trained with feature_columns={self.reading.feature_columns}, "
                    "which this input lacks. Give it a file that has those columns."
                )
            results = iter(kind.each(full, self.score(full), labels, threshold) if full else ())
            for text in chunk:
                yield next(results) if text.tokens else kind(text, labels, threshold)

    def tagged(self, examples: Sequence[Example], scores: Scores) -> list[Tagged]:
        return Tagged.each(texts_of(examples), scores, self.labels, self.settings.threshold)

    def judge(self, examples: Sequence[Example]) -> tuple[list[Tagged], Results]:
        """Tags examples, and scores the results against their gold."""
        if self.uses_tensorflow:
            refuse_forked_tensorflow()
        start, tagged, costs = time.perf_counter(), [], []
        for chunk in chunks(examples, self.chunk_tokens):
            scores, cost = self.score_with_cost(chunk)
            tagged += self.tagged(chunk, scores)
            costs += [] if cost is None else [cost]
        return tagged, self.summarise(examples, tagged, sum(costs) if costs else None, start)

    def summarise(
        self,
        examples: Sequence[Example],
        tagged: Sequence[Tagged],
        cost: float | None,
        start: float,
    ) -> Results:
        costs = {} if cost is None else {"cost_sum": cost, "cost_avg": cost / len(tagged)}
        scores = score_results(examples, tagged, self.known_words)
        return costs | scores | {"time": time.perf_counter() - start}
