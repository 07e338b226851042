"""Takes one answer through some checks, in as many workers as its hangs and crashes need."""

import re
import secrets
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal, Self

from agent_drills.basics.text import cut, printable
from agent_drills.errors import DrillsError, MachineError
from agent_drills.grading.program import MODULE_NAMES, Program
from agent_drills.grading.results import (
    TRACE_WORDS,
    CheckResult,
    Failure,
    Location,
    Outcome,
    TraceLine,
)
from agent_drills.grading.running.jobs import (
    LIST_THE_TESTS,
    TO_START,
    CheckFile,
    Ending,
    Job,
    Runner,
    TimeLimit,
)
from agent_drills.grading.running.tracing import MOST_LINES

MOST_TIMEOUTS = 3
MOST_STUCK_STEPS = 10
IMPORT_SECONDS = 15.0

# Each is a multiple of the CPU time that one check may take.
ASLEEP_FACTOR = 3
LATER_TIMEOUT_FACTOR = 0.25
SET_UP_FACTOR = 10
ALL_SET_UP_FACTOR = 30
OTHER_STEP_FACTORS = {"short_limits": 1, "long_limits": 5}

Pass = Literal["quick", "short_limits", "long_limits"]
"""Only the statements that the answer refers to, or the whole notebook. Its other statements get
short limits where they are taken for demos, and long ones where the answer seems to lack set-up."""

_START, _IMPORTS = -2, -1  # The stages before the first step.
_SKIPPED = Failure(f"Not run, because {MOST_TIMEOUTS} other checks had run out of time.")
_FORGED = "The code wrote into the grader's own records."


class BrokenChecksError(DrillsError):
    """A challenge's checks cannot be collected. This is its author's to mend."""


@dataclass(frozen=True, eq=False)
class CheckInfo:
    file: CheckFile
    number: int
    name: str
    rule: str | None
    passed: CheckResult
    """Shared by every answer that passes, which keeps a large class small in memory."""

    def failed(self, failure: Failure, outcome: Outcome = "failed") -> CheckResult:
        return CheckResult(self.name, outcome, failure, self.file.hidden, self.passed.id)


def collect(runner: Runner, file: CheckFile) -> list[CheckInfo]:
    with closing(runner.run(Job(file))) as events:
        match next(events):
            case ["checks", checks]:
                return [
                    CheckInfo(
                        file, n, name, rule, CheckResult(name, "passed", None, file.hidden, id_)
                    )
                    for n, (name, rule, id_) in enumerate(checks)
                ]
            case ["fault", fault]:
                raise BrokenChecksError(f"{file.path}: the checks cannot be loaded. {fault}")
    raise MachineError(f"{file.path}: the process that loads the checks ended or hung.")


class Examination:
    """After `run`, either `error` says why nothing was checked, or `results` are complete.

    The `checks` are of one file. `timeouts` is how many are taken to have run out of time already.
    """

    def __init__(
        self,
        program: Program,
        checks: Sequence[CheckInfo],
        timeout: float,
        kind: Pass = "quick",
        timeouts: int = 0,
        stop_at_failure: bool = False,
    ) -> None:
        self.kind = kind
        self.results: dict[CheckInfo, CheckResult] = {}
        self.notes: list[str] = []
        self.dropped: set[int] = set()
        self.error: str | None = None
        self.location: Location | None = None
        self.tampered = False
        self.own_tests: list[str] = []
        """Their ids, if the check was to list them."""
        self.lacking: set[CheckInfo] = set()
        """The checks that failed for want of a name, a key or a file, which set-up might give."""
        self._program = program
        self._timeout = timeout
        self._stop_at_failure = stop_at_failure
        self._checks = checks
        tokens = secrets.token_bytes(8 * len(checks)).hex(" ", 8).split()  # In one system call.
        self._waiting = deque(zip(checks, tokens, strict=True))
        self._steps: deque[int] = deque()
        self._timeouts, self._stuck_steps = timeouts, 0
        self._load: Literal["due", "running", "done"] = "due"
        self._advanced = self._crowded = self._load_once = False
        self._ended_at: set[tuple[int | None, int]] = set()
        self._passed_before: set[CheckInfo] = set()

    def run(self, runner: Runner) -> Self:
        while self._waiting and not self.error:
            kept = self._program.indices(self.kind != "quick", self.dropped)
            given = list(self._waiting)
            self._steps = deque([_START, _IMPORTS, *kept])
            self._advanced = self._crowded = False
            self._load = "due"
            with closing(runner.run(self._job(kept))) as events:
                last = next(event for event in events if not self._accept(event))
            if self._waiting and not self.error and not self._crowded:
                self._blame(last if isinstance(last, Ending) else Ending("crashed", _FORGED))
                self._check_the_passed_again(given)
        if self.error:
            self.results.clear()
        return self

    def with_outcome(self, *outcomes: Outcome) -> list[CheckInfo]:
        results = self.results
        return [c for c in self._checks if c in results and results[c].outcome in outcomes]

    def _job(self, steps: list[int]) -> Job:
        return Job(
            self._checks[0].file,
            steps=tuple(self._program.steps[index].compiled for index in steps),
            imports=self._program.imports,
            checks=tuple((check.number, token) for check, token in self._waiting),
            stop_at_failure=self._stop_at_failure,
            sources=self._program.sources,
            files=self._program.files,
            module_name=MODULE_NAMES[self.kind != "quick"],
            shorten_sleeps=self.kind == "short_limits",
            set_up_seconds=max(IMPORT_SECONDS, self._timeout * ALL_SET_UP_FACTOR),
            load_once=self._load_once,
            own_tests={c.number: c.name for c, _ in self._waiting if c.file.for_own_tests},
            given=self._program.given,
            given_names=self._program.given_names,
            time_limits=(
                TO_START,
                *(TimeLimit(s, s) for s in map(self._seconds_for_step, [_IMPORTS, *steps])),
                *(self._limit_of(check) for check, _ in self._waiting),
            ),
            to_load=TimeLimit(self._timeout * SET_UP_FACTOR, self._timeout * SET_UP_FACTOR),
        )

    def _check_the_passed_again(self, given: list[tuple[CheckInfo, str]]) -> None:
        """A worker looks for changes to the grader as it ends. This one did not get that far."""
        if self._stop_at_failure and not self._waiting:
            return
        for check, token in given:
            if self.results.get(check) is check.passed:
                del self.results[check]
                self._passed_before.add(check)
                self._waiting.append((check, token))

    def _limit_of(self, check: CheckInfo) -> TimeLimit:
        """An answer that has hung once has lost its pass, so it gets less time."""
        is_short = self._timeouts and check not in self._passed_before
        seconds = self._timeout * (LATER_TIMEOUT_FACTOR if is_short else 1)
        return TimeLimit(seconds, seconds * ASLEEP_FACTOR)

    def _seconds_for_step(self, index: int) -> float:
        step = None if index == _IMPORTS else self._program.steps[index]
        if step and not step.essential and self._stuck_steps >= MOST_TIMEOUTS:
            return self._timeout * LATER_TIMEOUT_FACTOR
        if step is None or (step.imports and not step.essential):
            return max(IMPORT_SECONDS, self._timeout)
        return self._timeout * (SET_UP_FACTOR if step.quick else OTHER_STEP_FACTORS[self.kind])

    def _accept(self, event: Any) -> bool:
        """Take only the event that is due, since the answer can write some too. True to go on."""
        starting = bool(self._steps) and self._steps[0] == _START
        checking = bool(self._waiting) and not self._steps
        match event:
            case ["broken" | "fault", cause] if starting:
                raise MachineError(f"The process for the checks could not be set up: {cause}.")
            case ["ready"] if starting:
                self._steps.popleft()
            case ["step"] if self._steps:
                self._steps.popleft()
            case ["step", facts] if self._steps:
                self._drop(self._steps.popleft(), self._failure(facts))
            case ["loading"] if checking and self._load == "due":
                self._load = "running"
            case ["loaded"] if self._load == "running":
                self._load = "done"
            case ["passed", token] if checking and token == self._waiting[0][1]:
                self._finish(self._waiting[0][0].passed)
            case ["listed", list(ids)] if checking and self._waiting[0][0].number == LIST_THE_TESTS:
                self.own_tests = list(map(str, ids))
                self._finish(self._waiting[0][0].passed)
            case ["failed", facts] if checking:
                if isinstance(facts, dict) and facts.get("lacking"):
                    self.lacking.add(self._waiting[0][0])
                self._fail("failed", self._failure(facts))
            case ["tampered", what]:
                self.tampered = True
                self.error = (
                    f"The code changes the grader itself ({_text(what)}), so it has no pass."
                )
            case ["crowded"] if self._advanced:
                self._crowded = True
                return False
            case _:
                return False
        return bool(self._waiting) and not self.error

    def _blame(self, ending: Ending) -> None:
        """The worker ended early, which costs the step or the check that it was in."""
        if self._steps and self._steps[0] == _START:
            raise MachineError("The process for the checks ended or hung before it was ready.")
        at = (self._steps[0] if self._steps else None, self._waiting[0][0].number)
        if ending.by_itself and at not in self._ended_at:
            # On Windows, being killed looks like exiting. It is the answer's doing if it recurs.
            self._ended_at.add(at)
            return
        failure = self._failure(ending.facts, ending.summary)
        if self._steps and ending.outcome == "not_here" and self._is_needed(self._steps[0]):
            raise MachineError(ending.summary)
        if self._steps:
            self._stuck_steps += 1
            self._drop(self._steps[0], failure, stuck=True)
        elif self._load == "running" and not self._load_once:
            self._load_once = True
        else:
            self._lose_the_check(ending.outcome, failure)

    def _is_needed(self, index: int) -> bool:
        return index == _IMPORTS or self._program.steps[index].quick

    def _lose_the_check(self, outcome: Outcome, failure: Failure) -> None:
        rule = self._waiting[0][0].rule
        self._fail(outcome, failure)
        if outcome == "timeout":
            self._timeouts += 1
            if self._timeouts >= MOST_TIMEOUTS:
                self._skip_the_rest(_SKIPPED)
            # That rule is lost, and its other checks are the likeliest to hang too: they go last.
            self._waiting = deque(sorted(self._waiting, key=lambda item: item[0].rule == rule))

    def _drop(self, index: int, failure: Failure, stuck: bool = False) -> None:
        cause = "\n    ".join([failure.summary, *(": ".join(line) for line in failure.lines[-1:])])
        if index == _IMPORTS or self._program.steps[index].essential:
            self.error = f"The answer cannot be loaded. {cause}"
            self.location = failure.locations[-1] if failure.locations else None
            return
        step = self._program.steps[index]
        self.dropped.add(index)
        if not step.replaced and (step.quick or (stuck and self.kind == "long_limits")):
            self.notes.append(f"The statement in {step.where}, was left out. {cause}")
        if self._stuck_steps >= MOST_STUCK_STEPS:
            self.error = f"The code has {MOST_STUCK_STEPS} statements that hang or crash."

    def _fail(self, outcome: Outcome, failure: Failure) -> None:
        self._finish(self._waiting[0][0].failed(failure, outcome))
        if self._stop_at_failure and outcome != "not_here":
            self._skip_the_rest(Failure("Not run, because another check had failed."))

    def _finish(self, result: CheckResult) -> None:
        self.results[self._waiting.popleft()[0]] = result
        self._advanced, self._load = True, "due"

    def _skip_the_rest(self, why: Failure) -> None:
        waiting, self._waiting = self._waiting, deque()
        for check, token in waiting:
            if check in self._passed_before and not self._stop_at_failure:
                self._waiting.append((check, token))
            else:
                self.results[check] = check.failed(why, "skipped")

    def _failure(self, facts: Any, summary: str = "") -> Failure:
        try:
            locations = tuple(Location(_text(p), int(n)) for p, n in facts.get("lines", ())[:10])
            texts = ("expected", "actual", "printed", "hint", "raised")
            return Failure(
                summary=summary or _text(facts.get("summary", "")),
                calls=tuple(map(_text, facts.get("calls", ())[:10])),
                lines=tuple((str(at), _text(self._program.line(*at))) for at in locations),
                locations=locations,
                trace=tuple(_trace_line(*line) for line in facts.get("trace", ())[:MOST_LINES]),
                **{key: _text(facts.get(key, "")) for key in texts},
            )
        except (TypeError, ValueError, AttributeError, KeyError, OverflowError):
            return Failure(summary or _FORGED)


def _trace_line(kind: Any, name: Any, text: Any, agent: Any, seconds: Any) -> TraceLine:
    at = "" if seconds is None else f"{float(seconds):g} s"
    return TraceLine(kind, TRACE_WORDS[kind].format(_text(name)), _text(text), _text(agent), at)


_NOISE = re.compile(
    r" at 0x[0-9a-fA-F]+(?=>)"  # It differs from run to run, and so does the next.
    r"|(?<=Stack overflow) \(used \d+ kB\)"
    r"|(?<![\w.])(?:[\w.]+\.<locals>\.)+"
    r"|\bagent_drills_challenges\.(?:scripted|\w+\.\w+)\."
)


def _text(value: object) -> str:
    """Text from the answer, the same on every run, and safe for a terminal, XML and UTF-8."""
    return printable(_NOISE.sub("", cut(str(value), 1500)))
