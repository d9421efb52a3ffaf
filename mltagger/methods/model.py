"""What every method is: something that can fit, tag and save."""

import os
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from mltagger.console import listing
from mltagger.training.batching import chunks
from mltagger.data.dataset import Dataset
from mltagger.core.labels import LabelMap
from mltagger.data.loading import load_test_set
from mltagger.formats.memory import sentences_from
from mltagger.formats.reading import Reading
from mltagger.core.text import Sentence
from mltagger.core.tagged import Tagged, TaggedList
from mltagger.data.tagset import TagSet
from mltagger.core.tokeniser import Tokeniser
from mltagger.core.errors import UserError
from mltagger.evaluation.counts import Results
from mltagger.evaluation.results import score_results
from mltagger.methods import METHODS
from mltagger.settings import Settings

if TYPE_CHECKING:
    from mltagger.training.run import Run


class Tagger(ABC):
    """A method fills in `fit`, `predict`, `write` and `read`; users call the rest.

    Attributes:
        label_map: Which gold labels are positive. None unless `tagset.kind` is `flags`.
        known_words: The training tokens of a supervised model, else None.
        zero_shot: False if token labels had any say in training.
        run_results: What `results.json` holds, on a model that `mltagger.train` returned.
    """

    # Tokens handed to `predict` at once. More shares more work; fewer holds less in memory.
    chunk_tokens: ClassVar[int] = 32_000
    # Whether `fit` goes on from what `read` has loaded.
    can_continue: ClassVar[bool] = False

    def __init__(self, settings: Settings, tagset: TagSet, label_map: LabelMap | None) -> None:
        self.settings = settings
        self.tagset = tagset
        self.label_map = label_map
        self.tokeniser = Tokeniser()
        self.known_words: frozenset[str] | None = None
        self.zero_shot = True
        self.run_results: Results = {}

    @property
    def supervised(self) -> bool:
        return METHODS[self.settings.method].supervised

    @abstractmethod
    def fit(self, data: Dataset, run: "Run") -> Results:
        """Trains. Returns the best epoch's results, or nothing if the method has no epochs."""

    @abstractmethod
    def predict(self, sentences: Sequence[Sentence]) -> list[Tagged]:
        """Tags a chunk of one or more sentences, none of them empty."""

    @abstractmethod
    def write(self, folder: Path) -> None:
        """Writes what `fit` learned into an existing folder, with no pickle."""

    @abstractmethod
    def read(self, folder: Path) -> None:
        """Reads what `write` wrote."""

    def calibrate(self, positives: Sequence[Sentence]) -> None:  # noqa: B027
        """Called after each epoch, with one or more positive sentences, to set a word threshold."""

    def tag(self, records: str | Iterable[Any]) -> TaggedList:
        """Tags texts or lists of tokens. Returns one result for each, in order."""
        records = [records] if isinstance(records, str) else records
        return TaggedList(self.stream(sentences_from(records, Reading.for_model(self))))

    def stream(self, sentences: Iterable[Sentence]) -> Iterator[Tagged]:
        """Tags any number of sentences in constant memory, empty ones too."""
        for chunk in chunks(sentences, self.chunk_tokens):
            full = [sentence for sentence in chunk if sentence.tokens]
            if self.settings.feature_columns and any(s.features is None for s in full):
                raise UserError(
                    f"The model was trained with feature_columns={self.settings.feature_columns}, "
                    "which this input lacks. Give it a file that has those columns."
                )
            results = iter(self.predict(full) if full else ())
            for sentence in chunk:
                yield next(results) if sentence.tokens else Tagged(sentence, self.tagset)

    def evaluate(self, data: str | os.PathLike | Iterable[Any], **read_settings: Any) -> Results:
        """Scores the model on a labelled file, or on `(text or tokens, label or labels)` pairs."""
        return self.score(load_test_set(data, self, read_settings))

    def score(self, sentences: Sequence[Sentence]) -> Results:
        """Scores sentences as a `Dataset` holds them."""
        start = time.perf_counter()
        tagged, cost = self.tag_with_cost(sentences)
        return self.summarise(tagged, cost, start)

    def tag_with_cost(self, sentences: Sequence[Sentence]) -> tuple[list[Tagged], float | None]:
        """The results and, if the method has a loss, its sum."""
        return list(self.stream(sentences)), None

    def summarise(self, tagged: Sequence[Tagged], cost: float | None, start: float) -> Results:
        costs = {} if cost is None else {"cost_sum": cost, "cost_avg": cost / len(tagged)}
        scores = score_results(tagged, self.known_words)
        return costs | scores | {"time": time.perf_counter() - start}

    def save(self, path: str | os.PathLike) -> None:
        from mltagger.storage.model import save_model

        save_model(self, Path(path))

    def export(self, folder: str | os.PathLike) -> Path:
        """Writes the next SavedModel version under `folder`, and returns its path."""
        covered = [name for name, method in METHODS.items() if method.lstm]
        raise UserError(
            f"A {self.settings.method} model cannot be exported. Export covers {listing(covered)}."
        )

    def gold_ids(self, sentences: Iterable[Sentence]) -> np.ndarray:
        """The gold tag ids of all tokens, end to end; -1 for a tag unseen in training."""
        ids = {tag: index for index, tag in enumerate(self.tagset.tags)}
        tags = chain.from_iterable(map(self.tagset.gold, sentences))
        return np.array([ids.get(tag, -1) for tag in tags], np.int32)

    def results(
        self,
        sentences: Sequence[Sentence],
        scores: np.ndarray | None,
        tag_ids: np.ndarray | None = None,
        sentence_scores: np.ndarray | None = None,
        sentence_tag_ids: np.ndarray | None = None,
    ) -> list[Tagged]:
        """Cuts arrays over all tokens, end to end, into one result for each sentence.

        Ids that are not given follow from the scores, as they do for `flags`.
        """
        tags, threshold = np.array(self.tagset.tags, object), self.settings.threshold
        results = [Tagged(sentence, self.tagset, threshold=threshold) for sentence in sentences]
        if scores is not None:
            if tag_ids is None:
                tag_ids = (scores >= threshold).astype(int)
            all_labels, all_scores, end = tags[tag_ids].tolist(), scores.tolist(), 0
            for result in results:
                start, end = end, end + len(result.sentence.tokens)
                result.labels, result.scores = all_labels[start:end], all_scores[start:end]
        if sentence_scores is not None:
            if sentence_tag_ids is None:
                sentence_tag_ids = (sentence_scores >= 0.5).astype(int)
            wholes = zip(results, tags[sentence_tag_ids], sentence_scores.tolist(), strict=True)
            for result, label, score in wholes:
                result.label, result.score = label, score
        return results
