"""What checks are written with: `rule`, `call`, `expect` and a few more.

    @rule("result")
    def test_zero(answer):
        '''A result of 0 comes back as '0'.'''
        got = call(answer.run, lambda: 0)
        expect(got).equals("0", hint="The result 0 was treated as no result." if not got else "")

A plain `assert` works too. These add what a learner needs from a failure: the calls that were
made, what was expected and what came back.
"""

import math
import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NoReturn, Self, TypeVar

import pytest

from agent_drills.grading.running.tracing import entries, forget, trace
from agent_drills.grading.running.transcript import CheckFailed, show, transcript

__all__ = [
    "Expectation",
    "call",
    "expect",
    "expect_raises",
    "for_all",
    "forget_calls",
    "rule",
    "trace",
]

T = TypeVar("T")


def rule(rule_id: str) -> pytest.MarkDecorator:
    """Mark a check as testing the rule with this id in `challenge.toml`."""
    return pytest.mark.rule(rule_id)


def call(function: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
    """Call the answer's function, method or class, so that a failure can show the call."""
    transcript.append((function, args, kwargs))
    return function(*args, **kwargs)


def forget_calls() -> None:
    """In a check that loops over cases: a failure will show only what happens from here on."""
    forget()


def expect(actual: object, what: str = "the result") -> "Expectation":
    """Begin a claim that reads "expected `what` to ...". Claims can be chained."""
    return Expectation(actual, what)


class Expectation:
    """Claims about one value. A claim's `hint` is shown if it fails."""

    def __init__(self, actual: object, what: str) -> None:
        self._actual = actual
        self._what = what

    def equals(self, expected: object, hint: str = "") -> Self:
        """Equal, and of the same kind all the way down: `True` is not 1, nor a tuple a list."""
        if not _same(self._actual, expected, tolerance=0):
            self._fail(f"be {show(expected)}", hint)
        return self

    def close_to(self, expected: object, hint: str = "", tolerance: float = 1e-9) -> Self:
        """As `equals`, but numbers, in lists and dicts too, may differ by `tolerance`."""
        if not _same(self._actual, expected, tolerance):
            self._fail(f"be {show(expected)}", hint)
        return self

    def starts_with(self, prefix: str, hint: str = "") -> Self:
        if not (isinstance(self._actual, str) and str.startswith(self._actual, prefix)):
            self._fail(f"be a string that starts with {show(prefix)}", hint)
        return self

    def contains(self, *parts: str, hint: str = "") -> Self:
        for part in parts:
            if not (isinstance(self._actual, str) and str.__contains__(self._actual, part)):
                self._fail(f"be a string that contains {show(part)}", hint)
        return self

    def lacks(self, *parts: str, hint: str = "") -> Self:
        for part in parts:
            if not isinstance(self._actual, str) or str.__contains__(self._actual, part):
                self._fail(f"be a string without {show(part)}", hint)
        return self

    def is_a(self, kind: type, hint: str = "") -> Self:
        if not isinstance(self._actual, kind):
            self._fail(f"be of type {kind.__name__}, not {type(self._actual).__name__}", hint)
        return self

    def to(self, claim: str, holds: Callable[[Any], object], hint: str = "") -> Self:
        """Any other claim: `expect(wait).to("be at most 30", lambda wait: wait <= 30)`."""
        try:
            held = holds(self._actual)
        except (TypeError, AttributeError, LookupError):  # The value has the wrong shape.
            held = False
        if not held:
            self._fail(claim, hint)
        return self

    def _fail(self, claim: str, hint: str) -> NoReturn:
        raise CheckFailed(f"{self._what} to {claim}", show(self._actual), hint)


@contextmanager
def expect_raises(kind: type[BaseException], hint: str = "") -> Iterator[None]:
    """The block must raise `kind`. Any other exception fails the check where it was raised."""
    try:
        yield
    except CheckFailed:
        raise
    except kind:
        return
    raise CheckFailed(f"{kind.__name__} to be raised", "no exception", hint)


def for_all(
    make_case: Callable[[random.Random, int], T], check: Callable[[T], object], cases: int = 20
) -> None:
    """Run `check` on seeded cases, `make_case(rng, size)`, as `size` grows from 1 to `cases`.

    After a failure, more cases up to that size are tried, and the shortest that fails is shown.
    """
    rng = random.Random(0)

    def failure_of(case: T) -> Exception | None:
        forget()
        try:
            check(case)
        except Exception as error:
            return error
        return None

    for size in range(1, cases + 1):
        case = make_case(rng, size)
        length = len(repr(case))
        if (failure := failure_of(case)) is None:
            continue
        seen = transcript.copy(), entries.copy()
        others = (make_case(rng, rng.randint(1, size)) for _ in range(100))
        for other in sorted(others, key=lambda other: len(repr(other))):
            if len(repr(other)) >= length:
                break
            if (smaller := failure_of(other)) is not None:
                failure, seen = smaller, (transcript.copy(), entries.copy())
                break
        transcript[:], entries[:] = seen
        raise failure


def _same(actual: Any, expected: object, tolerance: float) -> bool:
    """Compare by the expected value's own type, so that an `__eq__` of the answer has no say."""
    if isinstance(expected, str):
        return str.__eq__(expected, actual) is True
    if expected is None or isinstance(expected, bool):
        return actual is expected
    if isinstance(expected, (int, float)):
        if isinstance(actual, (bool, str)) or not hasattr(actual, "__float__"):
            return False
        if isinstance(actual, int) and isinstance(expected, int):
            return int.__eq__(expected, actual)
        return math.isclose(actual, expected, rel_tol=tolerance, abs_tol=tolerance)
    if isinstance(expected, (list, tuple)):
        return (
            isinstance(actual, list if isinstance(expected, list) else tuple)
            and len(actual) == len(expected)
            and all(_same(a, e, tolerance) for a, e in zip(actual, expected, strict=True))
        )
    if isinstance(expected, dict):
        return (
            isinstance(actual, Mapping)
            and expected.keys() == set(actual)
            and all(_same(actual[key], value, tolerance) for key, value in expected.items())
        )
    return isinstance(actual, type(expected)) and bool(expected == actual)
