"""Scripts that have no spaces reach a multilingual encoder as running text."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
import tiny_encoder

import mltagger
from mltagger.encoders.pieces import Splitter

TEXTS = ["人们可能来了。", "能人可来 may."]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Every text has both characters of 可能, and those with the label have the word."""
    folder, draw = tmp_path_factory.mktemp("chinese"), random.Random(0)
    encoder = tiny_encoder.write(folder / "encoder", layers=1, vocabulary=tiny_encoder.unigram)
    pairs = [
        ("".join(draw.choices("许多人们来了", k=5)) + ["能可", "可能"][n % 2] + "来。", n % 2)
        for n in range(120)
    ]
    mltagger.train(pairs, encoder=encoder, head_epochs=8, head_rate=0.03, output_dir=folder / "run")
    mltagger.distil(folder / "run", [t for t, _ in pairs], epochs=8, output_dir=folder / "small")
    return folder


def test_pieces_are_those_of_the_running_text_and_go_to_the_words_where_they_start():
    tokenizer, pieces = tiny_encoder.unigram()
    tokenizer.post_processor = tiny_encoder.MARKS
    split = Splitter(tokenizer.to_str().encode(), joins=True)
    ids, counts = split.flat([[*"人鲸可能来。", "may", "."], ["能"]])
    assert [pieces[id] for id in ids] == "▁ 人 <unk> 可能 来 。 ▁may . ▁ 能".split()  # noqa: SIM905
    assert counts.tolist() == [2, 1, 1, 0, 1, 1, 1, 1, 2]


@pytest.mark.parametrize("run", ["run", "small"])
def test_a_word_of_two_characters_is_flagged_whole_and_exported_alike(folder, run):
    tagger = mltagger.load(folder / run)
    hedged, plain = results = tagger.tag(TEXTS)
    assert ([hedged.text_of(span) for span in hedged.spans], plain.spans) == (["可能"], [])
    served = tf.saved_model.load(tagger.export("served")).signatures["serving_default"]
    for scores, result in zip(served(text=tf.constant(TEXTS))["scores"], results, strict=True):
        np.testing.assert_allclose(scores[: len(result.scores)], result.scores, atol=1e-4)


def test_a_model_of_format_7_goes_on_reading_each_character_apart(folder):
    shutil.copytree(folder / "run/model", "old")
    stored = json.loads(Path("old/encoder.json").read_text())
    del stored["joins"]
    Path("old/encoder.json").write_text(json.dumps(stored))
    (apart,) = mltagger.load("old").tag(TEXTS[0])
    assert apart.text_labels == []
