"""The flagged phrases of a file, or of texts in memory."""

from typing import Any

from mltagger.analysis.phrases import list_phrases
from mltagger.core.errors import UserError
from mltagger.methods.model import Model
from mltagger.system.log import progress
from mltagger.workflows.records import Data
from mltagger.workflows.tag import read_texts

MOST = 20


def flagged_phrases(
    model: Model, data: Data, most: int = MOST, min_count: int = 1, **read_settings: Any
) -> list[dict[str, Any]]:
    """Rows of `label`, `phrase`, `count` and `example`: `most` for each label, or all for 0."""
    if model.labels.kind == "tags":
        raise UserError(
            "This model gives every word a tag, and so flags no phrases. For parts of speech, use "
            "mltagger phrases --kind=noun or --kind=sentiment."
        )
    if most < 0:
        raise UserError(f"most must be at least 0, but is {most}.")
    texts = read_texts(model, data, read_settings)
    with progress("Tagging", None) as advance:
        results = (advance(1) or result for result in model.tag(texts))
        phrases = list_phrases(results, most or None)
    return [phrase._asdict() for phrase in phrases if phrase.count >= min_count]
