import json
from pathlib import Path

import pytest

from mltagger.workflows.tag import NamedModel, open_for, write_tagged


def labelled(*labels):
    return [{"text": "It may be vile", "label": label} for label in labels]


def tagged(*tags):
    return [{"tokens": ["word"] * len(line.split()), "tags": line.split()} for line in tags]


def marked(label, *spans):
    return {"text": "It may be vile", "label": label, "spans": list(spans)}


@pytest.fixture
def golds(word_list, monkeypatch):
    """What a page is given: each record's targets and gold tags, or None."""
    monkeypatch.setattr("mltagger.report.page.write", lambda showing: showing.batches)
    monkeypatch.setattr(word_list, "chunk_tokens", 1)

    def run(name, records):
        Path("new.jsonl").write_text("\n".join(map(json.dumps, records)))
        model = word_list(name)
        batches = write_tagged(
            [NamedModel(name, model)], open_for([model], "new.jsonl", {}), "html"
        )
        found = [row.golds[0] for batch in batches for row in batch]
        return [gold and (gold.targets.tolist(), gold.gold_tags) for gold in found]

    return run


@pytest.mark.parametrize(
    ("model", "records"),
    [
        ("hedges", labelled(0, 1)),
        ("toxic", labelled("pos", "neg")),
        ("toxic", labelled(0, 1, 0, 1, 2, 3)),
        ("mood", labelled("none", "none", "none", "late", "rude")),
        ("moods", labelled([], ["joy"], ["late", "rude"])),
        ("hedges", tagged("O O", "O B-PER")),
        ("hedges", tagged("c c c", "c i")),
        ("hedges", [marked(1, [10, 14]), marked(0)]),
        ("toxic", tagged("O O", "O C")),
        ("names", tagged("O O", "O B-Disease")),
        ("names", tagged("O O", "O C")),
        ("parts", tagged("NOUN DET VERB")),
    ],
)
def test_another_tasks_labels_are_no_gold_even_where_some_match(golds, model, records):
    assert golds(model, records) == [None] * len(records)


@pytest.mark.parametrize(
    ("model", "records", "expected"),
    [
        ("toxic", labelled(0, 1, None), [([0], None), ([1], None), None]),
        ("mood", labelled("none", "Joy"), [([1, 0, 0], None), ([0, 0, 1], None)]),
        ("moods", labelled([], ["joy", "anger"]), [([0, 0], None), ([1, 1], None)]),
        ("hedges", tagged("O O", "O C"), [([0], ["O", "O"]), ([1], ["O", "C"])]),
        ("toxic", [marked(1, [10, 14]), marked(0)], [([1], list("0001")), ([0], list("0000"))]),
        ("names", tagged("O O", "B-PER B-LOC B-ORG"),
         [([], ["O", "O"]), ([], ["B-PER", "B-LOC", "B-ORG"])]),
    ],
)  # fmt: skip
def test_the_models_own_labels_are_gold(golds, model, records, expected):
    assert golds(model, records) == expected


def test_entities_beside_the_models_own_labels_mark_no_words(golds):
    records = [marked(label, [0, 2, "PER"]) for label in (0, 1)]
    assert golds("toxic", records) == [([0], None), ([1], None)]
