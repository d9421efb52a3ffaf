import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mltagger.core.spans import Span, are_span_tags, spans_of


def columns(*sentences, separator=" "):
    """Each sentence is a pair: its gold tags and its predicted tags."""
    blocks = (zip(gold.split(), given.split(), strict=True) for gold, given in sentences)
    return "\n".join("".join(separator.join(["w", *row]) + "\n" for row in b) for b in blocks)


@pytest.fixture
def score(cli):
    def run(text, *flags):
        Path("tags.txt").write_bytes(text.encode())
        outcome = cli("score", "tags.txt", "--json", *flags)
        return json.loads(outcome.out) if outcome.status == 0 else outcome.err

    return run


SAMPLE = [("B-NP I-NP O B-VP", "I-NP I-NP O B-NP"), ("B-NP B-NP", "I-NP I-NP"), ("B-VP", "B-VP")]


def test_spans_are_counted_as_conlleval_counts_them(score):
    results = score(columns(*SAMPLE))
    assert results["tok_accuracy"] == pytest.approx(3 / 7)
    assert (results["span_p"], results["span_r"]) == (2 / 4, 2 / 5)
    assert results["span_f"] == pytest.approx(4 / 9)
    assert (results["span_NP_p"], results["span_VP_p"], results["span_VP_r"]) == (1 / 3, 1, 0.5)
    assert (results["span_repairs"], results["span_gold_repairs"]) == (2, 0)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(" ", "\t"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "token gold predicted\n" + text,
        lambda text: "# source = a test\n-DOCSTART- O O\n\n\n" + text + "\n\n",
    ],
)
def test_how_the_file_was_saved_changes_nothing(score, saved):
    assert score(saved(columns(*SAMPLE))) == score(columns(*SAMPLE))


def test_parts_of_speech_are_not_scored_as_spans(score):
    results = score(columns(("NN NN IN E S I", "NN NNS IN E S I")))
    assert results == {"tok_count": 6, "tok_accuracy": 5 / 6}


def test_a_stray_tag_is_outside_every_span(score):
    results = score(columns(("B-Ört I-Ört O B-X", "B-Ört I-Ört <pad> <pad>")))
    assert (results["span_Ört_f"], results["span_p"], results["span_r"]) == (1, 1, 0.5)


def test_predicting_nothing_scores_zero(score):
    assert score(columns(("B-X I-X", "O O")))["span_f"] == 0


def test_gold_tags_may_lie_in_another_file(score):
    Path("gold.txt").write_text("a B-X\nb O\n\nc B-X\n")
    assert score("a B-X\nb O\n\nc O\n", "--gold=gold.txt")["span_r"] == 0.5
    assert "Sentence 1 has 1 tokens" in score("a B-X\n\nb O\nc O\n", "--gold=gold.txt")
    assert "has 1 sentences" in score("a B-X\nb O\n", "--gold=gold.txt")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no tags"),
        ("a,O,O\n", "one column"),
        ("the DT B-NP\ncat NN I-NP\n\n" * 10, "cannot score"),
        ("".join(f"word{n} NN\n. .\nterm{n} NN\n\n" for n in range(60)), "cannot score"),
        ("a O O\nb O\nc O O\n", "line 2"),
    ],
)
def test_a_file_without_both_columns_is_refused(score, text, cause):
    assert cause in score(text)


def test_score_does_not_import_numpy():
    code = "import sys, mltagger.cli.score; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("scheme", ["BIO", "IOB1", "IOBES", "BILOU"])
@given(st.lists(st.tuples(st.sampled_from(["", "X", "creative-work"]), st.integers(1, 3))))
def test_every_scheme_reads_back_the_spans_written(scheme, stretches):
    tags, spans = [], []
    for kind, length in stretches:
        prefixes = ["B", *"I" * (length - 1)]
        if scheme == "IOB1" and not (tags and tags[-1][2:] == kind):
            prefixes[0] = "I"
        if scheme in ("IOBES", "BILOU"):
            prefixes[-1] = ("ES" if scheme == "IOBES" else "LU")[length == 1]
        spans += [Span(len(tags), len(tags) + length, kind)] if kind else []
        tags += [f"{prefix}-{kind}" if kind else "O" for prefix in prefixes]
    assert spans_of(tags) == spans
    assert are_span_tags(tags) == bool(spans)
