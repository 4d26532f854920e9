"""Every link in the manual leads to a page and a heading that exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])


def without_listings(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def links_of(page):
    """Each link within the repository, as its file and its anchor."""
    prose = re.sub(r"`[^`]*`", "", without_listings(page))
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", prose):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors_of(page):
    """By GitHub's rule: lower case, no punctuation, and a hyphen for each space."""
    headings = re.findall(r"^#+ (.*)$", without_listings(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings_that_exist(page):
    for file, anchor in links_of(page):
        assert file.exists(), file
        assert not anchor or anchor in anchors_of(file), (file, anchor)


def test_the_index_lists_every_page():
    assert {file for file, _ in links_of(ROOT / "docs/README.md")} >= set((ROOT / "docs").glob("*/*.md"))
