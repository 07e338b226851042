"""Grades are exact fractions until they are shown, so that each is rounded only once."""

from fractions import Fraction
from math import floor

from agent_drills.grading.results import Result


def exact(number: float | Fraction) -> Fraction:
    """The number as a person wrote it: 0.1 is a tenth."""
    return number if isinstance(number, Fraction) else Fraction(str(number))


def rounded(number: Fraction, places: int = 2) -> float:
    """A half goes away from zero."""
    step = Fraction(1, 10) ** places
    steps = floor(abs(number) / step + Fraction(1, 2))
    return float(step * (steps if number >= 0 else -steps))


def shown(number: Fraction | None, places: int = 2) -> str:
    """Such as "16.67" or "20". None gives an empty text."""
    if number is None:
        return ""
    return f"{rounded(number, places):.12g}"


def share_met(result: Result | None, stretch: bool) -> Fraction:
    """`Result.score` before it was rounded, from 0 to 1."""
    if result and result.share:
        return Fraction(result.share.done, result.share.total or 1)
    rules = (result.rules if stretch else result.core) if result and result.was_checked else ()
    return Fraction(sum(rule.met for rule in rules), len(rules) or 1)
