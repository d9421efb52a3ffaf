import json
import random
import shutil
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pytest
import tensorflow as tf
import tiny
import tiny_encoder

import mltagger
from mltagger.core.labels import Labels
from mltagger.encoders.encoder import Encoder
from mltagger.layers.segments import Segments
from mltagger.layers.verdict import spread
from mltagger.methods.pretrained import calibration, features
from mltagger.methods.pretrained.depth import choose_depth
from mltagger.methods.student import network

TRAIN, DEV = tiny.sentences(240), tiny.sentences(40, seed=1)
PLAIN = "The cell binds a protein . "


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    encoder = tiny_encoder.write(tmp_path_factory.mktemp("tiny") / "encoder")
    return {"encoder": encoder, "head_epochs": 12, "head_rate": 0.02}


@pytest.fixture(scope="module")
def trained(tmp_path_factory, settings):
    """A tagger, its run, and the cache that it filled."""
    folder = tmp_path_factory.mktemp("pretrained")
    places = {"output_dir": folder / "run", "feature_cache": folder / "cache"}
    return mltagger.train(TRAIN, dev=DEV, **places, **settings), *places.values()


def flagged(result):
    return [(result.text_of(span), span.label) for span in result.spans]


def test_it_finds_the_words_that_carry_the_label_with_no_more_layers_than_it_needs(trained):
    tagger = trained[0]
    results = tagger.run_results
    assert results["zero_shot"] is True
    assert results["dev_sent_f"] == results["dev_tok_0_map"] == 1
    assert results["dev_tok_0_f"] > 0.9
    assert tagger.model.groups == [[1]]


@pytest.fixture(scope="module")
def rare(tmp_path_factory, settings):
    """A tagger for a label that few texts have."""
    plain = [pair for pair in tiny.sentences(900, seed=3) if "C" not in pair[1]]
    return mltagger.train(TRAIN + plain, output_dir=tmp_path_factory.mktemp("rare"), **settings)


def test_texts_that_clearly_lack_a_rare_label_skip_the_deeper_layers(rare):
    model, texts = rare.model, [PLAIN, "It may bind", "", PLAIN * 40 + "may", PLAIN * 40]
    results = rare.tag(texts)
    assert [bool(result.spans) for result in results] == [False, True, False, True, False]

    encoder = Encoder(model.checkpoint, model.groups, framing=model.framing)
    words = [result.tokens for result in results]
    gated, _ = encoder.then(lambda *both: both, model._gate)(words)
    whole, lengths = encoder.then(lambda *both: both)(words)
    went_on = np.repeat([False, True, False, True, False], lengths)
    np.testing.assert_allclose(gated[went_on], whole[went_on], atol=1e-5)
    assert not gated[~went_on, -1].any()
    scores = np.concatenate([result.scores for result in results])
    np.testing.assert_allclose(model.head(whole, lengths)[0][:, 0], scores, atol=1e-5)


def test_a_text_goes_on_if_it_scores_nearly_as_the_labelled_ones_do(rare):
    logits = np.repeat([-0.5, -9.0], [100, 900])[:, None]
    groups, least = choose_depth([logits] * 3, np.full(1000, 9), logits > -1, rare.labels)
    assert groups == 3
    assert -9 < least < -1


def test_an_export_leaves_early_as_tag_does(rare):
    texts = [PLAIN, "It may bind"]
    rare.export("served")
    served = tf.saved_model.load("served/1").signatures["serving_default"](text=tf.constant(texts))
    assert served["score"].numpy() == pytest.approx([r.score for r in rare.tag(texts)], abs=1e-5)


def test_token_labels_and_the_papers_config_have_no_say_and_a_cache_spares_encoding(
    trained, settings, monkeypatch
):
    monkeypatch.setattr(Encoder, "__call__", None)
    train, dev = ([(tokens, min(labels)) for tokens, labels in data] for data in (TRAIN, DEV))
    config = Path(__file__).parent.parent / "configs" / "conll10.conf"
    given = {"method": "pretrained", "corpus": None, "feature_cache": trained[2], **settings}
    again = mltagger.train(config, train=train, dev=dev, **given)
    np.testing.assert_equal(again.model.weights, trained[0].model.weights)


def test_with_no_dev_set_every_text_is_scored_out_of_fold_beside_baselines(settings, workspace):
    draw = random.Random(0)
    noise = [(tokens, draw.random() < 0.5) for tokens, _ in tiny.sentences(120)]
    tagger = mltagger.train(
        noise, encoder_layers=2, output_dir="run", **settings | {"head_epochs": 30}
    )
    results = tagger.run_results
    assert results["dev_sent_count"] == results["dev_baseline_sent_count"] == 120
    assert "do not trust" in Path("run/report.html").read_text("utf-8")
    assert tagger.model.groups == [[1], [2]]
    assert not list(workspace.rglob("*.sqlite"))


def test_interrupted_encoding_keeps_what_it_finished(settings, monkeypatch, caplog):
    call, calls = Encoder.__call__, []

    def once(self, sentences):
        if calls:
            raise KeyboardInterrupt
        calls.append(sum(map(len, sentences)))
        return call(self, sentences)

    caplog.set_level("INFO", "mltagger")
    monkeypatch.setattr(features, "_SAVE_EVERY_TOKENS", 200)
    monkeypatch.setattr(Encoder, "__call__", once)
    for resume in (False, True):
        with pytest.raises(KeyboardInterrupt):
            mltagger.train(TRAIN[:100], resume=resume, **settings)
    counts = [m.split()[1] for m in caplog.messages if m.startswith("Encoding")]
    first, second = (int(count.replace(",", "")) for count in counts)
    assert first - second == calls[0]


def test_a_moved_model_takes_a_copy_of_its_encoder_and_no_other(trained, settings, workspace):
    tagger, run, _ = trained
    shutil.copytree(settings["encoder"], "copy")
    moved = mltagger.load(shutil.copytree(run / "model", "moved"), encoder="copy")
    assert moved.tag("It may be") == tagger.tag("It may be")
    with pytest.raises(mltagger.UserError, match="was trained on the encoder"):
        mltagger.load(run, encoder=tiny_encoder.write(workspace / "other", seed=1))


def test_length_does_not_decide_and_one_word_past_the_window_is_found(trained):
    odd = ["cell", "\x01", "[SEP]", "binds"] * 60
    once, repeated, hidden = trained[0].tag([PLAIN, PLAIN * 40, [*odd, "may", *odd]])
    assert (once.label, repeated.label, hidden.label) == ("O", "O", "C")
    assert (flagged(repeated), flagged(hidden)) == ([], [("may", "C")])


def test_other_sentences_and_repeats_leave_the_score_of_a_text_alone(trained):
    text, others = "It may bind . ", PLAIN + "A gene is in the cell . "
    alone, *longer = trained[0].tag([text, text * 7, others + text + others])
    assert [result.score for result in longer] == pytest.approx(2 * [alone.score], abs=1e-6)


def test_a_score_spreads_within_its_sentence_only():
    scores = tf.constant([[0.0], [1], [0], [1], [0], [0], [1]])
    found = spread(scores, Segments([4, 2, 1]), forward=0.3, back=0.1).numpy()
    assert found[:, 0] == pytest.approx([0.1, 1, 1 - 0.7 * 0.9, 1, 0, 0, 1])


def test_categories_need_no_flag_and_a_text_with_none_shows_no_word(cli, settings):
    words = ("good", "praise"), ("bad", "fault"), ("may", "request"), ("cell", "other")
    rows = ["text\tlabel", *map("\t".join, tiny.moods(200, words=words))]
    Path("tickets.tsv").write_text("\n".join(rows), encoding="utf-8")
    outcome = cli("train", "--path_train=tickets.tsv", *(f"--{k}={v}" for k, v in settings.items()))
    assert "each text has one of 4 labels" in outcome.err
    texts = [f"{PLAIN}{word} {PLAIN * times}" for word, _ in words for times in (0, 30)]
    tagged = cli("tag", "runs/tickets", stdin="\n".join(texts)).out.splitlines()
    for result, (word, label) in zip(map(json.loads, tagged), np.repeat(words, 2, 0), strict=True):
        assert (result["label"], sum(result["label_scores"].values())) == (label, pytest.approx(1))
        assert {span["label"] for span in result["spans"]} == {label} - {"other"}
        assert label == "other" or any(word in span["text"] for span in result["spans"])


def test_many_labels_are_learned_in_as_many_steps_as_a_few(settings):
    words = enumerate([*ascii_lowercase, "may", "good", "bad", "perhaps"])
    pairs = [(f"{word} {'_ ' * n}", f"class_{label}") for label, word in words for n in range(4)]
    tagger = mltagger.train(2 * pairs, encoder=settings["encoder"], head_epochs=4, encoder_layers=3)
    assert tagger.run_results["dev_sent_accuracy"] > 0.7  # Half, at the rate for few labels.


@pytest.mark.parametrize("kind", ["one", "any"])
def test_layers_that_only_add_noise_get_little_say_in_a_texts_label(kind):
    rng, labels = np.random.default_rng(0), Labels(kind, tuple("abcde"))
    targets = np.eye(5)[rng.integers(5, size=400)]
    logits = rng.normal(size=(400, 3, 5))
    logits[:, 2] += 3 * targets
    assert calibration.group_shares(logits, targets, labels) == pytest.approx([0, 0, 1], abs=0.12)


def test_neutral_sentences_have_no_vote_where_no_label_means_none(settings):
    words = ("good", "praise"), ("bad", "fault"), ("may", "request")
    tagger = mltagger.train(tiny.moods(400, words=words), **settings)
    padding = 5 * "The shop opens at nine. We walked by the river. Her uncle wrote a few words. "
    texts = [f"The cell binds a {word} protein. " for word, _ in words]
    for alone, padded in zip(*map(tagger.tag, [texts, [x + padding for x in texts]]), strict=True):
        assert flagged(padded) == flagged(alone)
        assert padded.label_scores == pytest.approx(alone.label_scores, abs=0.02)


def test_opposites_both_have_words_unless_one_is_named(settings):
    reviews = tiny.moods(120, words=(("good", "pos"), ("bad", "neg")))
    texts = ["a good cell", "a bad cell"]
    both = mltagger.train(reviews, **settings).tag(texts)
    assert list(map(flagged, both)) == [[("good", "pos")], [("bad", "neg")]]
    one = mltagger.train(reviews, positive_label="pos", **settings).tag(texts)
    assert list(map(flagged, one)) == [[("good", "pos")], []]


def test_long_texts_of_two_opposites_get_phrases_and_no_lone_word_decides(settings):
    rng, filler = random.Random(0), PLAIN.split()

    def review(word, other):
        sentences = [rng.choices(filler[:-1], k=9) for _ in range(12)]
        phrases = rng.sample([3 * [word]] * 4 + [[other]] + [[]] * 7, 12)
        return [x for a, b in zip(sentences, phrases, strict=True) for x in (*a, *b, "a", ".")]

    sides = {"pos": ("good", "bad"), "neg": ("bad", "good")}
    tagger = mltagger.train([(review(*sides[x]), x) for x in [*sides] * 20], **settings)
    (result,) = tagger.tag([[*review("good", "bad"), "a", "good", "cell", "."]])
    assert result.label == "pos"
    assert result.scores[result.tokens.index("good") + 1] > 0.5 > result.scores[-3]


def test_a_text_may_have_several_labels(settings):
    words = ("good", ["joy"]), ("bad", ["anger"]), ("bad a good", ["anger", "joy"]), ("cell", [])
    tagger = mltagger.train(tiny.moods(200, words=words), **settings)
    both, neither = tagger.tag(["The good cell binds a bad protein", PLAIN])
    assert flagged(both) == [("good", "joy"), ("bad", "anger")]
    assert (sorted(both.text_labels), neither.text_labels) == (["anger", "joy"], [])


@pytest.mark.parametrize("method", ["pretrained", "attention"])
def test_corrections_teach_a_word_that_text_labels_do_not(settings, method):
    # `good` is as common in either class, so only its marks can make it a cue.
    train = [(f"good {' '.join(tokens)}", min(labels)) for tokens, labels in TRAIN]
    marked = [
        {"text": f"{text} may bad", "text_labels": ["C"], "partial": True}
        | {"spans": [[len(text) + 5, len(text) + 8, "C"], [0, 4, "O"]]}
        for text, _ in train[:40:2]
    ]
    network = tiny.WORDS_ONLY | {"learningrate": 0.03, "epochs": 8}
    own = settings if method == "pretrained" else network
    tagger = mltagger.train(train, corrections=marked, method=method, **own)
    (result,) = tagger.tag("good cell binds bad")
    assert (result.labels[0], result.labels[-1], tagger.zero_shot) == ("O", "C", False)
    assert tagger.run_results["dev_sent_count"] <= len(train)


def test_corrections_teach_that_a_span_runs_on_after_one_word_and_not_another(settings):
    corrections = [
        (tokens, ["C" if x == "may" else y for x, y in zip(["", *tokens], labels, strict=False)])
        for tokens, labels in TRAIN[1:120:2]
    ]
    tagger = mltagger.train(TRAIN, corrections=corrections, **settings)
    results = tagger.tag(["The tissue may bind a cell", "The tissue Perhaps binds a cell"])
    assert list(map(flagged, results)) == [[("may bind", "C")], [("Perhaps", "C")]]


def test_corrections_that_follow_no_pattern_hold_and_leave_other_texts_alone(settings):
    draw = random.Random(0)
    words = [["".join(draw.sample(ascii_lowercase, 3)) for _ in range(4)] for _ in range(12)]
    marks = [draw.sample(["C", "O", "O", "O"], 4) for _ in words]
    address = ["a", "ann@example.org", "may"], ["O", "C", "C"]
    corrections = [*zip(words, marks, strict=True), address]
    mltagger.train(TRAIN, corrections=corrections, output_dir="run", **settings)
    tagger = mltagger.load("run")
    # Nothing is kept of an address.
    assert [r.labels for r in tagger.tag([*words, address[0]])] == [*marks, ["O", "O", "C"]]
    assert tagger.evaluate(DEV)["tok_0_f"] > 0.9
    served = tf.saved_model.load(tagger.export("served")).signatures["tokens"]
    labels = served(tokens=tf.constant(list(map("\t".join, words))))["labels"]
    assert labels.numpy().astype(str).tolist() == marks


def test_correcting_every_labelled_text_is_not_taken_for_a_bad_model(settings, caplog):
    mltagger.train(TRAIN, corrections=[pair for pair in TRAIN if "C" in pair[1]], **settings)
    assert "the scores say little" in caplog.text
    assert "does not beat" not in caplog.text


def test_a_weak_model_does_not_flag_most_words():
    chances = np.random.default_rng(0).uniform(0.1, 0.2, (2000, 1))
    (threshold,) = calibration.word_thresholds(chances, np.full(100, 20), np.ones((100, 1)))
    assert (chances >= threshold).mean() == pytest.approx(0.2, abs=0.01)


def test_one_text_marked_from_end_to_end_does_not_set_the_threshold():
    short, long = [(0.9, 1), (0.3, 0), *[(0.1, 0)] * 6], [(0.2, 1)] * 50
    chances, marks = np.array(40 * short + long).T[..., None]
    lengths = np.array(40 * [len(short)] + [len(long)])
    assert calibration.with_marks(np.array([0.5]), chances, lengths, marks)[0] == [0.9]


def test_a_student_agrees_with_its_teacher_and_needs_no_encoder(trained):
    texts = [tokens for tokens, _ in tiny.sentences(300, seed=2)]
    student = mltagger.distil(trained[0], texts, epochs=8, output_dir="small")
    assert student.run_results["dev_tok_0_f"] > 0.9
    assert mltagger.load("small").evaluate(DEV)["tok_0_f"] > 0.9
    assert "encoder" not in Path("small/model/model.json").read_text("utf-8")


def test_a_student_keeps_the_dimensions_that_its_label_needs(trained, monkeypatch):
    monkeypatch.setattr(network, "_DIMENSIONS", 2)
    student = mltagger.distil(trained[0], [t for t, _ in tiny.sentences(300, seed=2)], epochs=30)
    assert student.evaluate(DEV)["tok_0_f"] > 0.9


def test_a_student_that_falls_short_says_so(trained, caplog):
    mltagger.distil(trained[0], [tokens for tokens, _ in DEV[::2]], epochs=1)
    assert "not good enough to stand in for its teacher" in caplog.text
