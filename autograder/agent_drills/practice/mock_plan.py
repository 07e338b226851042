"""Puts a mock interview together from every kind of question."""

from dataclasses import dataclass

from agent_drills.grading.challenge import Challenge
from agent_drills.grading.finding.statements import Statement, statements_of
from agent_drills.grading.submission import Cell
from agent_drills.practice import hunts, mock
from agent_drills.practice.bugs import Bug
from agent_drills.practice.progress import Progress
from agent_drills.practice.store import Store


@dataclass(frozen=True)
class Plan:
    challenges: list[Challenge]
    bug: Bug | None = None
    """Planted in the last of them."""


def plan_mock(store: Store, progress: Progress, minutes: int) -> Plan:
    """It ends with a bug hunt, if a passed challenge has one and there is time for more."""
    standings = hunts.open_to_hunts(store, progress)
    challenges = {standing.challenge.id: standing.challenge for standing in standings}
    for bug in hunts.ranked_bugs(standings, hunts.past_hunts(store)):
        hunted = challenges[bug.challenge]
        left = minutes - hunts.par_minutes(hunted)
        written = _to_write(_without(progress, hunted), left)
        # The answers share one notebook, where a later definition replaces an earlier one.
        if written and all(_names(bug.planted).isdisjoint(_names(c.starter)) for c in written):
            return Plan([*written, hunted], bug)
    return Plan(_to_write(progress, minutes) or mock.choose(progress, minutes))


def _to_write(progress: Progress, minutes: int) -> list[Challenge]:
    """The weakest that fit. One has levels, if that leaves time for another question."""
    levelled = [s for s in progress.standings if s.challenge.levels and s.state != "passed"]
    for long in mock.weakest_that_fit(Progress(tuple(levelled)), minutes)[:1]:
        if rest := mock.weakest_that_fit(_without(progress, long), minutes - long.par_minutes):
            return [*rest, long]
    return mock.weakest_that_fit(progress, minutes)


def _without(progress: Progress, challenge: Challenge) -> Progress:
    return Progress(tuple(s for s in progress.standings if s.challenge.id != challenge.id))


def _names(code: str) -> set[str]:
    parts = statements_of(Cell(code, "", "script"))
    statements = (part for part in parts if isinstance(part, Statement))
    return {name for s in statements if not s.is_import for name in s.binds}
