"""The review schedule, the advice, and the choice of a mock interview."""

from dataclasses import replace

import pytest
from click import unstyle

from agent_drills.errors import DrillsError
from agent_drills.exercises.home import Home
from agent_drills.exercises.mock.choosing import plan_mock, weakest_that_fit
from agent_drills.exercises.overview import Overview
from agent_drills.practice import events
from agent_drills.practice.progress import Progress
from agent_drills.practice.record import Attempt, Record
from agent_drills.practice.review import DAY, due_at
from agent_drills.views.blocks.text import as_text
from support.practice import add_attempt, workspace_at


def passed(day, challenge="tool-dispatcher", **fields):
    attempt = Attempt(f"round {day}", challenge, day * DAY, "passed", "code", 100, seconds=600)
    return replace(attempt, **fields)


def failed(day, *missed, **fields):
    return passed(day, **{"status": "failed", "score": 50, "missed": missed} | fields)


@pytest.fixture
def wait_after(catalog):
    """Days from the last of these passes to the next review."""
    return lambda *passes: (due_at(passes, catalog["tool-dispatcher"]) - passes[-1].at) / DAY


def test_intervals_widen(wait_after):
    passes = [passed(day) for day in (0, 1, 4, 11, 32)]
    assert [wait_after(*passes[:n]) for n in range(1, 6)] == [1, 3, 7, 21, 21]


def test_cramming_widens_nothing(wait_after):
    assert wait_after(passed(0), passed(0.01), passed(0.02)) == 1


@pytest.mark.parametrize("help_had", [{"hints": 1}, {"seconds": 1201}, {"saw_reference": True}])
def test_a_pass_with_help_comes_back_sooner(wait_after, help_had):
    for earlier in ([], [passed(0)], [passed(0), passed(1), passed(4)]):
        assert wait_after(*earlier, passed(20, **help_had)) < wait_after(*earlier, passed(20))


def test_what_to_do_next(catalog):
    def advice(day, *attempts):
        advice = Progress.of(catalog, attempts, day * DAY).advice
        return advice.action, advice.challenge and advice.challenge.id

    unfinished = failed(0, "scores", challenge="llm-judge")
    assert advice(0) == ("start", "tool-dispatcher")
    assert advice(0.5, passed(0)) == ("start", "tool-calls")
    assert advice(0.5, passed(0), unfinished) == ("finish", "llm-judge")
    assert advice(1, passed(0), unfinished) == ("review", "tool-dispatcher")
    assert advice(0, *(passed(0, challenge.id) for challenge in catalog)) == ("mock", None)


def test_checking_a_passed_answer_again_is_no_review_and_no_record(catalog):
    again = passed(5, round="round 0", seconds=1)
    copied = passed(6, seconds=2, saw_reference=True)
    assert Progress.of(catalog, [passed(0), again], 5 * DAY).standings[0].state == "due"
    pasted = passed(7, seconds=0.3)
    assert (
        Progress.of(catalog, [passed(0), again, copied, pasted], 0).standings[0].best_seconds == 600
    )


def test_rules_that_keep_being_missed(catalog, tmp_path):
    attempts = [failed(0, "result", "failure"), failed(0, "result", "failure"), failed(1, "result")]
    progress = Progress.of(catalog, attempts, DAY)
    assert [(weak.rule.id, weak.misses) for weak in progress.weak_rules] == [("result", 2)]
    workspace = workspace_at(tmp_path)
    for attempt in attempts:
        add_attempt(workspace.store, attempt)
    status = unstyle(as_text(Home(Overview(workspace)).status()))
    assert "tool-dispatcher: result, missed 2 times" in status
    assert Progress.of(catalog, [*attempts, passed(2)], 2 * DAY).weak_rules == []


def test_a_mock_fits_the_time_with_weak_challenges_first(catalog):
    attempts = [passed(0), failed(0, challenge="llm-judge"), passed(0, "retry-backoff", hints=2)]
    progress = Progress.of(catalog, attempts, 0)
    assert [c.id for c in weakest_that_fit(progress, 45)] == ["llm-judge", "retry-backoff"]
    assert [c.id for c in weakest_that_fit(progress, 30)] == ["llm-judge"]
    with pytest.raises(DrillsError, match="shortest takes 15"):
        plan_mock(Record(), progress, 10)


def test_each_challenge_of_a_mock_has_its_own_share_of_the_clock():
    facts = [(0, events.Started(counts_time_away=True))]
    for challenge, now in [("a", 100), ("a", 300), ("b", 500), ("a", 550)]:
        facts.append((now, events.Checked(challenge, "code", "failed")))
    happened = (events.Event(events.Moment(now), "m", "m", fact) for now, fact in facts)
    attempts = Record().after(happened).attempts()
    assert [attempt.seconds for attempt in attempts] == [100, 300, 200, 350]


def test_a_rule_that_has_since_been_met_is_no_longer_weak(catalog):
    tries = [failed(0, "result", code="one"), failed(0, "result", code="two")]
    assert Progress.of(catalog, tries, 0).weak_rules
    for later in (failed(0, "failure", code="three"), passed(0)):
        assert Progress.of(catalog, [*tries, later], 0).weak_rules == []
