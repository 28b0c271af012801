"""The generated pages are current, and the manual's links lead somewhere."""

import re
from pathlib import Path

import pytest

from easytask_tui.config.settings import SETTING_NAMES
from easytask_tui.config.settings_help import MEANINGS
from reference.pages import DOCS, PAGES, render

ROOT = DOCS.parent
MANUAL = [*sorted(ROOT.glob("*.md")), *sorted(DOCS.glob("*.md"))]


def prose(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def links(page: Path) -> list[str]:
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", re.sub(r"\]\([^)]*\)", "", prose(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_current(name):
    assert (DOCS / name).read_text("utf-8") == render(name), "Run: make docs"


def test_every_setting_has_a_meaning():
    assert sorted(MEANINGS) == sorted(SETTING_NAMES)


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_every_link_and_anchor_resolves(page):
    def resolves(link):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        return target.exists() and (not anchor or anchor in anchors(target))

    assert [link for link in links(page) if not resolves(link)] == []


def test_the_readme_leads_to_every_page():
    assert {f"docs/{page.name}" for page in DOCS.glob("*.md")} <= set(links(ROOT / "README.md"))
