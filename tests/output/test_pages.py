"""The HTML views, in a real browser."""

import json
import shutil
from pathlib import Path

import pytest

import mltagger
from mltagger.core.text import Sentence
from mltagger.report.run_report import write_run_report

HOSTILE = [
    "<script>alert(1)</script>",
    "</noscript><img src=x onerror=alert(1)>",
    '"&amp;',
    "{{7}}",
]
_OFFLINE = ["gpu", "quic", "background-networking", "component-update", "sync"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in _OFFLINE]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def show(browser):
    """Opens HTML, and fails the test if the page errs, alerts or asks for anything else."""
    trouble, pages = [], []

    def run(html, **options):
        path = Path("page.html").resolve()
        path.write_text(html, encoding="utf-8")
        page = browser.new_page(**options)
        page.set_default_timeout(300_000)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda r: r.url == path.as_uri() or trouble.append(r.url))
        page.goto(path.as_uri())
        pages.append(page)
        return page

    yield run
    for page in pages:
        page.close()
    assert not trouble


@pytest.fixture
def view(tag, show):
    return lambda *args, **names: show(tag(*args, "--output_format=html", **names).out)


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def styles(page, selector, name="backgroundColor"):
    return page.eval_on_selector_all(selector, f"all => all.map(e => getComputedStyle(e).{name})")


def test_words_are_shaded_and_the_slider_moves_the_flags(view):
    page = view("hedges", "It\tO\nmay\tC\nbe\tO\nabout\tC\n\nIt\tO\nseems\tO\n")
    words = "#records article:first-child p span"
    opacity = [float(colour[:-1].split()[-1]) for colour in styles(page, words)]
    assert opacity[0] == opacity[2] < opacity[3] < opacity[1]
    assert page.locator(words).nth(1).get_attribute("title") == "0.950"
    assert texts(page, "#records .gold") == ["may", "about"]
    assert texts(page, "#records .wrong") == ["✗ gold O"]
    assert texts(page, "#records .flag") == ["may", "seems"]
    page.fill("#threshold", "0.3")
    assert texts(page, "#records .flag") == ["may", "about", "seems"]
    page.select_option("#sort", "wrong")
    assert texts(page, "#records .flag") == ["seems", "may", "about"]
    page.click("#reset")
    assert texts(page, "#records .flag") == ["seems", "may"]


def test_ten_thousand_records_are_sorted_searched_and_paged(view):
    lines = [f"Line {number} holds no hedge." for number in range(1, 10_001)]
    lines[9000], lines[50] = "It may & must.", "It seems so."
    page = view("hedges", "\n".join(lines))
    assert page.text_content("#position") == "1–100 of 10,000"
    assert not page.is_visible("#gold-key")
    page.click("#next")
    assert texts(page, "#records p")[0] == lines[100]
    page.select_option("#sort", "high")
    assert texts(page, "#records .number")[:3] == ["9001", "51", "1"]
    page.fill("#search", "MAY & must")
    assert texts(page, "#records p") == [lines[9000]]
    page.fill("#search", "span")
    assert page.text_content("#position") == "No records"


def test_models_stand_side_by_side(view):
    page = view("hedges", "Ann may nap", "--also=names", "--also=parts")
    assert texts(page, "#records .model") == ["hedges", "names", "parts"]
    boxes = [section.bounding_box() for section in page.locator("#records section").all()]
    assert len({box["y"] for box in boxes}) == 1
    assert boxes[0]["x"] < boxes[1]["x"] < boxes[2]["x"]


def test_each_span_type_and_label_has_its_colour(view):
    page = view("names", "Ann B-PER\nLee I-PER\nin O\nOslo B-ORG\n\nAnn B-PER\n")
    assert texts(page, "#records p:not(.key) mark") == ["Ann LeePER", "OsloLOC", "AnnPER"]
    assert texts(page, "#records .key mark") == ["Ann LeePER", "OsloORG"]
    person, place, again = styles(page, "#records p:not(.key) mark")
    assert person == again != place
    page = view("moods", "It was vile but fun")
    assert len(set(styles(page, "#records .flag", "boxShadow"))) == 2
    assert texts(page, ".legend mark") == ["anger", "joy"]


def test_tags_stand_under_their_words_with_the_gold_of_mistakes(view):
    page = view("parts", "Cats\tNOUN\nnap\tNOUN\n")
    assert texts(page, "#records small") == ["NOUN", "<V>", "✗ NOUN"]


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


def test_a_run_reports_its_scores_flagged_words_and_mistakes(show):
    label = HOSTILE[0]
    train = [(["it", HOSTILE[1]], ["O", label]), (["it", "is"], ["O", "O"])]
    dev = [*train, ([HOSTILE[1]], ["O"])]
    mltagger.train(train, dev=dev, method="relative_frequency", threshold=0.8, output_dir="run")
    page = show(Path("run/report.html").read_text(encoding="utf-8"))
    assert "Token precision50.00" in texts(page, "#scores tr")
    assert texts(page, ".commonest li") == [f"{HOSTILE[1]} 2"]
    assert texts(page, "#worst .number") == ["3"]
    assert page.locator("#records article").count() == 3


def test_a_report_draws_a_point_for_each_epoch(show, word_list):
    tagger = word_list("parts")
    history = [{"train_cost_avg": cost, "dev_tok_accuracy": 0.5} for cost in (3.0, 1.0, 2.0)]
    tagger.run_results = history[1] | {"best_epoch": 1}
    tagged = tagger.tag([Sentence(["nap"], ["NOUN"])])
    write_run_report(Path("report.html"), tagger, history, "dev", tagged)
    page = show(Path("report.html").read_text(encoding="utf-8"))
    assert texts(page, "figcaption") == ["Loss per sentence", "Token accuracy"]
    first, best, last = (point.bounding_box() for point in page.locator(".train circle").all())
    assert first["y"] < last["y"] < best["y"]
    assert best["x"] < page.locator(".best").first.bounding_box()["x"] < best["x"] + best["width"]
    assert texts(page, ".commonest li") == ["NOUN → <V> 1"]


def test_results_draw_themselves_in_a_notebook(show, word_list):
    results = word_list("hedges").tag([["may", HOSTILE[0]]] * 150)
    page = show('<meta charset="utf-8">' + results._repr_html_(), java_script_enabled=False)
    assert texts(page, "article p") == [f"may {HOSTILE[0]}"] * 100
    assert "and 50 more" in page.inner_text("body")
    assert texts(show(results[0]._repr_html_()), ".flag") == ["may"]
