"""Workbooks, Parquet, and what annotation tools export."""

import io
import json

import openpyxl
import pandas as pd
import pytest

from mltagger import UserError

TEXT = "😀 Ann Lee left Oslo."
TAGS = ["O", "B-PER", "I-PER", "O", "B-LOC", "O"]
SPANS = [{"start": 2, "end": 9, "label": "PER"}, {"start": 16, "end": 18, "label": "LOC"}]


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def pairs(records):
    return [(record.text.raw, record.labels) for record in records]


def test_a_workbooks_only_filled_sheet_is_a_table(read):
    rows = [["Reviews"], [], ["Text", "Label"], ["So good", 1], [], [2024, 0.0]]
    assert pairs(read("data.xlsx", workbook(A=rows))) == [("So good", ("1",)), ("2024", ("0",))]


def test_of_several_sheets_one_must_be_named(read):
    content = workbook(Old=[["So bad", 0]], New=[["So good", 1]])
    with pytest.raises(UserError, match=r"'Old', 'New'.*--sheet"):
        read("data.xlsx", content)
    for sheet in ("new", 3):
        assert pairs(read("data.xlsx", content, sheet=sheet)) == [("So good", ("1",))]
    with pytest.raises(UserError, match="has no sheet 'Next'"):
        read("data.xlsx", content, sheet="Next")


def test_parquet_keeps_lists_of_labels(read):
    frame = pd.DataFrame({"text": ["Cold, rude", "Fine"], "labels": [["food", "staff"], []]})
    assert pairs(read("data.parquet", frame.to_parquet())) == [
        ("Cold, rude", ("food", "staff")),
        ("Fine", ()),
    ]


def label_studio(*values):
    result = [{"type": "choices" if "choices" in v else "labels", "value": v} for v in values]
    skipped = {"result": [], "was_cancelled": True}
    return {"id": 1, "data": {"text": TEXT}, "annotations": [{"result": result}, skipped]}


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "spans": SPANS},
        {"text": TEXT, "entities": [list(span.values()) for span in SPANS]},
        {"text": TEXT, "label": [[3, 10, "PER"], [16, 20, "LOC"]], "Comments": []},
        {"text": TEXT, "spans": SPANS, "tokens": [{"text": "😀", "id": 0}], "answer": "accept"},
        label_studio(*({**span, "labels": [span["label"]]} for span in SPANS)),
    ],
    ids=["plain", "triples", "doccano", "prodigy", "label studio"],
)
def test_a_word_that_a_span_touches_belongs_to_it(read, record):
    assert read("data.json", json.dumps([record]))[0].tags == TAGS


def test_a_project_that_marks_no_words_says_nothing_of_them(read):
    tasks = [label_studio({"choices": ["news"]}), label_studio() | {"annotations": []}]
    assert [(r.labels, r.tags) for r in read("data.json", json.dumps(tasks))] == [
        (("news",), None),
        (None, None),
    ]


def test_prodigys_answers_say_whether_the_label_applies(read):
    tasks = [{"text": "So", "label": "RUDE", "answer": a} for a in ("accept", "reject", "ignore")]
    records = read("data.jsonl", "\n".join(map(json.dumps, tasks)))
    assert [record.labels for record in records] == [("RUDE",), (), None]


@pytest.mark.parametrize("span", [[2, 99, "A"], [-1, 3, "A"], [5, 2, "A"], {"start": 1}])
def test_a_bad_span_is_named(read, span):
    records = [{"text": TEXT, "spans": SPANS}, {"text": TEXT, "spans": [span]}]
    with pytest.raises(UserError, match=r"line 2: (a|the) span"):
        read("data.jsonl", "\n".join(map(json.dumps, records)))


def test_overlaps_are_counted_and_a_supervised_method_learns_from_spans(train, cli):
    record = {"text": TEXT, "spans": [{"start": 6, "end": 9, "label": "X"}, *SPANS]}
    outcome = train("data.jsonl", (json.dumps(record) + "\n") * 2, "--method=hmm")
    assert "left out 2 overlaps between spans" in outcome.err
    assert (
        json.loads(cli("tag", "runs/data", "-", "--output_format=jsonl", stdin=TEXT).out)["labels"]
        == TAGS
    )
