import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from mltagger.core.labels import Labels
from mltagger.core.scores import Scores
from mltagger.methods.model import Model
from mltagger.methods.settings import ModelSettings

_HEDGES = {"may": ("C", 0.95), "seems": ("C", 0.6), "about": ("C", 0.3)}
_MOODS = {"vile": ("anger", 0.9), "fun": ("joy", 0.8)}
_MODELS = {
    "hedges": (Labels("any", ("C",), "O", ("O",), ("C",)), _HEDGES),
    "toxic": (Labels("any", ("1",), "0", ("0",), ("1",), of_tokens=False), {"vile": ("1", 0.9)}),
    "moods": (Labels("any", ("anger", "joy"), of_tokens=False), _MOODS),
    "mood": (Labels("one", ("none", "anger", "joy"), "none", ("none",), of_tokens=False), _MOODS),
    "sides": (Labels("one", ("anger", "joy"), of_tokens=False), _MOODS),
    "names": (
        Labels("spans", ("O", "B-LOC", "B-PER", "I-PER")),
        {"Ann": ("B-PER", 0.9), "Lee": ("I-PER", 0.8), "Oslo": ("B-LOC", 0.7)},
    ),
    "parts": (Labels("tags", ("NOUN", "<V>")), {"nap": ("<V>", 0.7)}),
}


class WordList(Model):
    """Looks each word up, so that tests know every score. A text scores as its highest word."""

    fit = write = read = None

    def __init__(self, name, flagging=None, **changes):
        labels, self.words = _MODELS[name]
        if flagging is not None:
            self.words = dict.fromkeys(flagging.split(), (labels.flagging[0], 0.9))
        method = "attention" if labels.flags_words else "crf"
        super().__init__(ModelSettings.of(**{"method": method} | changes), labels)

    def score(self, texts):
        labels = self.labels
        usual = labels.names[0], 0.125
        found = [self.words.get(token, usual) for text in texts for token in text.tokens]
        ids = np.array([labels.columns[name] for name, _ in found])
        scores = np.array([score for _, score in found])
        if not labels.flags_words:
            return Scores(scores[:, None], tags=ids)
        words = np.full((len(found), len(labels.names)), 0.125)
        words[np.arange(len(found)), ids] = scores
        of_texts = np.maximum.reduceat(words, np.cumsum([0, *(len(t.tokens) for t in texts)])[:-1])
        if labels.none in labels.names:
            words[:, 0], of_texts[:, 0] = 0, 0.5
        if labels.kind == "one":
            of_texts /= of_texts.sum(axis=1, keepdims=True)
        return Scores(words, of_texts)


@pytest.fixture
def word_list(monkeypatch):
    """The names above also stand for these models in commands."""
    for module in ("cli.phrases", "workflows.tagger", "storage.model"):
        monkeypatch.setattr(f"mltagger.{module}.load_model", WordList)
    return WordList


@pytest.fixture
def tag(cli, word_list):
    """Runs `mltagger tag` on `content`, which is text or a list of JSON records."""

    def run(model, content, *flags, name="new.txt"):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        Path(name).write_text(content, encoding="utf-8", newline="")
        return cli("tag", model, name, *flags)

    return run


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
        page.set_default_timeout(30_000)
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
    """Tags into a page, and opens it."""

    def run(model, content, *flags, format="html", name="new.txt", **options):
        return show(
            tag(model, content, f"--output_format={format}", *flags, name=name).out, **options
        )

    return run
