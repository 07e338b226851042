"""Again from blank and Restore lose no work, and old code never passes as a review."""

import re

import pytest

from support.answers import LOSES_ZERO, RIGHT
from support.jupyter import button, seconds_on

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("browser")

NAME = "01_tool_dispatcher.ipynb"
DAY = 24 * 3600
AGAIN = "History", "Again from blank", "Start again"
RESTORE = "History", "Restore attempt 1", "Restore it"


def start_again(lab):
    lab.confirm(*AGAIN)
    expect(lab.cell("class ToolDispatcher")).to_contain_text("raise NotImplementedError")
    lab.wait_until_saved()


def kept_code(learner):
    """All that `drills history` can show."""
    listed = learner.drills("history", "tool-dispatcher", learner.folder).stdout
    numbers = re.findall(r"(?m)^(\d+)\.", listed)
    command = "history", "tool-dispatcher", learner.folder, "--show"
    return "".join(learner.drills(*command, number).stdout for number in numbers)


def with_a_review_due(learner):
    learner.lab.time.is_set_by(-3 * DAY)
    lab = learner.open()
    lab.write(RIGHT)
    learner.works(lab, 300)
    expect(lab.check()).to_contain_text("✓ Passed")
    lab.save()
    learner.lab.time.is_set_by(3 * DAY)
    return lab


def test_a_tab_that_is_behind_the_file_asks_for_a_reload_and_changes_nothing(learner, page):
    first = learner.open()
    first.write(LOSES_ZERO)
    first.check()
    first.save()
    second = learner.open(page=page.context.new_page())
    second.write(LOSES_ZERO + "# only in the second tab\n")
    first.write(RIGHT + "# only in the first tab\n")
    first.add_cell("notes = 'mine'")
    first.save()
    saved, cells = (learner.folder / NAME).read_bytes(), second.sources()

    for presses, action in (AGAIN, "again"), (RESTORE, "restore"):
        with second.served(action):
            second.confirm(*presses)
        assert second.sources() == cells
        expect(second.bench.get_by_role("alert")).to_contain_text("Reload Notebook from Disk")
    expect(second.page.locator(".jp-Dialog")).to_have_count(0)
    assert (learner.folder / NAME).read_bytes() == saved
    expect(button(second.bench, "Pause")).to_be_visible()

    second.reload_from_disk()
    expect(second.bench).not_to_contain_text("Reload Notebook from Disk")
    start_again(second)
    assert "notes = 'mine'" in second.sources()
    kept = kept_code(learner)
    assert "# only in the first tab" in kept and "# only in the second tab" in kept


def test_a_forgotten_tab_records_no_pass_and_its_unsaved_work_is_kept(learner, page):
    forgotten = learner.open()
    forgotten.write(RIGHT + "# never saved\n")
    other = learner.open(page=page.context.new_page())
    start_again(other)

    expect(forgotten.bench).to_contain_text("Reload Notebook from Disk")
    assert "# never saved" in kept_code(learner)
    forgotten.write(RIGHT)
    forgotten.check()
    assert learner.standing()["attempts"] == 0
    other.settle()
    expect(other.bench.get_by_role("timer")).to_have_text("0:00")


def test_undoing_again_from_blank_goes_back_to_the_old_round(learner, page):
    lab = with_a_review_due(learner)
    start_again(lab)
    expect(lab.bench.get_by_role("timer")).to_have_text("0:00")
    lab.cell_with_id("answer").locator(".cm-content").click()
    page.keyboard.press("Control+z")
    expect(lab.cell("class ToolDispatcher")).to_contain_text("self.tools")
    page.keyboard.insert_text(" ")
    page.keyboard.press("Backspace")
    expect(lab.check()).to_contain_text("✓ Passed")
    standing = learner.standing()
    assert standing["state"] == "due" and standing["best_seconds"] >= 300
    assert seconds_on(lab.bench) >= 300

    start_again(lab)
    lab.write(RIGHT)
    expect(lab.check()).to_contain_text("✓ Passed")
    assert learner.standing()["state"] == "passed"


def test_reloading_the_old_file_goes_back_to_the_old_round(learner):
    lab = with_a_review_due(learner)
    old = (learner.folder / NAME).read_bytes()
    start_again(lab)
    (learner.folder / NAME).write_bytes(old)  # As another tab's Overwrite would.
    lab.reload_from_disk()
    expect(lab.check()).to_contain_text("✓ Passed")
    assert learner.standing()["state"] == "due"
    assert seconds_on(lab.bench) >= 300


def test_undoing_goes_back_to_the_old_round_without_the_workbench_too(learner, page):
    with_a_review_due(learner)
    lab = learner.open(workbench=False)
    timer = lab.run_cells("timer")
    timer.get_by_text("History", exact=True).click()
    button(timer, "Again from blank").click()
    button(timer, "Start again").click()
    expect(lab.cell_with_id("answer")).to_contain_text("raise NotImplementedError")
    lab.cell_with_id("answer").locator(".cm-content").click()
    page.keyboard.press("Control+z")
    expect(lab.cell_with_id("timer").locator(".drills-phase")).to_have_text("✓ Passed")
    expect(lab.run_cells("answer", "check")).to_contain_text("✓ Passed")
    assert learner.standing()["state"] == "due"


def test_the_check_cell_goes_by_the_round_of_the_answer_that_was_run(learner, page):
    forgotten = with_a_review_due(learner)
    start_again(learner.open(page=page.context.new_page()))
    expect(forgotten.run_cells("timer", "answer", "check")).to_contain_text("✓ Passed")
    assert learner.standing()["state"] == "due"


def test_a_renamed_notebook_gets_no_twin_and_keeps_its_round(learner, page):
    lab = learner.open()
    lab.write(RIGHT)
    lab.add_cell("notes = 'mine'")
    page.evaluate("() => jupyterapp.shell.currentWidget.context.rename('my größte try.ipynb')")
    start_again(lab)
    lab.confirm(*RESTORE)
    expect(lab.cell("class ToolDispatcher")).to_contain_text("self.tools")
    lab.wait_until_saved()
    assert "notes = 'mine'" in lab.sources()
    expect(page.locator(".jp-Dialog")).to_have_count(0)

    before = set(learner.folder.iterdir())
    assert learner.drills("init", learner.folder).returncode == 0  # As `make lab` begins.
    assert set(learner.folder.iterdir()) == before
    start_page = learner.open("00_start_here.ipynb")
    start_page.bench.get_by_role("link", name="Tool dispatcher").first.click()
    expect(page.locator(".lm-TabBar-tab", has_text="my größte try.ipynb")).to_be_visible()
