"""The manual's links lead somewhere, and its map names the folders that there are."""

import re
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
PAGES = sorted([*PROJECT.glob("*.md"), *PROJECT.glob("docs/*.md")])


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_the_map_matches_the_folders():
    page = (PROJECT / "docs" / "architecture.md").read_text(encoding="utf-8")
    drawn = set(re.findall(r"(\w+)/", "".join(re.findall(r"(?s)```text\n(.*?)```", page))))
    packages = (path.parent for path in PROJECT.glob("autograder/agent_drills/*/**/__init__.py"))
    assert drawn == {package.name for package in packages if "draft_project" not in package.parts}
