"""Puts a mock interview together: the weakest challenges that fit, and a bug hunt."""

from agent_drills.errors import DrillsError
from agent_drills.exercises.hunt.bugs import Bug
from agent_drills.exercises.hunt.choosing import open_to_hunts, past_hunts, ranked_bugs
from agent_drills.exercises.hunt.question import BugQuestion
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.finding.statements import Statement, statements_of
from agent_drills.grading.submission import Cell
from agent_drills.practice.progress import Progress, Standing
from agent_drills.practice.record import Record

_LONG_MINUTES, _LONGEST_TESTS = 90, 15


def to_test(progress: Progress, minutes: int) -> Challenge | None:
    """A long interview also asks for the tests of a short challenge: that passed longest ago."""
    passed = [s for s in progress.standings if s.passes and s.challenge.is_bundled]
    short = [s for s in passed if s.challenge.par_minutes <= _LONGEST_TESTS]
    # With fewer, it would take the place of the bug hunt.
    if minutes < _LONG_MINUTES or not short or len(passed) < 2:
        return None
    return min(short, key=lambda standing: standing.passes[-1].number).challenge


def plan_mock(
    record: Record, progress: Progress, minutes: int
) -> tuple[list[Challenge], Bug | None]:
    """The last has a bug planted in it, if a passed challenge has one and there is time for it."""
    standings = open_to_hunts(record, progress)
    for bug in ranked_bugs(standings, past_hunts(record)):
        hunted = progress.standing_of(bug.challenge).challenge
        written = _to_write(without(progress, hunted), minutes - BugQuestion(hunted).par_minutes)
        # The answers share one notebook, where a later definition replaces an earlier one.
        if written and all(_names(bug.planted).isdisjoint(_names(c.starter)) for c in written):
            return [*written, hunted], bug
    if written := _to_write(progress, minutes):
        return written, None
    challenges = (standing.challenge for standing in progress.standings)
    shortest = min(c.par_minutes for c in challenges if not c.install_advice)
    raise DrillsError(f"No challenge fits in {minutes} minutes. The shortest takes {shortest}.")


def _to_write(progress: Progress, minutes: int) -> list[Challenge]:
    """The weakest that fit. One has levels, if that leaves time for another question."""
    levelled = [s for s in progress.standings if s.challenge.levels and s.state != "passed"]
    for long in weakest_that_fit(Progress(tuple(levelled)), minutes)[:1]:
        if rest := weakest_that_fit(without(progress, long), minutes - long.par_minutes):
            return [*rest, long]
    return weakest_that_fit(progress, minutes)


def weakest_that_fit(progress: Progress, minutes: int) -> list[Challenge]:
    """The weakest challenges whose par times fit into `minutes`, weakest first."""
    standings = [s for s in progress.standings if not s.challenge.install_advice]
    chosen = []
    left = minutes
    for standing in sorted(standings, key=_strength):
        if standing.challenge.par_minutes <= left:
            chosen.append(standing.challenge)
            left -= standing.challenge.par_minutes
    return chosen


def _strength(standing: Standing) -> tuple[int, float]:
    if standing.state == "in_progress":
        return 0, standing.checks[-1].score
    if standing.help_last_time:
        return 1, -standing.misses.total()
    if standing.state == "not_started":
        return 2, 0
    return 3, standing.due or 0


def without(progress: Progress, challenge: Challenge | None) -> Progress:
    return Progress(tuple(s for s in progress.standings if s.challenge != challenge))


def _names(code: str) -> set[str]:
    parts = statements_of(Cell(code, "", "script"))
    statements = (part for part in parts if isinstance(part, Statement))
    return {name for s in statements if not s.is_import for name in s.binds}
