"""Takes one answer through some checks, in as many workers as its hangs and crashes need."""

import re
import secrets
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from agent_drills.basics.text import cut, printable
from agent_drills.errors import MachineError
from agent_drills.grading.program import MODULE_NAMES, Program
from agent_drills.grading.results import CheckResult, Failure, Location, Outcome
from agent_drills.grading.running.launchers import START_SECONDS, Launcher
from agent_drills.grading.running.limits import TimeLimit
from agent_drills.grading.running.supervisor import Ending, supervise
from agent_drills.grading.running.worker.job import Job

MOST_TIMEOUTS = 3
MOST_STUCK_STEPS = 10
IMPORT_SECONDS = 15.0

# Each is a multiple of the CPU time that one check may take.
ASLEEP_FACTOR = 3
LATER_TIMEOUT_FACTOR = 0.25
SET_UP_FACTOR = 10
ALL_SET_UP_FACTOR = 30
OTHER_STEP_FACTORS = {"hurried": 1, "patient": 5}

Pass = Literal["quick", "hurried", "patient"]
"""Only the statements that the answer refers to; or the whole notebook, where the others are taken
for demos, or for set-up that the answer lacks."""

_START, _IMPORTS = -2, -1  # The stages before the first step.
_SKIPPED = Failure(f"Not run, because {MOST_TIMEOUTS} other checks had run out of time.")


@dataclass(frozen=True)
class CheckInfo:
    number: int
    name: str
    rule: str | None
    passed: CheckResult
    """Shared by every answer that passes, which keeps a large class small in memory."""


class Examination:
    """After `run`, either `error` says why nothing was checked, or `results` are complete."""

    def __init__(
        self,
        program: Program,
        checks: Sequence[CheckInfo],
        timeout: float,
        stop_at_failure: bool,
        kind: Pass = "quick",
    ) -> None:
        self.results: dict[int, CheckResult] = {}
        self.notes: list[str] = []
        self.dropped: set[int] = set()
        self.error: str | None = None
        self.location: Location | None = None
        self.tampered = False
        self.lacking: set[int] = set()
        """The checks that failed for want of a name, a key or a file, which set-up might give."""
        self._program = program
        self._timeout = timeout
        self._stop_at_failure = stop_at_failure
        self._kind = kind
        tokens = secrets.token_bytes(8 * len(checks)).hex(" ", 8).split()  # In one system call.
        self._waiting = deque(zip(checks, tokens, strict=True))
        self._steps: deque[int] = deque()
        self._timeouts = self._stuck_steps = 0
        self._load: Literal["due", "running", "done"] = "due"
        self._advanced = self._crowded = self._load_once = False
        self._ended_at: set[tuple[int | None, int]] = set()
        self._passed_before: set[int] = set()

    def run(self, launcher: Launcher, checks_path: str) -> None:
        whole = self._kind != "quick"
        while self._waiting and not self.error:
            kept = self._program.indices(whole, self.dropped)
            given = list(self._waiting)
            job = Job(
                checks_path,
                steps=tuple(self._program.steps[index].compiled for index in kept),
                imports=self._program.imports,
                checks=tuple((check.number, token) for check, token in self._waiting),
                stop_at_failure=self._stop_at_failure,
                sources=self._program.sources,
                module_name=MODULE_NAMES[whole],
                hurried=self._kind == "hurried",
                set_up_seconds=max(IMPORT_SECONDS, self._timeout * ALL_SET_UP_FACTOR),
                load_once=self._load_once,
            )
            self._steps = deque([_START, _IMPORTS, *kept])
            self._advanced = self._crowded = False
            self._load = "due"
            ending = supervise(launcher, job, self._accept, self._time_limit)
            if self._waiting and not self.error and not self._crowded:
                self._blame(ending)
                self._doubt_the_passes(given)

    def _doubt_the_passes(self, given: list[tuple[CheckInfo, str]]) -> None:
        """A worker looks for changes to the grader as it ends. This one did not get that far."""
        if self._stop_at_failure and not self._waiting:
            return
        for check, token in given:
            if self.results.get(check.number) is check.passed:
                del self.results[check.number]
                self._passed_before.add(check.number)
                self._waiting.append((check, token))

    def _time_limit(self) -> TimeLimit:
        if not self._steps and self._load != "running":
            # An answer that has hung once has lost its pass, so it gets less patience.
            is_new = self._waiting[0][0].number not in self._passed_before
            seconds = self._timeout * (LATER_TIMEOUT_FACTOR if self._timeouts and is_new else 1)
            return TimeLimit(seconds, seconds * ASLEEP_FACTOR)
        if self._steps and self._steps[0] == _START:
            return TimeLimit(START_SECONDS, START_SECONDS)
        seconds = self._timeout * SET_UP_FACTOR
        if self._steps:
            step = self._program.steps[self._steps[0]] if self._steps[0] >= 0 else None
            if step is None or (step.imports and not step.essential):
                seconds = max(IMPORT_SECONDS, self._timeout)
            elif not step.quick:
                seconds = self._timeout * OTHER_STEP_FACTORS[self._kind]
            if step and not step.essential and self._stuck_steps >= MOST_TIMEOUTS:
                seconds = self._timeout * LATER_TIMEOUT_FACTOR
        return TimeLimit(seconds, seconds)

    def _accept(self, event: Any) -> bool:
        """Take an event only if it is the one that is due: the answer can write events too."""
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
            case ["failed", facts] if checking:
                if isinstance(facts, dict) and facts.get("lacking"):
                    self.lacking.add(self._waiting[0][0].number)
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
        if self._steps:
            self._stuck_steps += 1
            self._drop(self._steps[0], failure, stuck=True)
        elif self._load == "running" and not self._load_once:
            self._load_once = True
        else:
            self._lose_the_check(ending.outcome, failure)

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
        if not step.replaced and (step.quick or (stuck and self._kind == "patient")):
            self.notes.append(f"The statement in {step.where}, was left out. {cause}")
        if self._stuck_steps >= MOST_STUCK_STEPS:
            self.error = f"The code has {MOST_STUCK_STEPS} statements that hang or crash."

    def _fail(self, outcome: Outcome, failure: Failure) -> None:
        check = self._waiting[0][0]
        self._finish(CheckResult(check.name, outcome, failure, check.passed.hidden))
        if self._stop_at_failure:
            self._skip_the_rest(Failure("Not run, because another check had failed."))

    def _finish(self, result: CheckResult) -> None:
        self.results[self._waiting.popleft()[0].number] = result
        self._advanced, self._load = True, "due"

    def _skip_the_rest(self, why: Failure) -> None:
        waiting, self._waiting = self._waiting, deque()
        for check, token in waiting:
            if check.number in self._passed_before and not self._stop_at_failure:
                self._waiting.append((check, token))
            else:
                skipped = CheckResult(check.name, "skipped", why, check.passed.hidden)
                self.results[check.number] = skipped

    def _failure(self, facts: Any, summary: str = "") -> Failure:
        try:
            locations = tuple(Location(_text(p), int(n)) for p, n in facts.get("lines", ())[:10])
            texts = ("expected", "actual", "printed", "hint", "raised")
            return Failure(
                summary=summary or _text(facts.get("summary", "")),
                calls=tuple(map(_text, facts.get("calls", ())[:10])),
                lines=tuple((str(at), _text(self._program.line(*at))) for at in locations),
                locations=locations,
                **{key: _text(facts.get(key, "")) for key in texts},
            )
        except (TypeError, ValueError, AttributeError, KeyError, OverflowError):
            return Failure(summary or "The code wrote into the grader's own records.")


_NOISE = re.compile(
    r" at 0x[0-9a-fA-F]+(?=>)"  # It differs from run to run, and so does the next.
    r"|(?<=Stack overflow) \(used \d+ kB\)"
    r"|(?<![\w.])(?:[\w.]+\.<locals>\.)+"
    r"|\bagent_drills_challenges\.(?:scripted|\w+\.\w+)\."
)


def _text(value: object) -> str:
    """Text from the answer, the same on every run, and safe for a terminal, XML and UTF-8."""
    return printable(_NOISE.sub("", cut(str(value), 1500)))
