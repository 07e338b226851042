"""The one interface to running checks: a job goes in, and events come out.

An event is a list of plain values:

    ["checks", [check, ...]]        for a job without steps: each as [name, rule, id]
    ["fault", text]                 the checks cannot be collected
    ["broken", text]                the worker could not be set up
    ["ready"]                       it is confined: from here on, the answer's code runs
    ["step"] or ["step", failure]   the next step was loaded, or failed
    ["loading"], ["loaded"]         the answer is loaded again, which is not the check's time
    ["passed", token]               the next check passed
    ["failed", failure]             the next check did not
    ["tampered", text]              what the answer has changed in the grader
    ["crowded"]                     too many threads were left running: go on in a new worker

The answer shares its worker with the code that reports, so after "ready" an event may be anything.
"""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

START_SECONDS = 120
"""To start and load the checks. The first import of a large library compiles all of it."""


class CheckFile(NamedTuple):
    path: str
    requires: tuple[str, ...] = ()
    """The large libraries that it imports."""
    hidden: bool = False
    """No worker that runs other checks may have these in its memory."""
    in_an_exam: bool = False
    """Its challenge has hidden checks, so one worker must leave no file for another."""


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


class TimeLimit(NamedTuple):
    """In seconds."""

    cpu: float
    asleep: float


@dataclass(frozen=True)
class Ending:
    """The runner's own word on how a worker ended. It matters only if there was work left."""

    outcome: Literal["timeout", "crashed"]
    summary: str
    facts: Any = field(default_factory=dict)
    by_itself: bool = False
    """It ended, and was not stopped."""


class Runner(Protocol):
    def run(self, job: Job, time_limit: Callable[[], TimeLimit]) -> Generator[Any]:
        """The events of a new worker, and then an `Ending`. Closing them ends the worker.

        `time_limit` is for the next event. Raises `MachineError` for what is not the answer's
        doing, such as a kill from outside or a full disk.
        """

    def close(self) -> None:
        """End every worker, and start no more."""
