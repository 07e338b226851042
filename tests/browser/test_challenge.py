"""A notebook's own cells, in a real JupyterLab that lacks the workbench."""

import re

import pytest

from support.answers import LOSES_ZERO, RIGHT, on_unknown_tool
from support.jupyter import button, seconds_on
from support.practice import SHOW, WITH_A_HELPER
from support.tours import wait_for

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("browser")


def start_again(cell):
    cell.get_by_text("History", exact=True).click()
    button(cell, "Again from blank").click()
    button(cell, "Start again").click()


def test_solving_a_challenge_and_starting_again(learner, page):
    lab = learner.open(workbench=False)
    lab.menu("Run", "Run All Cells")
    expect(lab.cell_with_id("check")).to_contain_text("Not started")
    errors = page.locator('[data-mime-type="application/vnd.jupyter.stderr"]')
    expect(errors).to_contain_text("NotImplementedError")  # Only the example's.
    expect(lab.bench).to_have_count(0)
    top = lab.cell_with_id("timer")
    button(top, "Start").click()
    button(top, "Hint 1 of 4").dblclick()
    expect(top.locator(".drills-hints li")).to_have_count(1)

    lab.write(LOSES_ZERO)
    check = lab.run_cells("answer", "check")
    expect(check.get_by_text("The result 0 was treated as no result.")).to_be_visible()
    expect(check).not_to_contain_text("saved")
    lab.write(RIGHT)
    lab.save()
    expect(lab.run_cells("check")).to_contain_text("Run the changed cells, and check again")
    expect(lab.run_cells("answer", "check").locator(".drills-verdict")).to_contain_text("✓ Passed")
    button(check, "Show the reference").click()
    for text in ("Your answer", "The reference", "The usual mistakes"):
        expect(check.get_by_text(text, exact=True)).to_be_visible()
    lab.save()
    saved = (learner.folder / "01_tool_dispatcher.ipynb").read_text(encoding="utf-8")
    assert "The usual mistakes" not in saved
    assert [attempt.hints for attempt in learner.record.attempts()] == [1, 1, 1]

    page.evaluate("() => jupyterapp.shell.currentWidget.context.rename('renamed.ipynb')")
    start_again(check)
    expect(lab.cell_with_id("answer")).to_contain_text("raise NotImplementedError")
    top = lab.cell_with_id("timer")
    expect(button(top, "Hint 1 of 4")).to_be_visible()
    assert seconds_on(top) == 0
    button(top, "Start").click()
    expect(top.get_by_role("timer")).not_to_have_text("0:00")
    expect(lab.run_cells("check")).to_contain_text("Not started")


def test_check_grades_the_last_run_of_each_cell(learner):
    lab = learner.open(workbench=False)
    helper = lab.add_cell(SHOW)
    lab.write(WITH_A_HELPER)
    # The first runs come before our package is imported, and so before it hears of any cell.
    expect(lab.run_cells(helper, "answer", "check")).to_contain_text("✓ Passed")
    for answer, shown, status in [
        (WITH_A_HELPER, SHOW.replace("show", "render"), "Failed"),
        (WITH_A_HELPER.replace("import json", ""), SHOW, "Failed"),
        (WITH_A_HELPER.replace("class", "Class"), SHOW, "Error"),
        (WITH_A_HELPER, SHOW, "Passed"),
    ]:
        lab.write(answer)
        lab.write(shown, helper)
        lab.run_cells(helper, "answer")
        lab.save()
        verdict = lab.run_cells("check").locator(".drills-verdict")
        expect(verdict).to_contain_text(status)

    lab.cell_with_id(helper)
    learner.page.evaluate("() => jupyterapp.commands.execute('notebook:delete-cell')")
    expect(lab.run_cells("check")).to_contain_text("NameError")


def test_the_timer_outlives_its_kernel(learner, page):
    lab = learner.open(workbench=False)
    expect(button(lab.run_cells("timer"), "Start")).to_be_visible()

    top = lab.cell_with_id("timer")
    button(top, "Start").click()
    wait_for(page, lambda: learner.record.round_of("tool-dispatcher").running)

    lab.start_cell(lab.add_cell("import time; time.sleep(600)"))
    top = lab.cell_with_id("timer")
    expect(top.get_by_role("timer")).to_have_text(re.compile(r"0:0[2-9]|0:[1-5]\d"))
    lab.restart_kernel()
    expect(top.get_by_text("The kernel has gone")).to_be_visible()
    expect(top.get_by_role("timer")).to_be_hidden()

    button(lab.run_cells("timer"), "Pause").click()
    kept = seconds_on(top)
    assert kept >= 2
    lab.write(RIGHT)
    check = lab.run_cells("answer", "check")
    expect(check.locator(".drills-phase")).to_have_text("✓ Passed")
    assert kept <= seconds_on(check) == int(learner.record.attempts()[-1].seconds)

    lab.save()
    learner.lab.end_sessions(page)
    lab = learner.open(workbench=False)
    output = lab.cell_with_id("timer").locator(".jp-OutputArea-output").last
    page.wait_for_function(
        """node => getComputedStyle(node, '::after').content.includes('first code cell')
            ? getComputedStyle(node).fontSize === '0px' && node.textContent.includes('not found')
            : node.textContent.includes('Run this cell again')""",
        arg=output.element_handle(),
    )


def test_hints_that_wait_for_a_busy_kernel_open_only_one(learner, page):
    lab = learner.open(workbench=False)
    lab.run_cells("timer", "check")
    lab.start_cell(lab.add_cell("import time; time.sleep(600)"))
    for cell_id in ("timer", "check"):
        hint = lab.cell_with_id(cell_id).locator('[data-action="hint"][data-value="1.1"]')
        hint.evaluate_all("buttons => buttons.forEach(b => { b.click(); b.click(); })")
    page.evaluate("() => jupyterapp.commands.execute('notebook:interrupt-kernel')")
    lab.wait_until_idle()
    expect(button(lab.run_cells("timer"), "Hint 2 of 4")).to_be_visible()


def test_an_interrupted_check_says_how_to_go_on(learner, page):
    lab = learner.open(workbench=False)
    lab.write(on_unknown_tool("import threading; threading.Event().wait(600)"))
    lab.run_cells("timer", "answer")
    began = learner.folder / "began"
    announce = f"""
from agent_drills.grading.grader import Grader
grade = Grader.grade
Grader.grade = lambda *arguments: open({str(began)!r}, "w").close() or grade(*arguments)"""
    lab.run_cells(lab.add_cell(announce))
    check = lab.start_cell("check")
    while not began.exists():
        page.wait_for_timeout(20)
    page.evaluate("() => jupyterapp.commands.execute('notebook:interrupt-kernel')")
    expect(check.locator(".jp-OutputArea")).to_have_text(
        "The Check was interrupted, and nothing was recorded. Run this cell to check again."
    )
    assert learner.record.attempts() == []
    lab.write(RIGHT)
    expect(lab.run_cells("answer", "check")).to_contain_text("✓ Passed")


def test_the_start_page_dates_its_progress(learner, page):
    lab = learner.open("00_start_here.ipynb", workbench=False)
    status = lab.run_cells("status")
    expect(status).to_contain_text(re.compile(r"As of \d{4}-.* Run this cell again"))
    status.locator(".drills-next").get_by_role("link").click()
    expect(page.locator(".lm-TabBar-tab", has_text="01_tool_dispatcher.ipynb")).to_be_visible()
