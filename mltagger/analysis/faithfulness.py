"""Whether the flagged words are what a model's verdict rests on (DeYoung et al. 2020)."""

from collections.abc import Iterable
from itertools import compress

import numpy as np

from mltagger.core.chunks import chunks
from mltagger.core.errors import UserError
from mltagger.core.labels import Labels
from mltagger.core.tagged import Tagged
from mltagger.core.text import Text
from mltagger.evaluation.counts import Results
from mltagger.methods.model import Model
from mltagger.system.log import log

_KEYS = ("comprehensiveness", "comprehensiveness_random", "sufficiency", "sufficiency_random")


def faithfulness(model: Model, texts: Iterable[Text]) -> Results:
    """The mean fall in the predicted label's score without its flagged words, and with them alone.

    Each is also given for as many words drawn at random. Texts that get no label have nothing to
    explain, and are left out. One that gets a label and no flagged word counts against the model.
    """
    random = np.random.default_rng(model.settings.random_seed)
    falls, explained = np.zeros(len(_KEYS)), 0
    for chunk in chunks(texts, model.chunk_tokens):
        for_labels = [(r, column) for r in model.tag(chunk) if (column := _column(r)) is not None]
        altered = (text for r, column in for_labels for text in _altered(r, column, random))
        outcomes = model.tag(altered)
        for result, column in for_labels:
            falls += [_score(result, column) - _score(next(outcomes), column) for _ in _KEYS]
        explained += len(for_labels)
    if not explained:
        log.warning("The model gave no text a label, so faithfulness has nothing to measure.")
    return dict(zip(_KEYS, (falls / max(explained, 1)).tolist(), strict=True))


def _column(result: Tagged) -> int | None:
    """Of the strongest label that applies."""
    if result.tokens and (result.text_scores is None or result.word_scores is None):
        raise UserError(
            "Faithfulness is the fall in a whole text's score, and this model scores only words. "
            "Leave out --faithfulness, or use a method such as pretrained or attention."
        )
    labels = result.text_labels
    return result.label_set.columns[labels[0]] if labels else None


def _altered(result: Tagged, column: int, random: np.random.Generator) -> list[Text]:
    """In the order of `_KEYS`."""
    flagged = np.asarray(result.word_scores)[:, column] >= result.threshold
    drawn = random.permutation(flagged)
    return [_keeping(result.text, kept.tolist()) for kept in (~flagged, ~drawn, flagged, drawn)]


def _keeping(text: Text, kept: list[bool]) -> Text:
    """Spacing is kept, since an encoder reads it."""
    raw: list[str] = []
    offsets: list[tuple[int, int]] = []
    space = ""
    for token, gap, stays in zip(text.tokens, text.gaps(), kept, strict=True):
        space = gap or space
        if stays:
            space = space if offsets else ""
            start = (offsets[-1][1] if offsets else 0) + len(space)
            offsets.append((start, start + len(token)))
            raw += space, token
            space = ""
    tokens = list(compress(text.tokens, kept))
    return Text(tokens) if text.raw is None else Text(tokens, "".join(raw), offsets)


def _score(result: Tagged, column: int) -> float:
    scores = result.text_scores
    return _score_of_nothing(result.label_set) if scores is None else scores[column]


def _score_of_nothing(labels: Labels) -> float:
    """A text of no words has no label; if it must have one, each is as likely."""
    return 1 / len(labels.names) if labels.kind == "one" and labels.none is None else 0.0
