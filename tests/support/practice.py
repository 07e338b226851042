"""Model-written answers for levels and mock interviews, and ways to give a learner a past."""

import time
from dataclasses import asdict
from unittest.mock import patch

from agent_drills.exercises.kind import open_exercise
from agent_drills.exercises.mock import Interview
from agent_drills.grading.challenge import load_catalog
from agent_drills.grading.submission import Submission
from agent_drills.practice import events
from agent_drills.practice.record import Attempt
from agent_drills.practice.sitting import Sitting
from agent_drills.practice.store import store_of
from agent_drills.workspace.calls import ChallengeCall
from agent_drills.workspace.files import Work, Workspace
from support.answers import RIGHT

LEVEL_ONE = """\
class AgentMemoryStore:
    def __init__(self):
        self.users = {}

    def put(self, user, key, text):
        self.users.setdefault(user, {})[key] = text

    def get(self, user, key):
        return self.users.get(user, {}).get(key)

    def delete(self, user, key):
        return self.users.get(user, {}).pop(key, None) is not None

    def list_keys(self, user):
        return sorted(self.users.get(user, {}))
"""
"""It passes the first level of `memory-store`, and no other."""
SHOW = "def show(value):\n    return str(value)"
WITH_A_HELPER = RIGHT.replace("str(result)", "show(result)")
"""It needs the cell `SHOW`."""


def workspace_at(folder):
    return Workspace(folder, load_catalog())


def record_of(folder):
    return store_of(folder).read()


def let_time_pass(store, subject, seconds):
    """Put this much more on the clock, as if the learner had worked so long."""
    sitting = Sitting(store, subject)
    round_ = sitting.round
    again = [events.Started(round_.counts_time_away)] if round_.running else []
    sitting.add(events.ClockSet(sitting.seconds + seconds, round_.spent), *again)


def add_attempt(store, attempt, subject=None):
    """As if it had been made at its own time."""
    fields = {k: v for k, v in asdict(attempt).items() if k not in ("round", "at", "number")}
    with patch("agent_drills.practice.store.now", lambda: events.Moment(attempt.at)):
        store.add(subject or attempt.challenge, attempt.round, events.Carried(fields))


def has_passed(store, challenge_id, after_missing=(), ago=0):
    """One failed try for each rule in `after_missing`, and then a pass."""
    where = store.read().round_of(challenge_id).id, challenge_id, time.time() - ago
    for number, rule in enumerate(after_missing):
        add_attempt(store, Attempt(*where, "failed", f"# {number}", 50, missed=(rule,)))
    add_attempt(store, Attempt(*where, "passed", "# right", 100, 600))


def write_mock(folder, challenges, minutes, bug=None):
    ids, key = [challenge.id for challenge in challenges], bug.key if bug else ""
    return Interview.write(workspace_at(folder), "mock", ids=ids, minutes=minutes, bug=key)


def drill_in(folder, challenge_id="tool-dispatcher"):
    return open_exercise(workspace_at(folder), ChallengeCall.of(challenge_id))


def work_of(code):
    return Work(lambda _: Submission.of_code(code))


def check(exercise, code, number=0):
    """A Check of this code as the answer to the exercise's question of this number."""
    question, work = exercise.questions[number], work_of(code)
    return exercise.check(question, question.answer_in(work), work)
