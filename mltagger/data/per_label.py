"""`per_label`: each positive label is a tag of its own, where otherwise they make one class."""

from collections.abc import Sequence

import numpy as np

from mltagger.console import listing
from mltagger.core.labels import LabelMap, canonical, count_labels
from mltagger.core.text import Sentence
from mltagger.core.spans import OUTSIDE, are_span_tags, split_tag
from mltagger.data.tagset import TagSet
from mltagger.core.errors import UserError
from mltagger.settings import Settings

MAX_LABELS = 1000
# Labels that say that none of the others applies.
_NOTHING = frozenset({"neutral", "neu", "none", "other", "no", "false"})


def infer_per_label(train: Sequence[Sentence], settings: Settings) -> tuple[TagSet, LabelMap]:
    """Unlike a binary task, this needs no negative label: every text may have a topic."""
    spellings = {canonical(label): label for label in count_labels(train)}
    unnamed = settings.positive_label is None and settings.default_label == OUTSIDE
    if unnamed and canonical(OUTSIDE) not in spellings and len(spellings) > 1:
        nothing = {"0"} if spellings.keys() <= {"-1", "0", "1"} else _NOTHING
        names = sorted(spellings.items())
        label_map = LabelMap(
            negatives=tuple(name for key, name in names if key in nothing),
            positives=tuple(name for key, name in names if key not in nothing),
            of_tokens=all(sentence.label is None for sentence in train),
        )
    else:
        label_map = LabelMap.infer(train, settings)
    labels = label_map.positives
    if label_map.of_tokens and are_span_tags(labels):
        types = {canonical(kind): kind for _, kind in map(split_tag, labels)}
        labels = tuple(types[key] for key in sorted(types))
    if len(labels) > MAX_LABELS:
        raise UserError(
            f"per_label takes up to {MAX_LABELS:,} labels, and the training data has "
            f"{len(labels):,}: {listing(labels, most=5)}. Check --label_column."
        )
    tags = (label_map.names[0], *labels) if len(labels) > 1 else label_map.names
    return TagSet("flags", tags), label_map


def sentence_targets(sentences: Sequence[Sentence], tagset: TagSet) -> np.ndarray:
    """Boolean [sentences, positive tags]: a record's own label, or else all of its tokens'."""
    if not tagset.per_label:
        return np.array([[bool(sentence.positive)] for sentence in sentences])
    columns = {tag: column for column, tag in enumerate(tagset.tags[1:])}
    targets = np.zeros((len(sentences), len(columns)), bool)
    for row, sentence in zip(targets, sentences, strict=True):
        if sentence.positive:
            own = sentence.label
            tags = tagset.gold(sentence) if own is None else [tagset.tag_of(own)]
            row[[columns[tag] for tag in set(tags) & columns.keys()]] = True
    return targets
