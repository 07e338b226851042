"""When a passed challenge is due again."""

from collections.abc import Iterable

from agent_drills.basics.text import count
from agent_drills.grading.challenge import Challenge
from agent_drills.practice.record import Attempt

DAY = 24 * 60 * 60
INTERVALS = (DAY // 2, 1 * DAY, 3 * DAY, 7 * DAY, 21 * DAY)
"""Unaided passes climb from the second to the last. The first is for those that had help."""


def help_had(attempt: Attempt, challenge: Challenge) -> str | None:
    """Why a pass counts for less, if it does."""
    if attempt.saw_reference:
        return "after seeing the reference"
    if attempt.hints:
        return "with hints"
    if (attempt.seconds or 0) > challenge.limit_minutes * 60:
        return "over the limit"
    return None


def due_at(passes: Iterable[Attempt], challenge: Challenge) -> float | None:
    """`passes` holds the first pass of each round, oldest first."""
    level, due = 0, None
    for attempt in passes:
        if attempt.saw_reference:
            level = 0
        elif help_had(attempt, challenge):
            level = max(level - 1, 0)
        # Three passes in one evening are not three days of remembering; an hour early is fine.
        elif due is None or attempt.at >= due - INTERVALS[level] / 4:
            level = min(level + 1, len(INTERVALS) - 1)
        due = attempt.at + INTERVALS[level]
    return due


def wait_words(wait: float) -> str:
    """Such as "now", "in 12 hours" or "in 3 days"."""
    if wait <= 0:
        return "now"
    hours = max(round(wait / 3600), 1)
    return f"in {count(hours, 'hour') if hours < 20 else count(round(wait / DAY), 'day')}"
