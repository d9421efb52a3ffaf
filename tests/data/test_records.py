"""JSON Lines, plain text, Python values, and what all formats share."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mltagger
from mltagger import UserError


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("name", ["data.jsonl", "data.json", "data.txt"])
def test_json_lines_keep_their_other_fields(read, name):
    first = {"id": 7, "Text": "It may.", "Label": True, "meta": {"a": [1]}}
    sentences = read(name, "\ufeff" + jsonl(first) + "\n" + jsonl({"text": "No", "label": 0.0}))
    assert [(s.tokens, s.labels[0]) for s in sentences] == [
        (["It", "may", "."], "True"),
        (["No"], "0.0"),
    ]
    assert sentences[0].text.fields == first


@pytest.mark.parametrize(
    "record",
    [
        {"id": 1, "tokens": ["New York", "!"], "ner_tags": ["B-LOC", "O"]},
        {"text": "New York!", "tokens": ["New York", "!"], "labels": ["B-LOC", "O"]},
    ],
)
def test_a_list_of_labels_goes_with_the_list_of_tokens(read, record):
    (sentence,) = read("data.jsonl", jsonl(record))
    assert (sentence.tokens, sentence.tags) == (["New York", "!"], ["B-LOC", "O"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "cut', "is not a JSON object"),
        ('[{"text": "a", "label": 1}]', "For an array, name --input_format=json"),
        ("[" * 100_000, "is not a JSON object"),
        ('{"text": {"a": 1}, "label": 1}', "must be text or a list of tokens"),
        ('{"text": ["a", 2], "label": 1}', "each token must be text"),
        ('{"text": ["a", "b"], "label": ["O"]}', "has 2 tokens but 1 labels"),
    ],
    ids=range(6),
)
def test_a_bad_json_record_is_named(read, line, message):
    with pytest.raises(UserError, match=f"data.jsonl, line 2.*{message}"):
        read("data.jsonl", jsonl({"text": "Fine", "label": 1}) + line)


@pytest.mark.parametrize(
    "lines",
    [
        ["One line"],
        ["Hello world.", "Good day."],
        ["I like it .", "We hate it ."],
        ["It may rain", "", "It is dry", "  "],
        ["This may help.", "It binds DNA.", "", "We saw it.", ""],
        ["#tag one", "# two words", "and a third line"],
        ["Text, as they say, is cheap.", "Yes, it is."],
        ['"Never closed, she said', "and more", "a\u2028b\x0cc d e f"],
        ["\tAn indented one here", "\tAnd another"],
    ],
)
def test_plain_text_gives_a_record_for_each_line(read, lines):
    sentences = read("new.txt", "\r\n".join(lines) + "\r\n", labelled=False)
    assert [sentence.text.raw for sentence in sentences] == lines


def test_where_two_readings_fit_the_flag_decides(read):
    content = "good\nbad\nugly\n"
    with pytest.raises(UserError, match="--input_format=columns or --input_format=text"):
        read("new.txt", content, labelled=False)
    assert len(read("new.txt", content, labelled=False, input_format="text")) == 3
    assert len(read("new.txt", content, labelled=False, input_format="columns")) == 1


@pytest.mark.parametrize(
    ("encoding", "line"), [("cp1252", 2), ("utf-16", 1), ("utf-16-le", 1), ("mac-roman", 2)]
)
def test_another_encoding_must_be_named(read, encoding, line):
    content = "text,label\nAt the café,1\n".encode(encoding)
    with pytest.raises(UserError, match=f"data.csv, line {line} .*not utf-8.*--encoding"):
        read("data.csv", content)
    assert read("data.csv", content, encoding=encoding)[0].text.raw == "At the café"


@pytest.mark.parametrize("encoding", ["klingon", "base64"])
def test_an_unknown_encoding_is_refused(read, encoding):
    with pytest.raises(UserError, match="no known encoding"):
        read("data.csv", "text,label\n", encoding=encoding)


@pytest.mark.parametrize(
    ("name", "cure"),
    [
        ("a.XLSX", "is no workbook"),
        ("a.parquet", "no whole Parquet"),
        ("a.csv.gz", "Unpack"),
        ("a.pdf", "plain text"),
    ],
)
def test_files_that_are_not_text_get_a_cure(train, name, cure):
    outcome = train(name, b"PK\x03\x04\x00")
    assert outcome.status == 1
    assert cure in outcome.err


@pytest.mark.parametrize("content", ["", "\n\n", "text,label\n"])
@pytest.mark.parametrize("name", ["data.csv", "data.tsv"])
def test_a_file_without_records_is_an_error(train, name, content):
    assert "no record with both a text and a label" in train(name, content).err


@pytest.mark.parametrize(
    "text", ["a " * 100_001, "x" * 2_000_001, "x" * 17_000_000], ids=["tokens", "long", "endless"]
)
def test_a_record_past_a_limit_is_refused_not_cut(read, text):
    with pytest.raises(UserError, match="line 2 is longer than a record may be"):
        read("new.txt", f"A short one first.\n{text}\n", labelled=False)


def test_a_record_at_the_limit_is_read(read):
    assert len(read("new.txt", "a " * 100_000, labelled=False)[0].tokens) == 100_000


@given(content=st.binary(max_size=60) | st.text('ab1 \t\n\r,;"#={}:').map(str.encode))
@pytest.mark.parametrize(
    "name", ["a.txt", "a.csv", "a.jsonl", "a.json", "a.conllu", "a.xlsx", "a.parquet"]
)
@pytest.mark.parametrize("labelled", [True, False])
def test_any_bytes_give_sentences_or_a_message_naming_the_file(read, name, labelled, content):
    try:
        sentences = read(name, content, labelled)
    except UserError as error:
        assert name in str(error)
    else:
        assert all(token for sentence in sentences for token in sentence.tokens)


PAIRS = [("It may rain", 1), ("It rains", 0), ("We may go", 1), ("We go", 0)]


@pytest.mark.parametrize(
    "data",
    [
        PAIRS,
        [(text.split(), bool(label)) for text, label in PAIRS],
        [(np.array(text.split()), np.float32(label)) for text, label in PAIRS],
        [{"review": text, "label": label} for text, label in PAIRS],
        [*PAIRS, (None, 0), ("may may", float("nan"))],
        pd.DataFrame(PAIRS, columns=["text", "label"]),
        np.array(PAIRS),
        pd.Series(PAIRS),
    ],
)
def test_data_in_memory_trains_alike(data):
    tagger = mltagger.train(data, method="relative_frequency", dev_fraction=0)
    results = tagger.tag(iter(["may It", ["may", "It"], {"text": "may It"}, "", None]))
    assert [result.scores for result in results] == [[1, 0.5]] * 3 + [[], []]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (["Only a text"], "Record 1 must be a pair"),
        ({"text": ["a", "b"], "label": [0, 1]}, "list of records, not a dict"),
    ],
)
def test_other_python_values_are_refused(data, message):
    with pytest.raises(UserError, match=message):
        mltagger.train(data, method="relative_frequency")
    assert not Path("runs").exists()


def test_a_hugging_face_dataset_gives_the_names_of_its_labels(read):
    import datasets

    features = {"text": datasets.Value("string"), "label": datasets.ClassLabel(names=["no", "yes"])}
    rows = [{"text": text, "label": label} for text, label in PAIRS]
    data = datasets.Dataset.from_list(rows, datasets.Features(features))
    assert mltagger.train(data, method="relative_frequency").labels.names == ("yes",)
    data.to_parquet("saved.parquet")
    records = read("data.parquet", Path("saved.parquet").read_bytes())
    assert [record.labels for record in records] == [("yes",), ("no",)] * 2


def test_a_pair_is_never_tagged_as_two_tokens():
    tagger = mltagger.train(PAIRS, method="relative_frequency", dev_fraction=0)
    for pairs in ([("We may", 1)], [("We may", "yes")], [(["We", "may"], ["O", "C"])]):
        assert tagger.tag(pairs)[0].tokens == ["We", "may"]
    assert tagger.tag([["We", "may"]])[0].tokens == ["We", "may"]
    with pytest.raises(UserError, match="a text with its label, or two tokens"):
        tagger.tag([("may", "yes")])


def test_a_record_that_lacks_the_text_is_named(read):
    with pytest.raises(UserError, match="line 2 has no field 'text'"):
        read("data.jsonl", jsonl({"text": "So", "label": 1}, {"txet": "No", "label": 0}))


def test_a_record_may_label_its_text_and_some_of_its_tokens(read):
    (record,) = read("a.jsonl", jsonl({"tokens": ["It", "may"], "label": 1, "labels": [None, "C"]}))
    assert (record.labels, record.tags) == (("1",), [None, "C"])
