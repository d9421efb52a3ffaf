import numpy as np
import pandas as pd
import pytest
import tiny_encoder
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import mltagger

WORDS = np.array(["good", "bad", "may"])
KINDS = np.arange(48) % 3
TEXTS = [f"{'xy z'[: n % 4 + 1]} {WORDS[kind]} {chr(97 + n % 23)}" for n, kind in enumerate(KINDS)]


@pytest.fixture
def model(workspace):
    encoder = tiny_encoder.write(workspace / "encoder", layers=1)
    return mltagger.Classifier(encoder=str(encoder), head_rate=0.03, head_epochs=12)


@pytest.mark.parametrize(
    "y",
    [
        KINDS == 1,
        pd.Series(KINDS * 10),
        np.array(["none", "NA", "a#b"])[KINDS],
        np.eye(3, dtype=np.int8)[KINDS][:, :2],
    ],
    ids=["bools", "numbers", "names", "columns"],
)
def test_it_predicts_labels_as_it_was_given_them(model, workspace, y):
    predicted = model.fit(pd.Series(TEXTS), y).predict(np.array(TEXTS))
    assert predicted.dtype == np.asarray(y).dtype
    assert np.mean(predicted == np.asarray(y)) > 0.9
    chances = model.predict_proba([*TEXTS[:2], ""])
    assert chances.shape == (3, len(model.classes_))
    assert predicted.ndim == 2 or chances.sum(1) == pytest.approx(1)
    assert not (workspace / "runs").exists()


def test_it_takes_a_list_of_labels_for_each_text(model):
    y = [[["joy"], ["fear", "joy"], []][kind] for kind in KINDS]
    assert model.fit(TEXTS, y).predict(TEXTS) == y
    assert model.tag("x bad")[0].labels[1] != "O"


def test_it_works_inside_scikit_learn(model):
    with pytest.raises(NotFittedError):
        clone(model).predict(TEXTS)
    pipeline = make_pipeline(FunctionTransformer(np.strings.lower), model)
    assert (
        min(cross_val_score(pipeline, np.array(TEXTS), KINDS == 0, cv=2, scoring="roc_auc")) > 0.9
    )
    halves = [(np.arange(36), np.arange(36, 48))]
    search = GridSearchCV(model, {"threshold": [0.4]}, cv=halves).fit(TEXTS, KINDS)
    assert search.best_estimator_.tagger_.settings.threshold == 0.4
    with pytest.raises(ValueError, match="Did you mean 'threshold'"):
        model.set_params(treshold=1)
