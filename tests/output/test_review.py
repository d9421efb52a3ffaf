"""Correcting in a real browser, and the pages' accessibility."""

import json
from pathlib import Path

import pytest
import tiny
from axe_playwright_python.sync_playwright import Axe

import mltagger

SCREENS = {
    "desktop, light": {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"},
    "phone, dark": {"viewport": {"width": 375, "height": 700}, "color_scheme": "dark"},
}
RECORDS = [{"text": text} for text in ("😀 So vile and rude", "Such fun", "Nothing here")]


def word(page, text):
    return page.locator("#records .text span", has_text=text)


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as("corrections.jsonl")
    lines = Path("corrections.jsonl").read_text("utf-8").splitlines()
    return {record["text"]: record for record in map(json.loads, lines)}


def marks(record):
    return [(record["text"][s["start"] : s["end"]], s["label"]) for s in record["spans"]]


@pytest.mark.parametrize("screen", SCREENS)
def test_marks_survive_a_reload_and_come_back_as_corrections(view, workspace, screen):
    page = view("mood", RECORDS, format="review", has_touch=True, **SCREENS[screen])
    press = "tap" if screen.startswith("phone") else "click"
    for text in ("rude", "So"):
        getattr(word(page, text), press)()
    page.click("#undo")
    page.click("#accept")
    getattr(word(page, "fun"), press)()
    page.reload()
    records = downloaded(page)
    accepted, begun = records.pop(RECORDS[0]["text"]), records.pop("Such fun")
    assert not records
    assert marks(accepted) == [("vile", "anger"), ("rude", "anger")]
    assert (accepted["text_labels"], "partial" in accepted) == (["anger"], False)
    assert (marks(begun), begun["partial"]) == ([("fun", "O")], True)
    if press == "click":
        tagger = tiny.fit(
            "pretrained", tiny.moods(30), workspace, "run", corrections="corrections.jsonl"
        )
        assert not tagger.zero_shot


def test_the_keyboard_alone_marks_relabels_and_accepts(view):
    page = view("toxic", [{"text": "So rude"}], format="review")
    for key in ("ArrowRight", "Space", "Enter"):
        page.keyboard.press(key)
    (record,) = downloaded(page).values()
    assert (marks(record), record["text_labels"]) == ([("rude", "1")], ["1"])


@pytest.mark.parametrize("screen", SCREENS)
def test_no_page_has_a_serious_fault_or_a_small_control(view, show, screen):
    options = SCREENS[screen]
    pages = [view("mood", RECORDS, format=format, **options) for format in ("html", "review")]
    mltagger.train(tiny.sentences(30), method="relative_frequency", output_dir="run")
    pages.append(show(Path("run/report.html").read_text("utf-8"), **options))
    for page in pages:
        found = Axe().run(page).response["violations"]
        grave = [fault for fault in found if fault["impact"] in ("serious", "critical")]
        assert not [(fault["id"], fault["nodes"][0]["html"]) for fault in grave]
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        for control in page.locator("button:visible, select:visible, input:visible").all():
            assert (
                screen.startswith("desktop") or min(list(control.bounding_box().values())[2:]) >= 44
            )
