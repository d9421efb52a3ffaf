import json
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mltagger

TEXT = "👩🏽‍🚒 so vile 😀\r\nand fun"
TEXTS = st.lists(st.sampled_from(["vile", "fun", "😀", "👩🏽‍🚒", "é", "𝒜", "\r\n", "ok", " "]))


def doccano(tag, model, content):
    out = tag(model, content, "--output_format=doccano").out
    assert out.isascii()
    return [json.loads(line) for line in out.splitlines()]


def label_studio(tag, model, content, *flags):
    return json.loads(tag(model, content, "--output_format=labelstudio", *flags).out)


def test_doccano_gets_spans_in_utf16_and_no_empty_text(tag):
    assert doccano(tag, "moods", [{"text": TEXT, "id": 7}, {"text": "", "id": 8}]) == [
        {
            "text": TEXT,
            "label": [[11, 15, "anger"], [24, 27, "joy"]],
            "predicted": {
                "text_labels": ["anger", "joy"],
                "label_scores": {"anger": 0.9, "joy": 0.8},
            },
            "input": {"id": 7},
        }
    ]


@given(TEXTS)
def test_each_tools_own_way_of_counting_finds_the_flagged_words(tag, pieces):
    content = [{"text": (text := " , ".join([*pieces, "ok"]))}]
    flagged = [piece for piece in pieces if piece in ("vile", "fun")]
    units = text.encode("utf-16-le")
    spans = doccano(tag, "moods", content)[0]["label"]
    assert [units[2 * start : 2 * end].decode("utf-16-le") for start, end, _ in spans] == flagged
    regions = label_studio(tag, "moods", content)[0]["predictions"][0]["result"]
    values = [region["value"] for region in regions if region["type"] == "labels"]
    assert [text[value["start"] : value["end"]] for value in values] == flagged


@pytest.mark.parametrize(
    ("model", "spans"),
    [
        ("names", [[0, 7, "PER"]]),
        ("parts", [[0, 3, "NOUN"], [4, 7, "NOUN"], [8, 11, "<V>"]]),
    ],
)
def test_tokens_are_joined_by_spaces(tag, model, spans):
    (example,) = doccano(tag, model, [{"tokens": ["Ann", "Lee", "nap"]}])
    assert (example["text"], example["label"]) == ("Ann Lee nap", spans)


@pytest.mark.parametrize("model", ["toxic", "moods", "mood", "names", "parts"])
def test_the_printed_interface_has_every_name_and_label_that_predictions_use(tag, model):
    outcome = tag(model, "Ann is vile fun\nnap\n", "--output_format=labelstudio", "--also=hedges")
    view = ElementTree.fromstring(outcome.err[outcome.err.index("<View>") :])
    controls = {part.get("name"): {item.get("value") for item in part} for part in view}
    tasks = json.loads(outcome.out)
    assert [p["model_version"] for p in tasks[0]["predictions"]] == [model, "hedges"]
    for region in (r for task in tasks for p in task["predictions"] for r in p["result"]):
        assert set(region["value"][region["type"]]) <= controls[region["from_name"]]
        assert region["to_name"] in controls


def test_tasks_before_a_bad_record_are_still_a_json_list(tag):
    assert len(label_studio(tag, "toxic", '{"text": "a"}\n' * 300 + "{oops\n")) == 300


def test_what_goes_to_each_tool_is_read_back_with_the_same_words(tag, workspace):
    content = [{"text": TEXT}, {"text": "dull 😀 day"}]
    examples = doccano(tag, "moods", content)
    exported = [{"id": n, **example, "Comments": []} for n, example in enumerate(examples)]
    (workspace / "doccano.jsonl").write_text("\n".join(map(json.dumps, exported)))
    tasks = label_studio(tag, "moods", content)
    accepted = [task | {"annotations": task["predictions"]} for task in tasks]
    (workspace / "studio.json").write_text(json.dumps(accepted))
    for file in ("doccano.jsonl", "studio.json"):
        results = mltagger.load("moods").evaluate(file)
        assert (results["char_f"], results["sent_accuracy"]) == (1, 1)
