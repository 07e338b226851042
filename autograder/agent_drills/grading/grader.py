"""The one way to grade. Check, `drills grade`, a class and nbgrader all come through here."""

import os
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Self, TypeVar

from agent_drills.errors import MachineError
from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.files import grade_file
from agent_drills.grading.passes import Passes, unchecked
from agent_drills.grading.program import Program
from agent_drills.grading.regressions import try_own_tests
from agent_drills.grading.results import Result, Ungraded
from agent_drills.grading.running.examination import (
    BrokenChecksError,
    CheckInfo,
    Examination,
    collect,
)
from agent_drills.grading.running.jobs import CheckFile, Item, Runner
from agent_drills.grading.tasks import Task

__all__ = ["DEFAULT_TIMEOUT", "BrokenChecksError", "Grader"]

DEFAULT_TIMEOUT = 1.0
_PAUSES = (0.05, 0.5)
"""Seconds before each further try, after the machine has failed."""

T = TypeVar("T")


class Grader:
    """Grades answers, from any number of threads at once. Close it to stop its workers.

    `timeout` is the CPU time that one check may take, in seconds. With `stretch`, stretch rules
    count toward status and score. Without `fork`, each worker is a new process, as on Windows.
    A `runner` takes the place of processes altogether.
    """

    def __init__(
        self,
        timeout: float = DEFAULT_TIMEOUT,
        stretch: bool = False,
        fork: bool | None = None,
        *,
        runner: Runner | None = None,
    ) -> None:
        if runner is None:
            from agent_drills.grading.running.native.runner import NativeRunner

            runner = NativeRunner(hasattr(os, "fork") if fork is None else fork)
        self.timeout = timeout
        self.stretch = stretch
        self._runner = runner
        self._closed = threading.Event()
        self._checks: dict[Path, list[CheckInfo]] = {}
        self._collecting: dict[Path, threading.Lock] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed.set()
        self._runner.close()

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
        if isinstance(challenge, Task):
            return challenge.grade(self, answer)
        regressions = try_own_tests(self, answer)
        passes = Passes(
            answer=answer,
            checks=self.checks_of(challenge),
            runner=self._runner,
            timeout=self.timeout,
            stretch=self.stretch,
            stop_at_failure=stop_at_failure,
            settled=regressions.by_rule,
        )
        return regressions.explained_in(self._with_retries(passes.best_result), challenge)

    def examine(
        self, program: Program, checks: Sequence[CheckInfo], share: float, stop_at_failure: bool
    ) -> Examination:
        """One pass, in which each check gets this `share` of the usual time."""

        def run() -> Examination:
            seconds = self.timeout * share
            one = Examination(program, checks, seconds, stop_at_failure=stop_at_failure)
            return one.run(self._runner)

        return self._with_retries(run)

    def each(self, work: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
        """`map`, side by side, for work that grades."""
        return self._runner.each(work, items)

    def checks_of(self, challenge: Challenge) -> list[CheckInfo]:
        """The challenge's checks, in the order of their files. They are collected once."""

        def collect_all() -> list[CheckInfo]:
            paths, hidden = challenge.check_paths, challenge.hidden_checks_path
            files = (
                CheckFile(str(path), challenge.requires, path == hidden, hidden in paths)
                for path in paths
            )
            return [check for file in files for check in collect(self._runner, file)]

        with self._collecting.setdefault(challenge.folder, threading.Lock()):
            if challenge.folder not in self._checks:
                self._checks[challenge.folder] = self._with_retries(collect_all)
        return self._checks[challenge.folder]

    def escapes(self) -> list[str]:
        """What an answer was seen to do outside its worker, as ends of "An answer can ...".

        Raises `MachineError` if that answer could not be run.
        """
        from agent_drills.grading.running import probe

        return self._with_retries(lambda: probe.escapes(self._runner))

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
