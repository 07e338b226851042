"""What grading gives. Every view, from the terminal to JSON, is a function of these."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

Status = Literal["passed", "failed", "not_started", "error"]
Outcome = Literal["passed", "failed", "timeout", "crashed", "skipped", "not_here"]
"""The last is for a check that a browser cannot run on this answer. It neither passes nor fails."""


class Location(NamedTuple):
    """A line of a learner's code, counted from 1, in the cell that has this `place`."""

    place: str
    line: int

    def __str__(self) -> str:
        return f"{self.place}, line {self.line}"


TRACE_WORDS = {
    "check": "check",
    "sent": "to {}",
    "said": "{} says",
    "call": "call",
    "result": "{} gives",
    "raised": "{} raises",
    "sleep": "sleep",
    "print": "print",
    "gap": "...",
}
"""The label of each kind of `TraceLine`, with a place for the model's or the tool's name."""


class TraceLine(NamedTuple):
    """One thing that happened during a check."""

    kind: str
    label: str
    text: str
    agent: str = ""
    at: str = ""
    """The time on the check's own clock, if it has one."""


@dataclass(frozen=True, slots=True)
class Failure:
    """Why a check did not pass. Any part may be empty."""

    summary: str = ""
    """What happened, if it was not a wrong value: an exception, a hang or a crash."""
    calls: tuple[str, ...] = ()
    expected: str = ""
    actual: str = ""
    lines: tuple[tuple[str, str], ...] = ()
    """The learner's own lines on the way there, outermost first, as (where, code)."""
    printed: str = ""
    hint: str = ""
    locations: tuple[Location, ...] = ()
    """Where each of `lines` is, for a view that links to it."""
    raised: str = ""
    """The name of the exception's class, if there was one."""
    trace: tuple[TraceLine, ...] = ()
    """Where the check drives a model, a tool or a clock. What was printed is in it too."""

    @property
    def parts(self) -> list[tuple[str, str]]:
        """The parts that are not empty, each with its label, in the order in which to read them."""
        parts = [
            ("Called", "\n".join(self.calls)),
            ("Expected", self.expected),
            ("Got", self.actual),
            ("Problem", self.summary),
            ("Where", "\n".join(f"{where}: {code}" for where, code in self.lines)),
            ("Printed", "" if self._has_every_print else self.printed),
            ("Hint", self.hint),
            ("Trace", "\n".join(self._trace_rows)),
        ]
        return [(label, text) for label, text in parts if text]

    @property
    def _has_every_print(self) -> bool:
        traced = "".join(line.text for line in self.trace if line.kind == "print")
        return "".join(traced.split()) == "".join(self.printed.split())

    @property
    def _trace_rows(self) -> Iterator[str]:
        columns = [(line.at, line.agent, line.label) for line in self.trace]
        widths = [max(map(len, column)) for column in zip(*columns, strict=True)]
        for line, cells in zip(self.trace, columns, strict=True):
            head = "".join(f"{c:{w}}  " for c, w in zip(cells, widths, strict=True) if w)
            yield head + line.text.replace("\n", "\n" + " " * len(head))

    def __str__(self) -> str:
        margin = "\n" + " " * 10
        return "\n".join(
            f"{label + ':':10}" + text.replace("\n", margin) for label, text in self.parts
        )


@dataclass(frozen=True, slots=True)
class CheckResult:
    name: str
    outcome: Outcome
    failure: Failure | None = None
    hidden: bool = False
    """It is from `hidden_checks.py`."""
    id: str = ""
    """What pytest calls it, such as `test_zero[empty]`."""

    def concealed(self) -> "CheckResult":
        """A hidden check keeps only whether it passed. Its name, or a time-out, could say more."""
        if not self.hidden:
            return self
        if self.outcome == "passed":
            return CheckResult("A hidden check", "passed", hidden=True)
        return CheckResult("A hidden check", "failed", Failure("Its inputs are not shown."), True)

    @property
    def can_be_replayed(self) -> bool:
        return bool(self.id) and not self.hidden and self.outcome != "skipped"

    @property
    def message(self) -> str:
        return str(self.failure or "")


@dataclass(frozen=True, slots=True)
class RuleResult:
    id: str
    tier: Literal["core", "stretch"]
    text: str
    checks: tuple[CheckResult, ...] = ()
    level: int = 1

    @property
    def met(self) -> bool:
        return bool(self.checks) and all(check.outcome == "passed" for check in self.checks)

    @property
    def failures(self) -> list[CheckResult]:
        """The checks that did not pass, with those that were never run last."""
        unpassed = (check for check in self.checks if check.outcome not in ("passed", "not_here"))
        return sorted(unpassed, key=lambda check: check.outcome == "skipped")

    @property
    def why_not_here(self) -> str:
        """Empty unless it is neither met nor missed."""
        unrun = (c.failure.summary for c in self.checks if c.failure and c.outcome == "not_here")
        return "" if self.failures else next(unrun, "")


class Share(NamedTuple):
    """Such as 27 of 35 "wrong answers caught"."""

    done: int
    total: int
    words: str


@dataclass(frozen=True, slots=True)
class Result:
    """The verdict on one answer, or on a file that gave none."""

    source: str
    challenge: str | None
    status: Status
    score: float = 0.0
    notes: tuple[str, ...] = ()
    rules: tuple[RuleResult, ...] = ()
    student: str | None = None
    dropped_steps: frozenset[int] = frozenset()
    """The steps of the answer's program that failed or hung, and that it was checked without."""
    whole_notebook: bool = False
    """It did better with every statement run than with only those that it refers to."""
    exercise: str | None = None
    """As its answer's. With one, it counts toward no score."""
    location: Location | None = None
    """Where the fault is, if the status is `error` and one line is to blame."""
    share: Share | None = None
    """What the score is, where it is not the share of the rules that are met."""

    @classmethod
    def of_error(cls, source: object, cause: object, student: str | None = None) -> "Result":
        """For a file or a folder that gave no answer."""
        return cls(str(source), None, "error", notes=(str(cause),), student=student)

    @property
    def level(self) -> int:
        """The level to work on: the first with a core rule that is not met, or else the last."""
        last = max((rule.level for rule in self.rules), default=1)
        return min((rule.level for rule in self.core if not rule.met), default=last)

    def up_to_level(self, level: int) -> "Result":
        """Without the rules of later levels, which a learner has not been shown yet."""
        return replace(self, rules=tuple(rule for rule in self.rules if rule.level <= level))

    def concealed(self) -> "Result":
        """What a student may see while the hidden checks are secret."""
        rules = (replace(r, checks=tuple(c.concealed() for c in r.checks)) for r in self.rules)
        return replace(self, rules=tuple(rules))

    @property
    def core(self) -> list[RuleResult]:
        return [rule for rule in self.rules if rule.tier == "core"]

    @property
    def stretch(self) -> list[RuleResult]:
        return [rule for rule in self.rules if rule.tier == "stretch"]

    @property
    def was_checked(self) -> bool:
        return self.status in ("passed", "failed")

    @property
    def first_unmet(self) -> RuleResult | None:
        """The rule to look at first: a core rule before a stretch one."""
        failing = (rule for rule in self.core + self.stretch if rule.failures)
        return min(failing, key=lambda rule: rule.failures[0].outcome == "skipped", default=None)


@dataclass(frozen=True, slots=True)
class Ungraded:
    """An answer that has no result, because the machine or the challenge's checks failed."""

    source: str
    challenge: str
    cause: str
    student: str | None = None


def mean_score(results: Iterable[Result], challenge_ids: Sequence[str]) -> float:
    """The mean over these challenges of the best score for each. One with no result counts 0."""
    best = dict.fromkeys(challenge_ids, 0.0)
    for result in results:
        if result.challenge in best and not result.exercise:
            best[result.challenge] = max(best[result.challenge], result.score)
    return round(sum(best.values()) / len(best), 1) if best else 0.0
