"""Models of every format version keep opening, and giving what they gave."""

import json
from pathlib import Path

import pytest

import mltagger
from mltagger.methods import METHODS
from mltagger.storage.model import FORMAT_VERSION

HERE = Path(__file__).parent
EXPECTED = {
    f"{version}/{method}": result
    for version in range(1, FORMAT_VERSION + 1)
    for method, result in json.loads((HERE / f"{version}/expected.json").read_text()).items()
}


def test_every_method_has_a_model_of_this_version():
    assert {f"{FORMAT_VERSION}/{method}" for method in METHODS} <= EXPECTED.keys()


@pytest.mark.parametrize("model", EXPECTED)
def test_a_stored_model_gives_its_recorded_results(model, monkeypatch):
    monkeypatch.chdir((HERE / model).parent)
    expected = EXPECTED[model]
    (result,) = mltagger.load(HERE / model).tag(expected["text"])
    assert (result.tokens, result.labels) == (expected["tokens"], expected["labels"])
    assert result.scores == pytest.approx(expected["scores"], abs=1e-4)
    assert result.score == pytest.approx(expected.get("score"), abs=1e-4)
