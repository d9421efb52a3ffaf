"""Stores a tiny model of each method, with its results, for a new format version.

    cd tests && python -m stored.record

A version's folder is never written again: it stands for the models that users hold.
"""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import tiny
import tiny_encoder

import mltagger
from mltagger.methods import METHODS
from mltagger.storage.model import FORMAT_VERSION

TEXT = "The café may bind IL-2, perhaps unseen."
CORRECTION = {"text": TEXT, "text_labels": ["C"], "spans": [[13, 17, "C"], [32, 38, "C"]]}

folder = Path(__file__).parent / str(FORMAT_VERSION)
folder.mkdir()
flags = tiny.sentences(16)
expected = {}
with contextlib.chdir(folder), tempfile.TemporaryDirectory() as runs:
    encoder = tiny_encoder.write(Path("encoder"), layers=2)
    shutil.copytree(encoder, Path(runs, "encoder"))
    for name, method in METHODS.items():
        data = tiny.as_spans(flags) if method.supervised else flags
        more = {"corrections": [CORRECTION]} if method.cross_fits else {}
        tagger = tiny.fit(name, data, Path(runs), name, **more)
        if method.reads("encoder"):
            tagger.model.settings = tagger.settings.replace(encoder=encoder)
            tagger.model.weights["exit"] = np.array(0, np.float32)  # So few texts set none.
            tagger.model.framing = tagger.model.framing._replace(openings=2)  # As RoBERTa has.
        tagger.save(name)
        expected[name] = tagger.tag(TEXT)[0].as_dict()
    topics = tiny.moods(40, words=(("good", "a"), ("bad", "b"), ("may", "c"), ("cell", "none")))
    tagger = tiny.fit("pretrained", topics, Path(runs), "categories")
    tagger.model.settings = tagger.settings.replace(encoder=encoder)
    tagger.save("categories")
    expected["categories"] = tagger.tag(TEXT)[0].as_dict()
    encoder = tiny_encoder.write(Path("unigram"), layers=1, vocabulary=tiny_encoder.unigram)
    hedges = [
        (text + "。" * n, "可能" in text) for text in ("人可能来", "能人来了") for n in range(8)
    ]
    tagger = mltagger.train(
        hedges, encoder=encoder, encoder_bfloat16=False, output_dir=Path(runs, "z")
    )
    tagger.model.settings = tagger.settings.replace(encoder=encoder)
    tagger.save("clauses")
    expected["clauses"] = tagger.tag("人们可能来了。 may.")[0].as_dict()
    Path("expected.json").write_text(json.dumps(expected) + "\n")
