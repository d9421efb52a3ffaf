import re
from pathlib import Path

import pytest

from mltagger.workflows.reference import reference_page

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "embeddings/README.md",
    *sorted(ROOT.glob("docs/*.md")),
]


def test_the_readmes_python_runs_and_finds_the_hedge(capsys):
    scope = {}
    for code in re.findall(r"```python\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL):
        exec(code, scope)
    assert "('may', 'C'" in capsys.readouterr().out
    assert scope["result"].tokens == ["Or", "bring", "tokens"]


def test_the_settings_page_is_what_the_declarations_give():
    assert (ROOT / "docs/settings.md").read_text("utf-8") == reference_page()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
