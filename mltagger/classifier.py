"""mltagger as a scikit-learn estimator."""

import tempfile
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from mltagger.core.errors import UserError
from mltagger.core.gold import examples_of
from mltagger.core.record import Record
from mltagger.core.settings import parse_values
from mltagger.formats.memory import records_from
from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings
from mltagger.report.notebook import TaggedList
from mltagger.workflows.settings import all_fields
from mltagger.workflows.train import train


class Classifier(ClassifierMixin, BaseEstimator):
    """Labels texts and, with `tag`, their words. It takes any setting as a keyword.

    `y` has a label for each text, a list of labels for each, or a 0/1 column for each label, and
    `predict` answers in the same form. No run folder is kept unless `output_dir` names one.

    Attributes:
        classes_: The labels, in the order of `predict_proba`'s columns.
        tagger_: The trained `Tagger`, to save or export.
    """

    def __init__(self, **settings: Any) -> None:
        self.settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return dict(self.settings)

    def set_params(self, **settings: Any) -> Self:
        parse_values(settings, all_fields())
        self.settings = self.settings | settings
        return self

    def fit(self, X: Iterable[Any], y: Any) -> Self:
        texts = [record.text for record in records_from(_column(X), Reading(ReadSettings()))]
        form, classes, held = _classes_and_members(y)
        if len(texts) != len(held):
            raise UserError(f"There are {len(texts):,} texts, and labels for {len(held):,}.")
        # A matrix's columns 0 and 1 are two labels, and not one label and its absence.
        prefix = "#" * (not isinstance(form, str) and len(classes) == 2)
        names = [f"{prefix}{name}" for name in classes.tolist()]
        records = [
            Record(text, tuple(names[i] for i in own))
            for text, own in zip(texts, held, strict=True)
        ]
        with tempfile.TemporaryDirectory() as folder:
            settings: dict[str, Any] = {"output_dir": folder} | self.settings
            tagger = train(records, **settings)
        if not tagger.tag("a")[0].label_scores:
            raise UserError(f"Method {tagger.settings.method} labels no whole text. Use another.")
        of_class = examples_of([Record(texts[0], (name,)) for name in names], tagger.labels, "y")
        self.tagger_, self.classes_, self._form = tagger, classes, form
        self._columns = np.array([example.targets for example in of_class]).T
        self._shares = np.bincount([i for own in held for i in own], minlength=len(names)) / len(
            held
        )
        return self

    def tag(self, X: Iterable[Any]) -> TaggedList:
        check_is_fitted(self)
        return self.tagger_.tag(X if isinstance(X, str) else _column(X))

    def predict_proba(self, X: Iterable[Any]) -> np.ndarray:
        """`[texts, classes]`. An empty text gets each class's share of the training texts."""
        results = self.tag(X)
        blank = [np.nan] * len(self._columns)
        scores = np.array([r.text_scores or blank for r in results]).reshape(-1, len(blank))
        # Classes that the model joins into one label, or into none, split its score.
        chances = scores @ (self._columns / np.maximum(self._columns.sum(1, keepdims=True), 1))
        if (silent := ~self._columns.any(0)).any():
            chances[:, silent] = (1 - scores.max(1, keepdims=True)) / silent.sum()
        return np.where(np.isnan(chances), self._shares, chances)

    def predict(self, X: Iterable[Any]) -> Any:
        chances = self.predict_proba(X)
        if self._form == "one":
            return self.classes_[chances.argmax(1)]
        applies = chances >= 0.5
        if self._form == "lists":
            return [self.classes_[row].tolist() for row in applies]
        return applies.astype(self._form)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags


def _column(X: Any) -> Any:
    """A table of one column, as a `ColumnTransformer` gives, is that column."""
    shape: Any = getattr(X, "shape", ())
    is_table = len(shape) == 2 and shape[1] == 1 and hasattr(X, "__array__")
    return np.asarray(X)[:, 0] if is_table else X


def _classes_and_members(y: Any) -> tuple[Any, np.ndarray, Sequence[Sequence[int]]]:
    """The form of `y` ("one", "lists" or a matrix's dtype), its classes, and each text's."""
    y = _column(y.toarray() if hasattr(y, "toarray") else y)
    rows = list(np.asarray(y) if hasattr(y, "columns") else y)
    if not all(isinstance(row, list | tuple | set | np.ndarray) for row in rows):
        if any(row is None or row != row for row in rows):
            raise UserError("y has a missing label. Leave those texts out.")
        classes, indices = np.unique(np.array(rows), return_inverse=True)
        return "one", classes, indices[:, None].tolist()
    widths, values = set(map(len, rows)), {value for row in rows for value in row}
    if len(widths) == 1 and values <= {0, 1}:
        matrix = np.array(rows)
        classes = np.asarray(getattr(y, "columns", np.arange(matrix.shape[1])))
        return matrix.dtype, classes, [np.flatnonzero(row).tolist() for row in matrix]
    places = {value: place for place, value in enumerate(sorted(values))}
    return "lists", np.array(list(places)), [[places[value] for value in row] for row in rows]
