"""Train on labelled sentences, get labelled words.

>>> tagger = mltagger.train(path_train="reviews.csv")
>>> tagger.tag(["The plot drags, but the acting is a joy."])[0].labels
"""

import pkgutil
from typing import TYPE_CHECKING, Any

from mltagger.core.errors import UserError

if TYPE_CHECKING:
    from mltagger.classifier import Classifier
    from mltagger.core.tagged import Tagged
    from mltagger.workflows.compare import compare
    from mltagger.workflows.distil import distil
    from mltagger.workflows.tagger import Tagger, load
    from mltagger.workflows.train import train

__all__ = ["Classifier", "Tagged", "Tagger", "UserError", "compare", "distil", "load", "train"]

# Imported on first use, so that `mltagger --help` does not wait for NumPy.
_HOMES = {
    "Classifier": "classifier",
    "Tagged": "core.tagged",
    "Tagger": "workflows.tagger",
    "compare": "workflows.compare",
    "distil": "workflows.distil",
    "load": "workflows.tagger",
    "train": "workflows.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mltagger' has no attribute {name!r}")
    return pkgutil.resolve_name(f"mltagger.{_HOMES[name]}:{name}")
