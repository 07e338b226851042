"""A mock interview in the workbench, and in a notebook without it."""

import re
import time

import pytest

from agent_drills.practice.record import Attempt
from agent_drills.practice.review import DAY
from support.answers import LOSES_ZERO, RIGHT, fill_in
from support.jupyter import button, seconds_in, seconds_on
from support.practice import add_attempt, write_mock

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.xdist_group("browser")

HUNTED = "sliding-window-memory"


def test_from_the_start_page_to_a_scorecard_that_stands(learner, page, catalog):
    lab = learner.open("00_start_here.ipynb")
    button(lab.bench, "Mock interview, 45 minutes").click()
    expect(lab.bench.get_by_role("tabpanel", name="Question 1")).to_contain_text("Tool dispatcher")
    lab.wait_until_idle()

    lab.write(LOSES_ZERO, "answer-1")
    verdict = lab.check()
    expect(verdict).to_contain_text("Expected")
    expect(verdict).not_to_contain_text("treated as no result")
    lab.write(RIGHT, "answer-1")
    expect(lab.check()).to_contain_text("The interviewer asks: follow-up 1")

    learner.works(lab, 55)
    lab.write(catalog["tool-calls"].reference, "answer-2")
    expect(lab.bench.get_by_role("tab", selected=True)).to_have_text("Question 2")
    lab.write(RIGHT.replace("tools(self):", "tools(self)"), "answer-1")
    expect(lab.check()).to_contain_text("syntax error")
    lab.tab("Question 2")
    expect(lab.check()).to_contain_text("no more questions")
    assert learner.record.attempts("tool-calls")[-1].seconds >= 55

    lab.write(RIGHT, "answer-1")  # Or Run All would stop at the syntax error.
    lab.menu("Run", "Run All Cells")
    expect(lab.cell_with_id("scorecard")).to_contain_text("End it in the workbench")
    lab.settle()
    expect(button(lab.bench, "Pause")).to_be_visible()
    card = lab.tab("Scorecard")
    button(card, "End the interview").click()
    button(lab.bench, "End it").click()
    expect(card.locator(".drills-verdict")).to_contain_text("2 of 3 passed")
    before = card.inner_text()

    lab.write(catalog["sliding-window-memory"].reference, "answer-3")
    expect(lab.check()).to_contain_text(re.compile("Passed.*interview is over", re.DOTALL))
    assert lab.tab("Scorecard").inner_text() == before
    expect(lab.bench.locator(".drills-phase")).to_have_text("Ended")


def begin_with_a_hunt_last(learner, catalog):
    """Gives the page of a mock interview whose clock runs."""
    fill_in(learner.folder / "03_sliding_window_memory.ipynb", catalog[HUNTED].reference)
    assert learner.drills("check", HUNTED, learner.folder).returncode == 0
    lab = learner.open("00_start_here.ipynb")
    button(lab.bench, "Mock interview, 45 minutes").click()
    expect(lab.bench.get_by_role("tabpanel", name="Question 1")).to_contain_text("Tool dispatcher")
    expect(button(lab.bench, "Pause")).to_be_visible()  # No question is read off the clock.
    return lab


def end(lab):
    """Gives each question's line of the scorecard, as its text and its seconds."""
    lab.confirm("Scorecard", "End the interview", "End it")
    lines = lab.bench.get_by_role("tabpanel").locator(".drills-history li")
    lines.first.wait_for()
    times = [(text, re.search(r"Time\s+([\d:]+)", text)) for text in lines.all_inner_texts()]
    return [(text, time and seconds_in(time[1])) for text, time in times]


def test_run_all_takes_no_time_from_the_question_that_is_read(learner, catalog):
    lab = begin_with_a_hunt_last(learner, catalog)
    learner.works(lab, 300)
    lab.wait_until_idle()
    lab.menu("Run", "Run All Cells")
    expect(lab.cell_with_id("scorecard")).to_contain_text("End it in the workbench")
    lab.write(RIGHT, "answer-1")
    learner.works(lab, 300)
    expect(lab.check()).to_contain_text("Passed")

    (_, first), *_, (hunt, hunted) = end(lab)
    assert 600 <= first < 900 and 600 <= learner.standing()["best_seconds"] < 900
    assert "not started" in hunt.lower() and hunted is None


def test_ending_checks_what_was_typed_and_time_away_counts(learner, catalog):
    lab = begin_with_a_hunt_last(learner, catalog)
    lab.write(catalog["tool-calls"].reference, "answer-2")
    lab.settle()
    learner.lab.time.is_set_by(600)
    _, (second, seconds), *_ = end(lab)
    assert "passed" in second.lower() and 600 <= seconds < 900
    assert seconds_on(lab.bench) >= 600


def test_an_unfinished_mock_or_hunt_counts_only_when_it_is_named(learner, catalog):
    lab = begin_with_a_hunt_last(learner, catalog)
    lab.write(LOSES_ZERO, "answer-1")
    lab.save()
    lab = learner.open("00_start_here.ipynb")
    button(lab.tab("Bug hunts"), "New bug hunt").click()
    expect(lab.bench.get_by_role("tabpanel")).to_contain_text("A user reports")
    lab.save()

    assert learner.drills("grade", learner.folder).returncode == 0  # As `make grade` ends.
    for folder in ("mocks", "hunts"):
        [unfinished] = (learner.folder / folder).glob("*.ipynb")
        assert learner.drills("grade", unfinished).returncode == 1


def test_a_restored_answer_from_a_mock_is_no_review(learner, catalog):
    passed = Attempt("mock_1", "tool-dispatcher", time.time() - 2 * DAY, "passed", RIGHT, 100, 600)
    add_attempt(learner.store, passed, subject="mock_1")
    lab = learner.open()
    lab.confirm("History", "Restore attempt 1", "Restore it")
    expect(lab.bench.get_by_role("timer")).to_have_text("10:00")
    expect(lab.check()).to_contain_text("✓ Passed")
    standing = learner.standing()
    assert (standing["state"], standing["best_seconds"]) == ("due", 600)


def test_without_the_workbench(learner, catalog):
    path = write_mock(learner.folder, [catalog["tool-dispatcher"], catalog["tool-calls"]], 30)
    lab = learner.open(path, workbench=False)
    expect(button(lab.run_cells("timer"), "Pause")).to_be_visible()
    lab.write(RIGHT, "answer-1")
    expect(lab.run_cells("answer-1", "check-1")).to_contain_text("follow-up 1")
    learner.lab.time.passes(55)
    lab.write(catalog["tool-calls"].reference, "answer-2")
    expect(lab.run_cells("check-1", "answer-2", "check-2")).to_contain_text("✓ Passed")
    assert learner.record.attempts("tool-calls")[-1].seconds >= 55

    card = lab.run_cells("scorecard")
    expect(button(card, "Pause")).to_be_visible()
    button(card, "End the interview").click()
    button(card, "End it").click()
    expect(card).to_contain_text("2 of 2 passed")
    expect(card).to_contain_text("Ended")
