from pathlib import Path

import numpy as np
import pytest

import mltagger
from mltagger.core.labels import LabelMap
from mltagger.data.tagset import TagSet
from mltagger.methods.model import Tagger
from mltagger.settings import Settings

HEDGES = ("flags", ("O", "C")), {"may": ("C", 0.95), "seems": ("C", 0.6), "about": ("C", 0.3)}
MOODS = ("flags", ("none", "anger", "joy")), {"vile": ("anger", 0.9), "fun": ("joy", 0.8)}
NAMES = (
    ("spans", ("O", "B-LOC", "B-PER", "I-PER")),
    {"Ann": ("B-PER", 0.9), "Lee": ("I-PER", 0.8), "Oslo": ("B-LOC", 0.7)},
)
PARTS = ("tags", ("NOUN", "<V>")), {"nap": ("<V>", 0.7)}


class WordList(Tagger):
    """Looks each word up, so that tests of the views know every score."""

    fit = write = read = None

    def __init__(self, name, **changes):
        tagset, self.words = {"hedges": HEDGES, "moods": MOODS, "names": NAMES, "parts": PARTS}[
            name
        ]
        kind, tags = tagset
        label_map = LabelMap(tags[:1], tags[1:]) if kind == "flags" else None
        method = "attention" if label_map else "crf"
        super().__init__(Settings.of(**{"method": method} | changes), TagSet(*tagset), label_map)

    def predict(self, sentences):
        tags = self.tagset.tags
        found = [self.words.get(token, (tags[0], 0.125)) for s in sentences for token in s.tokens]
        ids = np.array([tags.index(tag) for tag, _ in found])
        scores = np.array([score for _, score in found])
        if self.tagset.kind != "flags":
            return self.results(sentences, scores, ids)
        ids = np.maximum(ids, 1) * (scores >= self.settings.threshold)
        starts = np.cumsum([0, *(len(s.tokens) for s in sentences)])[:-1]
        highest = [np.maximum.reduceat(values, starts) for values in (scores, ids)]
        return self.results(sentences, scores, ids, *highest)


@pytest.fixture
def word_list():
    return WordList


@pytest.fixture
def tag(cli, monkeypatch):
    """Runs `mltagger tag` on `content`. The models are hedges, moods, names and parts."""
    monkeypatch.setattr(mltagger, "load", WordList)

    def run(model, content, *flags, name="new.txt"):
        Path(name).write_text(content, encoding="utf-8", newline="")
        return cli("tag", model, name, *flags)

    return run
