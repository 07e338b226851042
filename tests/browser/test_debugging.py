"""A failure that can be run, and what else is shown with a verdict."""

import pytest

from support.answers import LOSES_ZERO, RIGHT
from support.jupyter import button

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("home")

STOPS = LOSES_ZERO.replace(
    "def dispatch(self, tool_name, args_json):",
    "def dispatch(self, tool_name, args_json):\n        print(6 * 7); breakpoint()",
)


def test_debug_this_runs_the_check_in_the_kernel_and_stops_at_a_breakpoint(learner, page):
    assert STOPS != LOSES_ZERO
    lab = learner.open()
    lab.write(STOPS)
    verdict = lab.check()
    expect(verdict).to_contain_text("5 of 6 core rules")
    button(verdict, "Debug this").first.click()
    cell = lab.cell("drills.replay")
    expect(cell.locator(".jp-OutputArea")).to_contain_text("42")
    prompt = cell.locator(".jp-OutputArea-stdin-item:not(.jp-OutputArea-stdin-hiding) input")
    prompt.fill("p 'it' + ' is ' + tool_name")
    page.keyboard.press("Enter")
    expect(cell).to_contain_text("'it is ")
    prompt.fill("import sys; sys.breakpointhook = print;; c")
    page.keyboard.press("Enter")
    expect(cell).to_contain_text("CheckFailed")

    lab.write(RIGHT)
    button(verdict, "Debug this").first.click()
    expect(lab.cell("drills.replay")).to_contain_text("This check passes")
    assert sum("drills.replay" in source for source in lab.sources()) == 1
    assert learner.standing()["attempts"] == 1
    expect(lab.check()).to_contain_text("✓ Passed")


def test_a_slow_check_shows_that_it_runs_and_not_the_old_verdict(learner, page):
    lab = learner.open()
    expect(lab.check()).to_contain_text("This is still the starter")
    held = []
    is_a_check = lambda route: '"action":"check"' in route.request.post_data  # noqa: E731
    page.route("**/panel?*", lambda r: held.append(r) if is_a_check(r) else r.continue_())
    lab.write(RIGHT)
    button(lab.bench, "Check").click()
    expect(lab.bench.get_by_role("progressbar", name="Checking")).to_be_visible()
    expect(lab.bench.get_by_text("This is still the starter")).to_be_hidden()
    held[0].continue_()
    expect(lab.bench.get_by_role("progressbar", name="Checking")).to_be_hidden()

    button(lab.bench, "Other ways").click()
    expect(page.get_by_role("dialog").locator("summary")).to_have_count(3)
    assert learner.record.round_of("tool-dispatcher").saw_reference
    page.keyboard.press("Escape")
    lab.confirm("History", "Again from blank", "Start again")
    expect(lab.panel.locator(".jp-Cell:focus")).to_contain_text("raise NotImplementedError")


def test_again_from_blank_leaves_the_answer_in_view_without_the_workbench(learner):
    lab = learner.open(workbench=False)
    lab.write(RIGHT + "x = 1\n" * 150)
    check = lab.run_cells("answer", "check")
    check.get_by_text("History", exact=True).click()
    button(check, "Again from blank").click()
    button(check, "Start again").click()
    lab.wait_until_saved()
    expect(lab.cell("raise NotImplementedError")).to_be_in_viewport()
