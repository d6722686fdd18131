"""A page's Python blocks run in order, in one namespace and an empty folder."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^(<!-- not run: .+ -->\n)?```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    return [code for skipped, code in BLOCK.findall(text_of(page)) if not skipped]


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for code in examples(page):
        exec(compile(code, page.name, "exec"), namespace)


def test_the_tables_of_arguments_are_those_of_the_code():
    with_tables = runpy.run_path(ROOT / "scripts/docs_tables.py")["with_tables"]
    assert "`show_links`" in with_tables("<!-- arguments: awg_env.settings Settings -->\n")
    stale = [page.name for page in PAGES if with_tables(text_of(page)) != text_of(page)]
    assert not stale, "Run python scripts/docs_tables.py."


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", text_of(page), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
