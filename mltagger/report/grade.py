"""The line that a report opens with."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from mltagger.core.example import Example
from mltagger.core.tagged import Tagged
from mltagger.evaluation.counts import Results
from mltagger.evaluation.texts import beats_chance
from mltagger.report.confusion import Confusion
from mltagger.report.measures import Contest

_WEAK = 0.5  # Below this F1 or accuracy, a model errs more often than not.


class Grade(NamedTuple):
    level: Literal["poor", "doubtful", "good"]
    sentence: str


UNTESTED = Grade("doubtful", "This model is untested: no texts were held out from its training.")
_POOR = Grade("poor", "This model is poor: it does no better than guessing.")


def grade_texts(contest: Contest, examples: Sequence[Example], tagged: Sequence[Tagged]) -> Grade:
    scores = np.array([result.text_scores for result in tagged])
    if not beats_chance(examples, scores, tagged[0].label_set):
        return _POOR
    if not contest.is_won:
        return Grade("doubtful", "This model is weak: a simple baseline labels texts as well.")
    return Grade("good", "This model labels texts better than both baselines.")


def grade_words(confusion: Confusion, scores: Results) -> Grade:
    """For a method that gives no score to a text, and so has no baselines in its results."""
    totals = {row.name: row.total for row in confusion.labels}
    everything = sum(totals.values()) or 1
    if "span_f" in scores:
        name, ours, guess, how = "span F1", scores["span_f"], 0.0, ""
    elif "tok_0_f" in scores:
        marked = everything - totals.get(confusion.shown[-1], 0)
        name, ours, guess = "word F1", scores["tok_0_f"], 2 * marked / (marked + everything)
        how = "Flagging every word"
    elif "tok_accuracy" in scores and totals:
        name, ours = "word accuracy", scores["tok_accuracy"]
        guess, how = max(totals.values()) / everything, "Always giving the commonest tag"
    else:
        return Grade("doubtful", "This model’s words are untested: the data marks none.")
    figures = f"its {name} is {100 * ours:.1f}."
    figures += f" {how} would score {100 * guess:.1f}." * bool(how)
    if ours <= guess + 1e-9:
        return Grade("poor", f"This model is poor: {figures}")
    if ours < _WEAK:
        return Grade("doubtful", f"This model is weak: {figures}")
    return Grade("good", f"This model is right more often than not: {figures}")
