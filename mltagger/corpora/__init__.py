"""Known corpora: the bundled sample, and converters for public corpora's official files."""

from importlib import import_module

from mltagger.core.record import Record
from mltagger.corpora.names import CORPORA


def read_corpus(name: str, source: str | None) -> dict[str, list[Record]]:
    """The splits `train`, `dev` and `test`. `source` is a folder with the official files."""
    module, function = CORPORA[name]
    # Imported late, so that `corpora.names` costs the settings neither NumPy nor RE2.
    return getattr(import_module(f"{__name__}.{module}"), function)(source)
