"""A file on its way through one or more models."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from mltagger.training.batching import chunks
from mltagger.formats.reading import Reading, numbering_repeats
from mltagger.formats.source import open_source
from mltagger.core.tagged import Tagged
from mltagger.core.errors import UserError
from mltagger.methods.model import Tagger

Row = Sequence[Tagged]  # What each model made of one record.


class Tagging:
    """Iterates once over batches of rows. All models see the first one's tokens."""

    def __init__(
        self, models: Sequence[tuple[str, Tagger]], file: str, read_settings: Mapping[str, Any]
    ) -> None:
        self.taggers = [tagger for _, tagger in models]
        paths = [path for path, _ in models]
        self.names = numbering_repeats(
            f"{path} ({tagger.settings.method})" if paths.count(path) > 1 else path
            for path, tagger in models
        )
        features = {tagger.settings.feature_columns for tagger in self.taggers} - {None}
        if len(features) > 1:
            raise UserError("These models read different feature_columns. Tag with each in turn.")
        given = {"feature_columns": next(iter(features), None), **read_settings}
        self.source = open_source(file, Reading.for_model(self.taggers[0], **given))

    def __iter__(self) -> Iterator[list[Row]]:
        tokens = 1 if self.source.typed else max(tagger.chunk_tokens for tagger in self.taggers)
        for chunk in chunks(self.source.sentences, tokens):
            yield list(zip(*(tagger.stream(chunk) for tagger in self.taggers), strict=True))


def with_gold(result: Tagged, tagger: Tagger) -> Tagged:
    """A copy whose sentence has gold classes, if the model knows the input's labels."""
    sentence = result.sentence
    if tagger.label_map is None or (sentence.label is None and sentence.labels is None):
        return result
    sentence = dataclasses.replace(sentence)
    with suppress(UserError):  # Text to be tagged may hold any labels, or another task's.
        tagger.label_map.apply([sentence], "")
    return dataclasses.replace(result, sentence=sentence)
