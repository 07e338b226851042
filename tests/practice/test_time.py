"""A time is true or absent, in the panel and in an editor. The last verdict is in the record."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_drills.exercises.hunt import set_hunt
from agent_drills.exercises.hunt.bugs import bugs_of
from agent_drills.exercises.hunt.choosing import past_hunts
from agent_drills.exercises.kind import open_exercise
from agent_drills.exercises.mock import InterviewSetting
from agent_drills.practice import events
from agent_drills.practice.record import Record
from agent_drills.workspace.scaffold import write_notebooks
from support.answers import LOSES_ZERO, RIGHT, fill_in
from support.panels import NAME, Browser, verdict_in
from support.practice import (
    LEVEL_ONE,
    SHOW,
    WITH_A_HELPER,
    check,
    drill_in,
    record_of,
    work_of,
    workspace_at,
    write_mock,
)

HOUR = 3600


class Clocks:
    """Stands in for the `time` module."""

    wall, steady = 2e9, 500.0

    def time(self):
        return self.wall

    def monotonic(self):
        return self.steady

    def wait(self, seconds):
        self.wall += seconds
        self.steady += seconds


@pytest.fixture
def clocks(monkeypatch):
    monkeypatch.setattr(events, "time", clocks := Clocks())
    return clocks


@pytest.fixture
def browser(tmp_path, catalog):
    write_notebooks(tmp_path, [catalog["tool-dispatcher"], catalog["memory-store"]])
    return Browser(tmp_path)


@pytest.fixture
def work_for(browser, clocks):
    def stay(seconds):
        for step in [30] * (seconds // 30) + [seconds % 30]:
            clocks.wait(step)
            browser.ask("view", present=True)

    return stay


@pytest.fixture
def mock(browser, catalog):
    """Its second question is a bug hunt."""
    asked = [catalog["tool-dispatcher"], catalog["tool-calls"]]
    browser.path = write_mock(browser.root, asked, 30, bugs_of(asked[1])[0])
    return browser


def best(folder):
    return workspace_at(folder).progress().standings[0].best_seconds


def text_of(html):
    return " ".join(re.sub("<[^>]+>", " ", html).split())


def test_typing_runs_a_paused_clock(browser, work_for):
    for action in ("open", "start", "pause"):
        browser.ask(action)
    work_for(60)
    assert browser.type(LOSES_ZERO).view.timer.running
    work_for(200)
    browser.type(RIGHT)
    browser.ask("pause")
    work_for(60)
    assert browser.ask("check").view.timer.state == "passed"
    assert best(browser.root) == 200
    assert not browser.type(f"{RIGHT}# Later.").view.timer.running


def test_time_away_is_not_counted(browser, clocks, work_for):
    browser.type(LOSES_ZERO)
    work_for(90)
    clocks.wall += 10 * HOUR
    timer = browser.timer
    assert (timer.seconds, timer.running, timer.label) == (90, False, "Away")
    work_for(0)
    work_for(30)
    browser.type(RIGHT)
    browser.ask("check")
    assert best(browser.root) == 120


def test_a_mock_counts_time_away(mock, clocks):
    mock.ask("start")
    clocks.wall += HOUR
    assert (mock.timer.seconds, mock.timer.running) == (HOUR, True)


def test_the_clock_still_stops_when_the_systems_time_goes_back(browser, clocks, work_for):
    browser.type(LOSES_ZERO)
    work_for(60)
    clocks.wall -= HOUR
    work_for(30)
    timer = browser.ask("pause").view.timer
    assert (timer.seconds, timer.running) == (90, False)
    browser.type(RIGHT)
    clocks.wall -= HOUR
    clocks.wait(10)
    assert not browser.ask("check").view.timer.running
    assert best(browser.root) == 100


@pytest.mark.parametrize("action", ["open", "start", "reset"])
def test_an_answer_that_was_written_before_the_clock_has_no_time(browser, work_for, action):
    fill_in(browser.root / NAME, LOSES_ZERO)
    browser.ask(action)
    browser.type(RIGHT)
    work_for(20)
    assert "has no time" in browser.ask("check").view.notes[0]
    assert best(browser.root) is None


def test_a_reset_of_a_blank_answers_clock_costs_no_time(browser, work_for):
    browser.ask("start")
    work_for(60)
    browser.ask("reset")
    browser.type(RIGHT)
    work_for(20)
    browser.ask("check")
    assert best(browser.root) == 20


@pytest.mark.parametrize("unwatched", ["", "paused", "lost", "lost, with a hint"])
def test_in_an_editor_only_watched_work_has_a_time(tmp_path, clocks, unwatched):
    drill = drill_in(tmp_path)
    drill.start(work_of(drill.challenge.starter))
    clocks.wait(50)
    check(drill, LOSES_ZERO)
    if unwatched == "paused":
        drill.sitting.stop_clock()
    clocks.wait(600 if "lost" in unwatched else 50)
    if "hint" in unwatched:
        drill.open_hint()
    check(drill, RIGHT)
    assert [a.seconds for a in record_of(tmp_path).attempts()] == [50, None if unwatched else 100]


def test_run_all_gives_no_time_or_failure_to_an_unopened_hunt(mock, work_for):
    mock.ask("start")
    work_for(30)
    for section in ("question-1", "question-2"):
        mock.ask("check", section=section)
    work_for(26)
    mock.type(RIGHT, "answer-1")
    mock.ask("check", section="question-1")
    mock.ask("end")
    card = text_of(mock.section("scorecard").html)
    assert "✓ passed Time 0:56" in card and "○ not started Time none" in card
    assert best(mock.root) == 56


def test_ending_a_mock_checks_what_was_typed(mock, work_for, catalog):
    mock.type(LOSES_ZERO, "answer-1")
    work_for(40)
    mock.type(RIGHT, "answer-1")
    work_for(70)
    mock.type(catalog["tool-calls"].reference, "answer-2")
    assert mock.ask("end").view.timer.label == "Ended"
    card = text_of(mock.section("scorecard").html)
    assert "2 of 2 passed" in card and re.findall(r"Time (\S+)", card) == ["0:40", "1:10"]
    mock.type(LOSES_ZERO, "answer-1")
    assert "is over" in verdict_in(mock.ask("check", section="question-1")).html
    assert text_of(mock.section("scorecard").html) == card


@pytest.mark.parametrize(("between", "times"), [(60, [100, 60]), (1, [None, None])])
def test_answers_that_are_checked_together_have_no_times(tmp_path, catalog, clocks, between, times):
    call = InterviewSetting.of("m", ["tool-dispatcher", "tool-calls"], 30)
    interview = open_exercise(workspace_at(tmp_path), call)
    interview.start(work_of(""))
    clocks.wait(100)
    check(interview, RIGHT)
    clocks.wait(between)
    check(interview, catalog["tool-calls"].reference, 1)
    assert [attempt.seconds for attempt in record_of(tmp_path).attempts()] == times


def test_giving_up_a_hunt_is_an_outcome_and_stops_its_clock(browser, work_for, catalog):
    browser.path, bug, _ = set_hunt(workspace_at(browser.root), catalog["tool-dispatcher"])
    assert not browser.timer.running and browser.ask("open").view.timer.running
    work_for(45)
    browser.ask("end")
    work_for(45)
    timer = browser.type(bug.mended).view.timer
    assert (timer.seconds, timer.running, timer.label) == (45, False, "Gave up")
    assert past_hunts(record_of(browser.root))[0].gave_up
    browser.path = "00_start_here.ipynb"
    assert "gave up" in browser.section("hunts").html


def test_history_says_which_level_passed(browser, catalog):
    browser.path = f"{catalog['memory-store'].stem}.ipynb"
    for code in (LEVEL_ONE, f"{LEVEL_ONE}# Again.\n"):
        browser.ask("check", answer=code)
    history = text_of(browser.section("history").html)
    assert "1. Level 1 passed" in history and "2. failed, 30%" in history


def test_the_last_verdict_outlasts_the_server_and_knows_when_it_is_outdated(browser):
    browser.unsaved = {"answer": WITH_A_HELPER, "timer": SHOW}
    fresh = verdict_in(browser.ask("check"))
    assert fresh.summary.startswith("Passed") and not fresh.outdated
    moved = browser.root.rename(browser.root.with_name(f"{browser.root.name}_moved"))
    later = Browser(moved)
    later.unsaved = browser.unsaved
    assert later.section("verdict").verdict == fresh
    del later.unsaved["timer"]
    assert later.section("verdict").verdict.outdated
    later.ask("again")
    assert record_of(moved).round_of("tool-dispatcher").last_checks == {}


FACTS = [events.Started(), events.Paused(), events.Present()]
FACTS += [f for c in "ab" for f in (events.Typed(c), events.Checked(c, "code", "failed"))]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(FACTS), st.integers(0, 200), st.booleans())), st.data())
def test_no_clock_shows_more_than_has_passed_however_the_record_is_read(steps, data):
    happened, wall, steady = [], 1e6, 0
    for fact, seconds, set_back in steps:
        wall, steady = wall + seconds - HOUR * set_back, steady + seconds
        happened.append(events.Event(events.Moment(wall, steady), "m", "m", fact))
    cut = data.draw(st.integers(0, len(happened)))
    first = Record().after(happened[:cut])
    round_ = first.after(happened[cut:]).round_of("m")
    assert round_ == Record().after(happened).round_of("m")
    assert first == Record().after(happened[:cut])
    assert 0 <= sum(round_.spent.values()) <= round_.seconds <= steady
