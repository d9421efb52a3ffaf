import io
import os
import sys
from dataclasses import dataclass

import pytest
from huggingface_hub import constants
from hypothesis import HealthCheck, settings

from mltagger.cli.main import main

# Tests import TensorFlow before mltagger can choose this, and must round as its processes do.
os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """Each test has a working directory and a cache of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MLTAGGER_CACHE", str(tmp_path / ".cache"))
    # No test downloads an encoder, or finds one that the user has.
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / ".hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return tmp_path


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command line in this process."""

    def run(*arguments, stdin=None):
        if stdin is not None:
            data = stdin.encode() if isinstance(stdin, str) else stdin
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run
