"""Which hunt is set, what it counts for, and hunts and levels in a mock interview."""

import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

import pytest
from click import unstyle

from agent_drills.errors import DrillsError
from agent_drills.exercises.home import Home
from agent_drills.exercises.hunt import Hunt, HuntSetting, set_hunt
from agent_drills.exercises.hunt.bugs import Bug, bugs_of
from agent_drills.exercises.hunt.choosing import choose_bug, past_hunts
from agent_drills.exercises.mock import Interview, InterviewSetting
from agent_drills.exercises.mock.choosing import plan_mock
from agent_drills.exercises.overview import Overview
from agent_drills.exercises.quiz.deck import Deck, questions_of, rate
from agent_drills.practice import events
from agent_drills.practice.record import Attempt
from agent_drills.practice.review import DAY
from agent_drills.views.blocks.text import as_text
from agent_drills.workspace import again
from agent_drills.workspace.scaffold import write_notebooks
from support.answers import LOSES_ZERO, RIGHT
from support.practice import add_attempt, check, drill_in, has_passed, work_of, workspace_at

OLD_BUG = Bug("tool-dispatcher", "0 is lost", "result", "Sums come back empty.", LOSES_ZERO, RIGHT)
"""As if from a release that had another reference, and another list."""


@pytest.fixture
def workspace(tmp_path):
    return workspace_at(tmp_path)


@pytest.fixture
def store(workspace):
    return workspace.store


@pytest.fixture
def old_hunt(workspace):
    remember(workspace.store, "hunt_1", OLD_BUG)
    return Hunt(workspace, HuntSetting.of("hunt_1", OLD_BUG.key))


def remember(store, subject, bug):
    store.add(subject, subject, events.Noted("hunt", asdict(bug)))


def next_bug(workspace):
    return choose_bug(workspace.store.read(), workspace.progress())


def text(view):
    return unstyle(as_text(view))


def test_it_begins_with_the_rule_missed_most_and_repeats_no_bug_early(workspace, store, catalog):
    rule = bugs_of(catalog["chunker"])[-1].rule
    has_passed(store, "tool-calls", after_missing=[bugs_of(catalog["tool-calls"])[0].rule])
    has_passed(store, "chunker", after_missing=[rule, rule])
    every = {*bugs_of(catalog["chunker"]), *bugs_of(catalog["tool-calls"])}
    chosen = [set_hunt(workspace)[1] for _ in range(len(every) + 1)]
    assert (chosen[0].challenge, chosen[0].rule) == ("chunker", rule)
    assert set(chosen[:-1]) == every


def test_no_three_hunts_in_a_row_are_in_one_challenge(workspace, store, catalog):
    has_passed(store, "tool-calls")
    has_passed(store, "chunker", after_missing=[bug.rule for bug in bugs_of(catalog["chunker"])])
    chosen = [set_hunt(workspace)[1].challenge for _ in range(12)]
    assert max(len(list(run)) for _, run in groupby(chosen)) < 3


def test_the_rules_of_a_level_that_has_just_opened_were_not_missed(workspace, store, catalog):
    challenge = catalog["memory-store"]
    last = tuple(rule.id for rule in challenge.rules if rule.level == 4)
    add_attempt(store, Attempt("first", challenge.id, 0, "failed", "# three", 75, missed=last))
    has_passed(store, challenge.id)
    assert next_bug(workspace) == bugs_of(challenge)[0]


def test_unasked_it_spoils_no_challenge(workspace, store, catalog):
    with pytest.raises(DrillsError, match="Pass one first"):
        next_bug(workspace)
    has_passed(store, "tool-dispatcher", ago=2 * DAY)
    has_passed(store, "tool-calls")
    assert next_bug(workspace).challenge == "tool-calls"  # Not due.
    again.reset(store, catalog["tool-calls"], [])
    assert next_bug(workspace).challenge == "tool-dispatcher"


def test_a_hunt_in_an_unpassed_challenge_counts_as_seeing_the_reference(workspace, store, catalog):
    has_passed(store, "tool-calls")
    for name in ("tool-calls", "chunker"):
        set_hunt(workspace, catalog[name])
    assert store.read().round_of("chunker").saw_reference
    assert not store.read().round_of("tool-calls").saw_reference


def test_a_handout_sets_no_hunt(workspace, catalog, tmp_path):
    write_notebooks(tmp_path, [catalog["chunker"]], course=True)
    with pytest.raises(DrillsError, match="handout"):
        set_hunt(workspace, catalog["chunker"])
    assert not (tmp_path / "hunts").exists()


def test_an_old_hunt_still_shows_its_bug_and_is_no_pass(workspace, old_hunt):
    failed = check(old_hunt, LOSES_ZERO)
    assert (failed.result.status, old_hunt.outcome()) == ("failed", [])
    assert OLD_BUG.name not in text(failed.view)
    assert not failed.result.first_unmet.failures[0].failure.hint
    mended = text(check(old_hunt, RIGHT).view)
    assert (
        OLD_BUG.name in mended and "You changed 1 line. The reference differs in 1 line" in mended
    )
    assert text(Hunt(workspace, old_hunt.call).outcome()) in mended

    overview = Overview(workspace)
    assert "1 of 1 bug found" in text(Home(overview).status())
    assert overview.progress.standing_of("tool-dispatcher").state == "not_started"
    assert workspace.store.read().attempts() == []


def test_a_bug_that_was_shown_is_not_found(store, old_hunt):
    old_hunt.end(work_of(LOSES_ZERO))
    shown = text(old_hunt.outcome())
    assert OLD_BUG.name in shown and "You changed" not in shown
    check(old_hunt, RIGHT)
    [hunt] = past_hunts(store.read())
    assert hunt.mend and not hunt.found


def test_a_hunt_from_another_workspace(workspace, store, catalog):
    bug = bugs_of(catalog["tool-dispatcher"])[1]
    assert Hunt(workspace, HuntSetting.of("hunt_1", bug.key)).question.bug == bug
    verdict = check(Hunt(workspace, HuntSetting.of("hunt_2", OLD_BUG.key)), RIGHT)
    assert verdict.result.status == "passed" and "The bug" not in text(verdict.view)
    assert [hunt.round.subject for hunt in past_hunts(store.read())] == ["hunt_1"]
    assert workspace.progress().passed == 0


def test_a_hunt_has_every_level_open(workspace, catalog):
    bug = bugs_of(catalog["memory-store"])[-1]
    verdict = check(Hunt(workspace, HuntSetting.of("hunt_1", bug.key)), bug.planted)
    assert (verdict.result.status, verdict.opened) == ("failed", range(0))
    assert verdict.result.first_unmet.id == bug.rule


def test_a_hunts_code_in_the_challenges_own_file_does_not_count(store, tmp_path):
    drill = drill_in(tmp_path)
    verdict = check(drill, f"# agent-drills hunt in tool-dispatcher\n{RIGHT}")
    assert "does not count" in verdict.result.notes[-1]
    assert (drill.state, store.read().attempts()) == ("open", [])


@pytest.mark.parametrize("minutes", [15, 20, 45, 60, 90, 180])
def test_a_mock_draws_on_each_kind_that_fits(workspace, store, minutes):
    assert plan_mock(store.read(), workspace.progress(), minutes)[1] is None
    has_passed(store, "retry-backoff")
    challenges, bug = plan_mock(store.read(), workspace.progress(), minutes)
    ids = [challenge.id for challenge in challenges]
    assert len(set(ids)) == len(ids)
    assert (ids[-1] == "retry-backoff") == bool(bug) == (minutes >= 20)
    assert any(challenge.levels for challenge in challenges) == (minutes >= 90)
    call = InterviewSetting.of("m", ids, minutes, bug=bug.key if bug else "")
    assert sum(q.par_minutes for q in Interview(workspace, call).questions) <= minutes


def test_in_a_mock_only_the_written_answer_is_a_pass(workspace, store, catalog):
    written = catalog["tool-calls"]
    remember(store, "mock_1", OLD_BUG)
    call = InterviewSetting.of("mock_1", [written.id, "tool-dispatcher"], 20, (), OLD_BUG.key)
    interview = Interview(workspace, call)
    check(interview, written.reference)
    mended = text(check(interview, RIGHT, 1).view)
    assert OLD_BUG.name in mended and "interviewer" not in mended

    interview.end(work_of(""))
    card = text(Interview(workspace, call).outcome())
    assert "2 of 2 passed" in card and questions_of(written)[0].text in card
    assert questions_of(catalog["tool-dispatcher"])[0].text not in card
    overview = Overview(workspace)
    assert (overview.progress.passed, overview.summaries["mock"].done) == (1, 1)
    assert past_hunts(store.read())[0].found


def test_progress_from_the_first_release_gains_hunts_and_the_quiz(workspace, store, tmp_path):
    stored = Path(__file__).parents[1] / "workspace" / "format_1"
    shutil.copy(stored / "01_tool_dispatcher.ipynb", tmp_path)
    store.path.parent.mkdir()
    with closing(sqlite3.connect(store.path)) as database:
        database.executescript((stored / "progress.sql").read_text(encoding="utf-8"))
    attempts, file = store.read().attempts(), store.path.read_bytes()

    def due():
        return Deck.of(store.read(), workspace.progress(), time.time()).due

    assert Overview(workspace).routes[0].done == 1 and store.path.read_bytes() == file
    first, *others = due()
    set_hunt(workspace)
    rate(store, first, "knew")
    assert [hunt.bug.challenge for hunt in past_hunts(store.read())] == ["tool-dispatcher"]
    assert (due(), store.read().attempts()) == (others, attempts)
