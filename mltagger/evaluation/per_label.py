"""How well a `per_label` model tells its labels apart, which the binary scores do not show."""

from collections.abc import Sequence

import numpy as np

from mltagger.data.per_label import sentence_targets
from mltagger.core.tagged import Tagged
from mltagger.evaluation.counts import Results, precision_recall


def label_scores(tagged: Sequence[Tagged], of_tokens: bool) -> Results:
    """`sent_accuracy`, and for each label `sent_f_LABEL` and, given token labels, `tok_f_LABEL`."""
    tagset, sentences = tagged[0].tagset, [result.sentence for result in tagged]
    ids = {tag: index for index, tag in enumerate(tagset.tags)}
    negative = np.array([[not sentence.positive] for sentence in sentences])
    wanted = np.hstack([negative, sentence_targets(sentences, tagset)])
    given = np.array([ids[result.label or tagset.tags[0]] for result in tagged])
    results = {"sent_accuracy": float(wanted[np.arange(len(given)), given].mean())}
    for tag in tagset.tags[1:]:
        results[f"sent_f_{tag}"] = _f(wanted[:, ids[tag]], given == ids[tag])
    if of_tokens:
        labelled = [result for result in tagged if result.sentence.flags]
        gold = np.array([ids.get(tag, -1) for r in labelled for tag in tagset.gold(r.sentence)])
        given = np.array([ids[tag] for result in labelled for tag in result.labels])
        # Tokens may be labelled in other words than the records were.
        for tag in (tag for tag in tagset.tags[1:] if ids[tag] in gold):
            results[f"tok_f_{tag}"] = _f(gold == ids[tag], given == ids[tag])
    return results


def _f(gold: np.ndarray, given: np.ndarray) -> float:
    return precision_recall((gold & given).sum(), given.sum(), gold.sum())["f"]
