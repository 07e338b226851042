"""The panel beside a project's files, and beside tests."""

import pytest

from agent_drills.grading.projects import changed_files, reference_files, starter_files
from support.answers import TEST_OF_ZERO
from support.jupyter import button

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("browser")

HISTORY = "helpdesk/history.py"


def test_a_project_from_the_start_page_to_a_reset(learner, page, catalog):
    project, folder = catalog["incident"], learner.folder / "projects/incident"
    mended = changed_files(project, reference_files(project))[HISTORY]
    lab = learner.open("00_start_here.ipynb")
    button(lab.tab("Projects"), "Begin Incident").click()
    expect(lab.bench).to_contain_text("three tickets are open")
    lab.tab("Files").get_by_role("link", name=HISTORY).click()
    editor = page.locator(".jp-FileEditor:visible .cm-content", has_text="def recent")
    editor.click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(mended)
    expect(lab.check()).to_contain_text("2 of 7 core rules")  # It saved the file first.

    page.reload()
    expect(lab.tab("Verdict")).to_contain_text("2 of 7 core rules")
    lab.confirm("History", "Again from blank", "Start again")
    expect(lab.bench).to_contain_text("The starter is back")
    expect(editor).not_to_contain_text("_is_from_customer")
    [kept] = folder.parent.glob("incident_*")
    assert (kept / HISTORY).read_text(encoding="utf-8") == mended
    assert (folder / HISTORY).read_bytes() == starter_files(project)[HISTORY]


def test_tests_from_a_challenges_notebook_to_the_survivors(learner):
    learner.drills("tests", "tool-dispatcher", learner.folder)
    lab = learner.open(next((learner.folder / "tests").iterdir()))
    lab.write(f"{TEST_OF_ZERO}\ndef test_greedy():\n    assert ToolDispatcher().tools == 1\n")
    verdict = lab.check()
    expect(verdict).to_contain_text("wrong answers caught")
    expect(verdict).to_contain_text("✗ test_greedy")
    button(lab.tab("Hints"), "Describe a survivor").click()
    expect(lab.bench.get_by_role("tabpanel")).to_contain_text("listing:")
    lab.confirm("Survivors", "Give up, and show the survivors", "Show them")
    expect(lab.bench.locator(".drills-added").first).to_be_visible()
