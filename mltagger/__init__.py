"""Train on labelled sentences, get labelled words.

>>> tagger = mltagger.train(corpus="sample")
>>> tagger.tag(["This may suggest a role for IL-2."])[0].labels
"""

import importlib
from typing import TYPE_CHECKING, Any

from mltagger.core.errors import UserError

if TYPE_CHECKING:
    from mltagger.comparison.systems import compare
    from mltagger.core.tagged import Tagged
    from mltagger.experiment import train
    from mltagger.methods.model import Tagger
    from mltagger.storage.model import load

__all__ = ["Tagged", "Tagger", "UserError", "compare", "load", "train"]

# Imported on first use, so that `mltagger --help` does not wait for NumPy.
_HOMES = {
    "Tagged": "data.tagged",
    "Tagger": "methods.tagger",
    "compare": "comparison.systems",
    "load": "storage.model",
    "train": "experiment",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mltagger' has no attribute {name!r}")
    return getattr(importlib.import_module(f"mltagger.{_HOMES[name]}"), name)
