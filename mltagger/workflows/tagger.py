"""A trained model, as users call it."""

import copy
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NoReturn

from mltagger.analysis.faithfulness import faithfulness as measure_faithfulness
from mltagger.core.errors import UserError
from mltagger.core.example import texts_of
from mltagger.core.label_kinds import LabelSettings
from mltagger.core.labels import Labels
from mltagger.evaluation.counts import Results
from mltagger.formats.memory import records_from
from mltagger.formats.reading import Reading
from mltagger.methods.model import Model
from mltagger.methods.settings import ModelSettings
from mltagger.report.notebook import ShownTagged, TaggedList
from mltagger.storage.model import load_model, write_model
from mltagger.storage.saving import save_model
from mltagger.system.runtime import ForkError, starting_tensorflow
from mltagger.workflows.dataset import examples_for
from mltagger.workflows.phrases import flagged_phrases
from mltagger.workflows.records import Data, read_labelled

_NO_SCORES = {"time", "cost_sum", "cost_avg"}


def load(path: str | os.PathLike, **changes: Any) -> Tagger:
    """Opens a model, a run, or the newest run in `runs/NAME`.

    `changes` are settings that differ from the stored ones, such as `method` or `threshold`.
    """
    return Tagger(load_model(path, **changes))


class Tagger:
    """What `train`, `distil` and `load` return. It pickles, to pass between processes.

    Attributes:
        run_results: What `results.json` holds, on a tagger that has just been trained.
    """

    def __init__(self, model: Model, run_results: Results | None = None) -> None:
        self.model, self.run_results = model, run_results or {}
        self._reading = Reading.for_model(model)

    @property
    def settings(self) -> ModelSettings:
        return self.model.settings

    @property
    def labels(self) -> Labels:
        return self.model.labels

    @property
    def zero_shot(self) -> bool:
        """False if token labels had any say in training."""
        return self.model.zero_shot

    def tag(self, records: str | Iterable[Any]) -> TaggedList:
        """Tags texts, lists of tokens or dicts. Returns one result for each, in order."""
        return TaggedList(self.stream(records))

    def stream(self, records: str | Iterable[Any]) -> Iterator[ShownTagged]:
        """The same for any number of records, in constant memory."""
        read = records_from([records] if isinstance(records, str) else records, self._reading)
        return self.model.tag((record.text for record in read), ShownTagged)

    def phrases(self, data: Data, **options: Any) -> list[dict[str, Any]]:
        """The flagged phrases of each label in a file or in texts, commonest first."""
        return flagged_phrases(self.model, data, **options)

    def evaluate(
        self,
        data: Data,
        *,
        threshold: float | None = None,
        faithfulness: bool = False,
        ignore_labels: str | Iterable[str] | None = None,
        **read_settings: Any,
    ) -> Results:
        """Scores the model on a labelled file, or on `(text or tokens, label or labels)` pairs."""
        model = self.model
        if threshold is not None:
            model = copy.copy(model)
            model.settings = model.settings.replace(threshold=threshold)
        if others := read_settings.keys() & model.settings.fields():
            raise UserError(f"Give {', '.join(sorted(others))} to mltagger.load, not to evaluate.")
        reading = Reading.for_model(model, labelled=True, **read_settings)
        ignored = LabelSettings.of(ignore_labels=ignore_labels).ignored or model.labels.ignored
        source = os.fspath(data) if isinstance(data, str | os.PathLike) else "The data"
        records = read_labelled(data, reading, ignored)[0]
        examples = examples_for(records, model.labels, model.settings.method, source)
        results = model.judge(examples)[1]
        if faithfulness:
            results |= measure_faithfulness(model, texts_of(examples))
        if results.keys() <= _NO_SCORES:
            raise UserError(
                f"There is nothing to score: method {model.settings.method} judges only words, and "
                f"{source} has no sentence with both marked and unmarked words."
            )
        return results

    def log_likelihood(self, record: Any) -> float:
        """log P(words) of one text, under an `hmm`."""
        if not hasattr(self.model, "log_likelihood"):
            raise UserError(f"Only hmm gives a likelihood, and this is {self.settings.method}.")
        return self.model.log_likelihood(next(records_from([record], self._reading)).text)

    def save(self, path: str | os.PathLike) -> None:
        """A model that is there already is moved to `PATH.replaced`."""
        save_model(self.model, Path(path).expanduser())

    def export(self, folder: str | os.PathLike) -> Path:
        """Writes the next SavedModel version under `folder`, and returns its path."""
        with starting_tensorflow():
            from mltagger.serving.export import export

        return export(self.model, Path(folder).expanduser())

    def __getattr__(self, name: str) -> Any:
        hint = " A tagger is trained already: use mltagger.train or mltagger.Classifier."
        is_estimators = name in ("fit", "predict", "predict_proba")
        raise AttributeError(f"'Tagger' object has no attribute {name!r}." + hint * is_estimators)

    def __repr__(self) -> str:
        return f"Tagger(method={self.settings.method!r}, labels={list(self.labels.names)!r:.200})"

    def __reduce__(self) -> tuple:
        with tempfile.TemporaryDirectory() as folder:
            write_model(self.model, Path(folder))
            files = {file.name: file.read_bytes() for file in Path(folder).iterdir()}
        return _unpacked, (files, self.run_results)


def _unpacked(files: dict[str, bytes], run_results: Results) -> Tagger | _Refusal:
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        try:
            return Tagger(load_model(folder), run_results)
        except ForkError as error:
            return _Refusal(error)


class _Refusal:
    """Raises when it is called. A pool whose worker cannot unpickle a task waits for ever."""

    def __init__(self, error: Exception) -> None:
        self._error = error

    def __getattr__(self, name: str) -> _Refusal:
        return self

    def __call__(self, *arguments: Any, **keywords: Any) -> NoReturn:
        raise self._error
