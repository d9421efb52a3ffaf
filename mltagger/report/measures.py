"""A run's results as tables, each measure with its meaning."""

from collections.abc import Iterator
from typing import NamedTuple

from mltagger.core.labels import Labels
from mltagger.evaluation.counts import Results
from mltagger.evaluation.headlines import text_measures

# Each result's title and meaning.
MEASURES = {
    "sent_accuracy": ("Accuracy", "Texts whose labels are all right"),
    "sent_micro_f": ("Micro F1", "F1 over all labels together; common ones weigh most"),
    "sent_macro_f": ("Macro F1", "The mean of the labels’ F1; rare ones weigh as much"),
    "sent_p": ("Text precision", "Of the texts given a label, those that have one"),
    "sent_r": ("Text recall", "Of the texts that have a label, those given one"),
    "sent_f": ("Text F1", "High only if few texts are missed and few wrongly labelled"),
    "tok_0_p": ("Word precision", "Of the flagged words, those marked in the data"),
    "tok_0_r": ("Word recall", "Of the words marked in the data, those flagged"),
    "tok_0_f": ("Word F1", "High only if few words are missed and few wrongly flagged"),
    "tok_0_map": ("Word MAP", "How well marked words rank first in their text, at any threshold"),
    "tok_auprc": ("Word AUC-PR", "The same by the scores for the text’s label, with ties shared"),
    "char_f": ("Character F1", "Overlap with the marked spans, as a mean over texts"),
    "tok_accuracy": ("Word accuracy", "Words whose tag is right"),
    "tok_unknown_accuracy": ("Accuracy on unseen words", "The same for words not in training"),
    "span_p": ("Span precision", "Of the spans found, those right in type and extent"),
    "span_r": ("Span recall", "Of the spans in the data, those found exactly"),
    "span_f": ("Span F1", "High only if few spans are missed and few wrongly found"),
}
_RIVALS = {
    "baseline": ("Word counts", "TF-IDF with logistic regression"),
    "commonest": ("Guessing", "Always the commonest label"),
}


class Contender(NamedTuple):
    name: str
    meaning: str
    scores: list[float]


class Contest(NamedTuple):
    """The model, and then its baselines, on one set."""

    split: str
    keys: list[str]
    contenders: list[Contender]

    @property
    def is_won(self) -> bool:
        ours, *others = (sum(contender.scores) for contender in self.contenders)
        return ours > max(others) or ours == len(self.keys)


def contests(results: Results, labels: Labels, method: str) -> Iterator[Contest]:
    keys = list(text_measures(labels.kind, several=not labels.is_binary))
    for split in splits_of(results):
        if f"{split}_baseline_{keys[0]}" in results:
            systems = {split: ("This model", method)}
            systems |= {f"{split}_{rival}": words for rival, words in _RIVALS.items()}
            rows = [
                Contender(*words, [results[f"{prefix}_{key}"] for key in keys])
                for prefix, words in systems.items()
            ]
            yield Contest(split, keys, rows)


def splits_of(results: Results) -> list[str]:
    scored = (key.partition("_") for key in results)
    found = dict.fromkeys(split for split, _, measure in scored if measure in MEASURES)
    return sorted(found, key=lambda split: split != "train")


def score_table(results: Results, labels: Labels) -> dict[str, dict[str, float]]:
    """For each measure, its value on each set."""
    # With one label, these only repeat its F1.
    repeats = {"sent_micro_f", "sent_macro_f"} if labels.is_binary else set()
    splits = splits_of(results)
    table = {
        key: {split: results[f"{split}_{key}"] for split in splits if f"{split}_{key}" in results}
        for key in MEASURES
        if key not in repeats
    }
    return {key: values for key, values in table.items() if values}
