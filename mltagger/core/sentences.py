"""The sentences of a long text, and those that tell most about its labels."""

import re
from itertools import pairwise
from typing import Any

import numpy as np

from mltagger.core.errors import UserError
from mltagger.core.tagged import Tagged
from mltagger.core.text import Text

END = re.compile(r"[.!?…。！？؟।۔]+")
_WIDE_ENDS = frozenset("。！？")
_CLOSERS = frozenset("\"'”’»)]」』）")
TITLES = frozenset({"mr", "mrs", "ms", "dr", "prof", "st", "vs", "al", "fig"})
_LONGEST = 80  # A text with no punctuation still comes in quotable parts.


def sentence_bounds(text: Text) -> list[tuple[int, int]]:
    """Each sentence's first token, and the token after its last."""
    tokens, gaps = text.tokens, text.gaps()
    # One line break may only be a wrapped line, if the text has punctuation to go by.
    line_breaks = 2 if any(map(END.fullmatch, tokens)) else 1
    starts, ended = [0], False
    for i, (before, token) in enumerate(pairwise(tokens), 1):
        if END.fullmatch(before):
            word = tokens[i - 2] if i > 1 else ""
            is_initial = len(word) == 1 and word.isupper()
            ended = before != "." or not (is_initial or word.lower() in TITLES)
        if END.fullmatch(token) or (token in _CLOSERS and (not gaps[i] or token in ")]")):
            continue
        apart = bool(gaps[i]) or before in _WIDE_ENDS or before in _CLOSERS
        if (ended and apart) or gaps[i].count("\n") >= line_breaks or i - starts[-1] >= _LONGEST:
            starts.append(i)
        ended = False
    return list(pairwise([*starts, len(tokens)])) if tokens else []


def telling_sentences(result: Tagged, most: int = 3) -> list[dict[str, Any]]:
    """For each of the text's labels, the sentences with most flagged for it, strongest first."""
    labels = result.label_set
    if not labels.flags_words:
        raise UserError("Telling sentences need a model that flags words, and this one gives tags.")
    if result.word_scores is None:
        return []
    bounds = sentence_bounds(result.text)
    starts = [start for start, _ in bounds]
    found = []
    for label in labels.flagging if result.text_scores is None else result.text_labels:
        scores = result.word_scores[:, labels.columns[label]]
        flagged = np.add.reduceat(np.where(scores >= result.threshold, scores, 0), starts)
        highest = np.maximum.reduceat(scores, starts)
        best = np.lexsort((-highest, -flagged))[:most]
        # A label with no flagged word still has a sentence that comes nearest.
        shown = [i for i in best if flagged[i]] or (best[:1] if result.text_scores else [])
        found += [_sentence(result.text, bounds[i], label, float(highest[i])) for i in shown]
    return found


def _sentence(text: Text, bounds: tuple[int, int], label: str, score: float) -> dict[str, Any]:
    start, end = bounds
    sentence = {"start": start, "end": end, "label": label, "text": text.stretch(start, end)}
    sentence["score"] = score
    if text.offsets:
        sentence |= {"start_char": text.offsets[start][0], "end_char": text.offsets[end - 1][1]}
    return sentence
