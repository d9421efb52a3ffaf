"""The HTML views, in a real browser."""

import json
from pathlib import Path

import pytest
import tiny

import mltagger

HOSTILE = [
    "<script>alert(1)</script>",
    "</noscript><img src=x onerror=alert(1)>",
    '"&amp;',
    "{{7}}",
]


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def styles(page, selector, name="backgroundColor"):
    return page.eval_on_selector_all(selector, f"all => all.map(e => getComputedStyle(e).{name})")


def test_words_are_shaded_and_the_slider_moves_the_flags(view):
    page = view("hedges", "It\tO\nmay\tC\nbe\tO\nabout\tC\n\nIt\tO\nseems\tO\n")
    words = "#records article:first-child p span"
    shades = styles(page, words)
    assert shades[0] == shades[2] != shades[3] != shades[1]
    assert page.locator(words).nth(1).get_attribute("title") == "0.950"
    assert texts(page, "#records .gold") == ["may", "about"]
    assert "✗ gold O" in texts(page, "#records .wrong")
    assert texts(page, "#records .flag") == ["may", "seems"]
    page.fill("#threshold", "0.3")
    assert texts(page, "#records .flag") == ["may", "about", "seems"]
    assert not texts(page, "#records article:first-child .wrong")
    page.select_option("#sort", "wrong")
    assert texts(page, "#records .flag") == ["seems", "may", "about"]
    page.click("#reset")
    assert sorted(texts(page, "#records .flag")) == ["may", "seems"]


def test_ten_thousand_records_are_sorted_searched_and_paged(view):
    lines = [f"Line {number} holds no hedge." for number in range(1, 10_001)]
    lines[9000], lines[50] = "It may & must.", "It seems so."
    page = view("hedges", "\n".join(lines))
    assert page.text_content("#position") == "1–100 of 10,000"
    assert not page.is_visible("#gold-key")
    page.click("#next")
    assert texts(page, "#records p")[0] == lines[100]
    page.fill("#go", "4000")
    page.press("#go", "Enter")
    assert "4000" in texts(page, "#records .number")
    page.select_option("#sort", "high")
    assert texts(page, "#records .number")[:3] == ["9001", "51", "1"]
    page.fill("#search", "MAY & must")
    assert texts(page, "#records p") == [lines[9000]]
    page.fill("#search", "span")
    assert page.text_content("#position") == "No records"


def test_models_stand_side_by_side(view):
    page = view("hedges", "Ann may nap", "--also=names", "--also=parts")
    assert texts(page, "#records .model") == ["hedges (attention)", "names (crf)", "parts (crf)"]
    boxes = [section.bounding_box() for section in page.locator("#records section").all()]
    assert len({box["y"] for box in boxes}) == 1
    assert boxes[0]["x"] < boxes[1]["x"] < boxes[2]["x"]


def test_each_span_type_and_label_has_its_colour(view):
    page = view("names", "Ann B-PER\nLee I-PER\nin O\nOslo B-ORG\n\nAnn B-PER\n")
    assert texts(page, "#records .text mark") == ["Ann LeePER", "OsloLOC", "AnnPER"]
    assert texts(page, "#records .key mark") == ["Ann LeePER", "OsloORG"]
    person, place, again = styles(page, "#records .text mark")
    assert person == again != place
    page = view("moods", "It was vile but fun")
    names = page.eval_on_selector_all("#records .flag", "all => all.map(e => e.dataset.name)")
    assert names == ["anger", "joy"]


def test_tags_stand_under_their_words_with_the_gold_of_mistakes(view):
    page = view("parts", "Cats\tNOUN\nnap\tNOUN\n")
    assert texts(page, "#records .text small") == ["NOUN", "<V>", "✗ NOUN"]


@pytest.mark.parametrize("model", ["hedges", "moods", "names", "parts"])
def test_text_stays_text(view, model):
    record = {"tokens": [*HOSTILE, "\0\ud83d"], "tags": [*HOSTILE, "NOUN"]}
    page = view(model, json.dumps(record), name="a&amp;b.jsonl")
    assert all(token in texts(page, "#records p")[0] for token in [*HOSTILE, "\\x00?"])
    assert page.text_content("h1") == "a&amp;b.jsonl"


def test_the_page_reads_without_scripts_and_owns_up_to_broken_input(tag, show):
    html = tag("hedges", '{"text": "It may"}\n{oops', "--output_format=html").out
    for scripts in (True, False):
        page = show(html, java_script_enabled=scripts)
        assert page.inner_text("article p") == "It may"
        assert "line 2 is not a JSON object" in page.inner_text(".fault")


def test_a_report_opens_with_its_verdict_and_shows_the_likeliest_wrong_labels(show):
    label = HOSTILE[0]
    train = [(["it", HOSTILE[1]], ["O", label]), (["it", "is"], ["O", "O"])]
    dev = [*train, ([HOSTILE[1]], ["O"])]
    mltagger.train(train, dev=dev, method="relative_frequency", threshold=0.8, output_dir="run")
    page = show(Path("run/report.html").read_text(encoding="utf-8"))
    assert "too few to learn from" in page.inner_text("main > :first-child")
    assert texts(page, "#label-scores td")[:4] == ["50.0", "100.0", "66.7", "1"]
    assert texts(page, "#worst .number") == ["3"]
    assert page.locator("#records article").count() == 3


def test_a_report_draws_a_point_for_each_epoch(show):
    mltagger.train(tiny.as_spans(tiny.sentences(20)), method="crf", epochs=3, output_dir="run")
    page = show(Path("run/report.html").read_text(encoding="utf-8"))
    first, second, third = (point.bounding_box() for point in page.locator(".train circle").all())
    assert first["x"] < second["x"] < third["x"]
    assert first["y"] < third["y"]


def test_results_draw_themselves_in_a_notebook(show, word_list):
    results = mltagger.load("hedges").tag([["may", HOSTILE[0]]] * 150)
    page = show('<meta charset="utf-8">' + results._repr_html_(), java_script_enabled=False)
    assert texts(page, "article p") == [f"may {HOSTILE[0]}"] * 100
    assert "and 50 more" in page.inner_text("body")
    assert texts(show(results[0]._repr_html_()), ".flag") == ["may"]


def test_the_summary_counts_labels_and_filters_by_them_and_their_phrases(view):
    page = view("mood", "So vile\nSuch fun\nJust vile today\nNothing much here\n")
    assert texts(page, "#counts .count") == ["2", "1", "1"]
    page.click("[data-filter=label][data-name=joy]")
    assert texts(page, "#records .number") == ["2"]
    page.click("#unfilter")
    page.click("[data-filter=phrase]:has-text('vile')")
    assert texts(page, "#records .number") == ["1", "3"]


def test_layout_is_kept_and_a_phrase_is_found_across_it(view):
    text = "Dear all,\n\n  it  may\nrain \u202bשלום\u202c"
    page = view("hedges", [{"text": "Dry"}, {"text": text}])
    assert page.locator("#records .text").nth(1).inner_text() == text
    page.fill("#search", "it may rain")
    assert texts(page, "#records .number") == ["2"]


def test_a_score_shows_on_a_tap_and_another_tasks_labels_are_not_gold(view):
    page = view("hedges", [{"text": "It may", "label": "sport"}], has_touch=True)
    page.tap("#records .flag span")
    assert "0.95" in page.inner_text("#tip")
    assert not texts(page, "#records .gold, #records .wrong, #records .right")
