"""The one interface to running checks: a job goes in, and events come out.

An event is a list of plain values:

    ["checks", [check, ...]]        for a job without steps: each as [name, rule, id]
    ["fault", text]                 the checks cannot be collected
    ["broken", text]                the worker could not be set up
    ["listed", [id, ...]]           in place of "passed", for `LIST_THE_TESTS`
    ["ready"]                       it is confined: from here on, the answer's code runs
    ["step"] or ["step", failure]   the next step was loaded, or failed
    ["loading"], ["loaded"]         the answer is loaded again, which is not the check's time
    ["passed", token]               the next check passed
    ["failed", failure]             the next check did not
    ["tampered", text]              what the answer has changed in the grader
    ["crowded"]                     too many threads were left running: go on in a new worker

The answer shares its worker with the code that reports, so after "ready" an event may be anything.
"""

import re
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

START_SECONDS = 120
"""To start and load the checks. The first import of a large library compiles all of it."""
LIST_THE_TESTS = -1
"""As a check's number, in a job of a learner's own tests."""

_TEST_FILE = re.compile(r"(^|/)(tests?/|test_|conftest\.py)")

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


class TimeLimit(NamedTuple):
    """In seconds."""

    cpu: float
    asleep: float

    @property
    def still_running(self) -> str:
        return f"The code was still running after {self.cpu:g} s. Is there an endless loop?"

    @property
    def still_waiting(self) -> str:
        return (
            f"The code was still waiting after {self.asleep:g} s. "
            "Does it sleep, or wait for something that never comes?"
        )


TO_START = TimeLimit(START_SECONDS, START_SECONDS)


class CheckFile(NamedTuple):
    path: str
    requires: tuple[str, ...] = ()
    """The large libraries that it imports."""
    hidden: bool = False
    """No worker that runs other checks may have these in its memory."""
    in_an_exam: bool = False
    """Its challenge has hidden checks, so one worker must leave no file for another."""
    for_own_tests: bool = False
    """The learner's own tests are run, in a worker that has none of our checks in its memory."""
    starter: str = ""
    """The path of the challenge's starter, if that is not beside the checks."""


@dataclass(frozen=True)
class Job:
    check_file: CheckFile
    steps: tuple[bytes, ...] | None = None
    imports: tuple[str, ...] = ()
    checks: tuple[tuple[int, str], ...] = ()
    """The number of each check to run, and the token that proves its pass. Without the token,
    printing or writing "passed" is worth nothing."""
    stop_at_failure: bool = False
    sources: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)
    module_name: str = "answer"
    shorten_sleeps: bool = False
    """While the answer loads, `time.sleep` hardly waits: the steps are probably demos."""
    set_up_seconds: float = 0
    """No further step is run once loading has taken this long, in CPU time and time asleep."""
    load_once: bool = False
    """Loading the answer a second time has hung or crashed before."""
    own_tests: Mapping[int, str] = field(default_factory=dict)
    """The id of each test that is to be run, by its number in `checks`."""
    given: tuple[bytes, ...] = ()
    given_names: tuple[str, ...] = ()
    """As a `Program`'s."""
    time_limits: tuple[TimeLimit, ...] = (TO_START,)
    """For the start, the imports, each step and each check, in that order."""
    to_load: TimeLimit = TO_START
    """For loading the answer again."""


class Pace:
    """Follows a job's events, to know how long the next may take."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._done = 0
        self._is_loading = False

    @property
    def limit(self) -> TimeLimit:
        limits = self._job.time_limits
        return self._job.to_load if self._is_loading else limits[min(self._done, len(limits) - 1)]

    def note(self, event: object) -> None:
        self._is_loading = event == ["loading"]
        self._done += event not in (["loading"], ["loaded"])


@dataclass(frozen=True)
class Ending:
    """The runner's own word on how a worker ended. It matters only if there was work left."""

    outcome: Literal["timeout", "crashed", "not_here"]
    """The last is for what this runner cannot do, though the answer may be right."""
    summary: str
    facts: Any = field(default_factory=dict)
    by_itself: bool = False
    """It ended, and was not stopped."""


class Runner(Protocol):
    def run(self, job: Job) -> Generator[Any]:
        """The events of a new worker, and then an `Ending`. Closing them ends the worker.

        Raises `MachineError` for what is not the answer's doing, such as a full disk.
        """

    def each(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """`map`, for work that runs jobs: side by side, as far as this runner can."""

    def close(self) -> None:
        """End every worker, and start no more."""
