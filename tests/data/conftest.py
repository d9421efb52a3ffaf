from pathlib import Path

import pytest

from mltagger.formats.reading import Reading
from mltagger.formats.settings import ReadSettings
from mltagger.formats.source import open_file


@pytest.fixture
def read():
    """Writes a file, and reads it as training does or, if not `labelled`, as tagging does."""

    def run(name, content, labelled=True, **settings):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(open_file(name, Reading(ReadSettings.of(**settings), labelled)).records)

    return run


@pytest.fixture
def train(cli):
    """Writes a file, and trains the quickest method on it."""

    def run(name, content, *flags):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return cli("train", f"--path_train={name}", "--method=relative_frequency", *flags)

    return run
