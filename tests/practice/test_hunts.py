"""Which hunt is set, what it counts for, and hunts and levels in a mock interview."""

import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from agent_drills.errors import DrillsError
from agent_drills.grading.answers import answer_from_code
from agent_drills.practice import quiz
from agent_drills.practice.bugs import Bug, bugs_of
from agent_drills.practice.hunts import HuntSitting, choose_bug, past_hunts, remember
from agent_drills.practice.interview import InterviewSitting
from agent_drills.practice.mock_plan import plan_mock
from agent_drills.practice.overview import Overview
from agent_drills.practice.records import Attempt
from agent_drills.practice.review import DAY
from agent_drills.practice.sitting import Sitting
from agent_drills.practice.store import Store
from agent_drills.workspace import again
from agent_drills.workspace.hunts import set_hunt
from agent_drills.workspace.scaffold import write_notebooks
from support.answers import LOSES_ZERO, RIGHT
from support.hunts import has_passed, progress_of

OLD_BUG = Bug("tool-dispatcher", "0 is lost", "result", "Sums come back empty.", LOSES_ZERO, RIGHT)
"""As if from a release that had another reference, and another list."""


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


@pytest.fixture
def check(grader):
    def run(sitting, challenge, code):
        answer = answer_from_code(challenge, code)
        return sitting.settle(answer, grader.grade(answer))

    return run


def test_it_begins_with_the_rule_missed_most_and_repeats_no_bug_early(store, catalog):
    rule = bugs_of(catalog["chunker"])[-1].rule
    has_passed(store, "tool-calls", after_missing=[bugs_of(catalog["tool-calls"])[0].rule])
    has_passed(store, "chunker", after_missing=[rule, rule])
    every = {*bugs_of(catalog["chunker"]), *bugs_of(catalog["tool-calls"])}
    chosen = []
    for number in range(len(every) + 1):
        chosen.append(choose_bug(store, progress_of(store, catalog)))
        remember(store, f"hunt_{number}", chosen[-1])
    assert (chosen[0].challenge, chosen[0].rule) == ("chunker", rule)
    assert set(chosen[:-1]) == every and chosen[-1] == chosen[0]


def test_the_rules_of_a_level_that_has_just_opened_were_not_missed(store, catalog):
    challenge = catalog["memory-store"]
    last = tuple(rule.id for rule in challenge.rules if rule.level == 4)
    store.add(Attempt("first", challenge.id, 0, "failed", "# three levels", 75, missed=last))
    has_passed(store, challenge.id)
    assert choose_bug(store, progress_of(store, catalog)) == bugs_of(challenge)[0]


def test_unasked_it_spoils_no_challenge(store, catalog):
    with pytest.raises(DrillsError, match="Pass one first"):
        choose_bug(store, progress_of(store, catalog))
    has_passed(store, "tool-dispatcher", ago=2 * DAY)
    has_passed(store, "tool-calls")
    assert choose_bug(store, progress_of(store, catalog)).challenge == "tool-calls"  # Not due.
    again.reset(store, catalog["tool-calls"], [])
    assert choose_bug(store, progress_of(store, catalog)).challenge == "tool-dispatcher"


def test_a_hunt_in_an_unpassed_challenge_counts_as_seeing_the_reference(store, catalog, tmp_path):
    has_passed(store, "tool-calls")
    for name in ("tool-calls", "chunker"):
        set_hunt(tmp_path, progress_of(store, catalog), catalog[name])
    assert store.present_round("chunker").saw_reference
    assert not store.present_round("tool-calls").saw_reference


def test_a_handout_sets_no_hunt(store, catalog, tmp_path):
    write_notebooks(tmp_path, [catalog["chunker"]], course=True)
    with pytest.raises(DrillsError, match="handout"):
        set_hunt(tmp_path, progress_of(store, catalog), catalog["chunker"])
    assert not (tmp_path / "hunts").exists()


def test_an_old_hunt_still_shows_its_bug_and_is_no_pass(store, catalog, check):
    challenge = catalog["tool-dispatcher"]
    remember(store, "hunt_1", OLD_BUG)
    sitting = HuntSitting(store, "hunt_1", challenge, OLD_BUG.key)

    failed = check(sitting, challenge, LOSES_ZERO)
    assert (failed.result.status, failed.finding, sitting.finding) == ("failed", None, None)
    assert not failed.result.first_unmet.failures[0].failure.hint
    finding = check(sitting, challenge, RIGHT).finding
    assert (finding.bug, finding.smallest, finding.yours) == (OLD_BUG, 1, 1)
    assert HuntSitting(store, "hunt_1", challenge, OLD_BUG.key).finding == finding

    overview = Overview.of(store, catalog, time.time())
    assert overview.hunts_words == "1 of 1 bug found"
    assert overview.progress.standing_of(challenge.id).state == "not_started"
    assert store.attempts(challenge.id) == []
    assert {row["challenge"] for row in store.rows("attempts")} == {"hunt:tool-dispatcher"}


def test_a_bug_that_was_shown_is_not_found(store, catalog, check):
    challenge = catalog["tool-dispatcher"]
    remember(store, "hunt_1", OLD_BUG)
    sitting = HuntSitting(store, "hunt_1", challenge, OLD_BUG.key)
    sitting.see_reference()
    assert sitting.finding.yours is None
    check(sitting, challenge, RIGHT)
    [hunt] = past_hunts(store)
    assert hunt.mend and not hunt.found


def test_a_hunt_from_another_workspace(store, catalog, check):
    challenge = catalog["tool-dispatcher"]
    bug = bugs_of(challenge)[1]
    assert HuntSitting(store, "hunt_1", challenge, bug.key).bug == bug
    unknown = HuntSitting(store, "hunt_2", challenge, OLD_BUG.key)
    verdict = check(unknown, challenge, RIGHT)
    assert (verdict.result.status, verdict.finding) == ("passed", None)
    assert [hunt.subject for hunt in past_hunts(store)] == ["hunt_1"]
    assert progress_of(store, catalog).passed == 0


def test_a_hunt_has_every_level_open(store, catalog, check):
    challenge = catalog["memory-store"]
    bug = bugs_of(challenge)[-1]
    verdict = check(HuntSitting(store, "hunt_1", challenge, bug.key), challenge, bug.planted)
    assert (verdict.result.status, verdict.opened) == ("failed", range(0))
    assert verdict.result.first_unmet.id == bug.rule


def test_a_hunts_code_in_the_challenges_own_file_is_not_recorded(store, catalog, grader):
    answer = replace(answer_from_code(catalog["tool-dispatcher"], RIGHT), exercise="hunt")
    verdict = Sitting(store, "tool-dispatcher").settle(answer, grader.grade(answer))
    assert "not recorded" in verdict.result.notes[-1] and store.rows("attempts") == []


@pytest.mark.parametrize("minutes", [15, 20, 45, 60, 90, 180])
def test_a_mock_draws_on_each_kind_that_fits(store, catalog, minutes):
    assert plan_mock(store, progress_of(store, catalog), minutes).bug is None
    has_passed(store, "retry-backoff")
    plan = plan_mock(store, progress_of(store, catalog), minutes)
    assert len({challenge.id for challenge in plan.challenges}) == len(plan.challenges)
    assert (plan.challenges[-1].id == "retry-backoff") == bool(plan.bug) == (minutes >= 20)
    assert any(challenge.levels for challenge in plan.challenges) == (minutes >= 90)
    sitting = InterviewSitting(
        None, "m", plan.challenges, minutes, plan.bug.key if plan.bug else ""
    )
    assert sum(line.par_minutes for line in sitting.scorecard.lines) <= minutes


def test_in_a_mock_only_the_written_answer_is_a_pass(store, catalog, check):
    written, hunted = catalog["tool-calls"], catalog["tool-dispatcher"]
    remember(store, "mock_1", OLD_BUG)
    sitting = InterviewSitting(store, "mock_1", [written, hunted], 20, OLD_BUG.key)
    check(sitting, written, written.reference)
    verdict = check(sitting, hunted, RIGHT)
    assert verdict.finding.bug == OLD_BUG and verdict.follow_up is None

    card = InterviewSitting(store, "mock_1", [written, hunted], 20, OLD_BUG.key).scorecard
    assert card.passed == 2 and card.closing_questions == quiz.questions_of(written)[:1]
    overview = Overview.of(store, catalog, time.time())
    assert (overview.progress.passed, overview.mocks, overview.hunts[0].found) == (1, 1, True)


def test_progress_from_the_first_release_gains_hunts_and_the_quiz(store, catalog, tmp_path):
    stored = Path(__file__).parents[1] / "workspace" / "format_1"
    shutil.copy(stored / "01_tool_dispatcher.ipynb", tmp_path)
    store.path.parent.mkdir()
    with closing(sqlite3.connect(store.path)) as database:
        database.executescript((stored / "progress.sql").read_text(encoding="utf-8"))
    attempts, file = store.attempts(), store.path.read_bytes()

    overview = Overview.of(store, catalog, time.time())
    assert overview.routes[0].done == 1 and store.path.read_bytes() == file
    set_hunt(tmp_path, overview.progress)
    quiz.rate(store, overview.deck.due[0], "knew")

    after = Overview.of(store, catalog, time.time())
    assert [hunt.bug.challenge for hunt in after.hunts] == ["tool-dispatcher"]
    assert len(after.deck.due) == len(overview.deck.due) - 1
    assert store.attempts() == attempts
