"""The one way to grade. Check, `drills grade`, a class and nbgrader all come through here."""

import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from agent_drills.errors import DrillsError, MachineError
from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.files import grade_file
from agent_drills.grading.passes import Passes, unchecked
from agent_drills.grading.program import Program
from agent_drills.grading.results import CheckResult, Result, Ungraded
from agent_drills.grading.running import probe
from agent_drills.grading.running.examination import CheckInfo, Examination
from agent_drills.grading.running.launchers import START_SECONDS, Forking, Launcher, Spawning
from agent_drills.grading.running.limits import TimeLimit
from agent_drills.grading.running.supervisor import supervise
from agent_drills.grading.running.worker.job import Job

DEFAULT_TIMEOUT = 1.0
_PAUSES = (0.05, 0.5)
"""Seconds before each further try, after the machine has failed."""

T = TypeVar("T")


class BrokenChecksError(DrillsError):
    """A challenge's checks cannot be collected. This is its author's to mend."""


class Grader:
    """Grades answers, from any number of threads at once. Close it to stop its workers.

    `timeout` is the CPU time that one check may take, in seconds. With `stretch`, stretch rules
    count toward status and score. Without `fork`, each worker is a new process, as on Windows.
    """

    def __init__(
        self, timeout: float = DEFAULT_TIMEOUT, stretch: bool = False, fork: bool | None = None
    ) -> None:
        self._timeout = timeout
        self.stretch = stretch
        self._fork = hasattr(os, "fork") if fork is None else fork
        self._lock = threading.Lock()
        self._closed = threading.Event()
        self._launchers: dict[tuple[str, ...], Launcher] = {}
        self._checks: dict[Path, list[CheckInfo]] = {}
        self._collecting: dict[Path, threading.Lock] = {}
        self._launcher(())  # It warms up while the caller reads its files.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        for launcher in self._launchers.values():
            launcher.close()

    def grade_file(self, path: Path, challenges: Sequence[Challenge]) -> list[Result]:
        """A result for each answer in the file, or one that says why it cannot be read."""
        outcomes = grade_file(Path(path), challenges, self.grade).outcomes
        return [outcome for outcome in outcomes if isinstance(outcome, Result)]

    def attempt(self, answer: Answer) -> Result | Ungraded:
        """As `grade`, for a run of many answers, which goes on when one cannot be graded."""
        try:
            return self.grade(answer)
        except (MachineError, BrokenChecksError) as error:
            if self._closed.is_set():
                raise
            return Ungraded(answer.source, answer.challenge.id, str(error))

    def grade(self, answer: Answer, stop_at_failure: bool = False) -> Result:
        """Raises `MachineError` if the machine fails three times, and never makes that a score."""
        challenge = answer.challenge
        if advice := challenge.install_advice:
            return unchecked(answer, "not_started", advice)
        if answer.program is None and answer.started:
            return unchecked(answer, "error", answer.error or "There is no answer.")
        if answer.program is None or not (answer.started or answer.program.has_more):
            return unchecked(answer, "not_started")
        checks = self.checks_of(challenge)
        launcher = self._launcher(challenge.requires)
        passes = Passes(answer, checks, launcher, self._timeout, self.stretch, stop_at_failure)
        return self._with_retries(passes.best_result)

    def checks_of(self, challenge: Challenge) -> list[CheckInfo]:
        """The challenge's checks, in the order of their file. They are collected once."""
        return self._checks_in(challenge.checks_path, challenge.requires)

    def escapes(self) -> list[str]:
        """What an answer was seen to do outside its worker, as ends of "An answer can ...".

        Raises `MachineError` if that answer could not be run.
        """

        def check(program: Program) -> CheckResult | None:
            run = Examination(program, self._checks_in(probe.CHECKS, ()), DEFAULT_TIMEOUT, False)
            run.run(self._launcher(()), str(probe.CHECKS))
            return run.results.get(0)

        return self._with_retries(lambda: probe.escapes(check))

    def _checks_in(self, path: Path, requires: tuple[str, ...]) -> list[CheckInfo]:
        with self._collecting.setdefault(path, threading.Lock()):
            if path not in self._checks:
                self._checks[path] = self._with_retries(
                    lambda: _collect(self._launcher(requires), path)
                )
        return self._checks[path]

    def _with_retries(self, work: Callable[[], T]) -> T:
        pauses = list(_PAUSES)
        while True:
            try:
                return work()
            except (MachineError, OSError) as error:
                if pauses and not self._closed.wait(pauses.pop(0)):
                    continue
                if isinstance(error, MachineError):
                    raise
                where = f" ({error.filename})" if error.filename else ""
                raise MachineError(f"The machine failed: {error.strerror}{where}.") from None

    def _launcher(self, requires: tuple[str, ...]) -> Launcher:
        """Checks that import a large library have a parent of their own, to slow no others."""
        with self._lock:
            if self._closed.is_set():
                raise MachineError("The grader was closed.")
            if requires not in self._launchers:
                self._launchers[requires] = Forking() if self._fork else Spawning()
            return self._launchers[requires]


def _collect(launcher: Launcher, path: Path) -> list[CheckInfo]:
    events: list[Any] = []

    def accept(event: Any) -> bool:
        events.append(event)
        return False

    limit = TimeLimit(START_SECONDS, START_SECONDS)
    supervise(launcher, Job(str(path)), accept, lambda: limit)
    match events:
        case [["checks", checks]]:
            return [
                CheckInfo(number, name, rule, CheckResult(name, "passed", hidden=hidden))
                for number, (name, rule, hidden) in enumerate(checks)
            ]
        case [["fault", fault]]:
            raise BrokenChecksError(f"{path}: the checks cannot be loaded. {fault}")
    raise MachineError(f"{path}: the process that loads the checks ended or hung.")
