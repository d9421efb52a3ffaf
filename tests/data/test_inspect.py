import json
import subprocess
import sys
from pathlib import Path

import pytest

TABLE = "id;review;label\n1;Good fun;pos\n2;good  FUN;neg\n3;;pos\n4;Dull;\n5;So very dull;NEG\n"


@pytest.fixture
def inspect(cli):
    def run(content, *flags, name="data.txt"):
        Path(name).write_text(content, encoding="utf-8")
        outcome = cli("inspect", name, "--json", *flags)
        return json.loads(outcome.out.splitlines()[-1]), outcome.err

    return run


def test_a_table_is_described_with_its_oddities(inspect):
    facts, warnings = inspect(TABLE)
    assert facts["layout"] == "semicolons, header on line 1, text in 'review', labels in 'label'"
    assert (facts["records"], facts["tokens"], facts["length_max"]) == (5, 8, 3)
    assert facts["labels"] == {"pos": 1, "neg": 1, "NEG": 1}
    assert facts["classes"] == {"pos": 1, "neg": 2}
    assert [line.split(": ", 2)[2] for line in warnings.splitlines()] == [
        "1 record(s) have no text.",
        "1 record(s) repeat an earlier text.",
        "1 record(s) have no label.",
        "Some labels differ only in spelling: 'NEG', 'neg'.",
        "2 record(s) have a copy with other labels.",
    ]


def test_ambiguous_types_and_tokens_are_counted(cli):
    outcome = cli("inspect", "-", stdin="that\tDT\nplay\tNN\n\nthat\tIN\nwe\tPRP\nthat\tIN\n")
    assert "type_ambiguity: unambiguous 2 66.7% ambiguous 1 33.3%" in " ".join(outcome.out.split())
    assert "token_ambiguity: ambiguous 3 60.0% unambiguous 2 40.0%" in " ".join(outcome.out.split())
    assert not outcome.err


def test_spans_are_counted_by_type(inspect):
    facts, _ = inspect("Ann B-PER\nLee I-PER\nBo B-PER\n\nin O\nOslo I-LOC\n\nNo O\n")
    assert facts["spans"] == {"PER": 2, "LOC": 1}


def test_a_later_file_is_compared_with_an_earlier(inspect):
    Path("test.csv").write_text("text,label\nSo very dull,0\nSo new,1\n")
    facts, warnings = inspect(TABLE, "test.csv")
    assert (facts["records_also_in data.txt"], facts["tokens_not_in data.txt"]) == (1, 1)
    assert "test.csv: 1 record(s) are also in data.txt" in warnings


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ("", "holds no text"),
        ("Just a line of text.\nAnd one more.\n", "read as plain text"),
        ("text,a,b\nSo good,5,x\nSo bad,3,y\n", "cannot tell which column holds the label"),
        ("text,label\nSo good,1\nSo fine,1\n", "Every record is positive"),
        ("text,label\nrare,1\n" + "".join(f"n {n},0\n" for n in range(99)), "1.0% of the records"),
        ("text,label\nAt the cafÃ©,1\nNo,0\n", "garbled"),
        (f"text,label\n{'x' * 300},1\nNo,0\n", "over 200 characters"),
        ("it\tC\nmay\tC\n\nit\tO\nis\tO\n", "only repeat their sentence's label"),
    ],
    ids=range(8),
)
def test_what_would_spoil_training_gets_a_warning(inspect, content, warning):
    assert warning in inspect(content)[1]


def test_the_label_settings_apply(inspect):
    facts, warnings = inspect("text,label\nBuy now,spam\nHi there,ham\n", "--default_label=ham")
    assert (facts["positive_labels"], warnings) == ("'spam'", "")


def test_it_needs_no_tensorflow():
    Path("data.csv").write_text(TABLE)
    command = [sys.executable, "-X", "importtime", "-m", "mltagger", "inspect", "data.csv"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "mltagger.workflows.inspect" in imports and "tensorflow" not in imports
