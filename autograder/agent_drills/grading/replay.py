"""Runs one check in this process, with no confinement and no limit, for a learner to debug."""

import io
import os
import pdb
import random
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import chdir, contextmanager, redirect_stdout
from functools import partial
from tempfile import TemporaryDirectory
from types import ModuleType, TracebackType
from unittest import mock

from agent_drills import checking
from agent_drills.basics.event_loop import without_a_running_loop
from agent_drills.errors import DrillsError
from agent_drills.grading.answers import Answer
from agent_drills.grading.results import CheckResult, Result
from agent_drills.grading.running.tracing import forget
from agent_drills.grading.running.transcript import CheckFailed
from agent_drills.grading.running.worker.suite import Suites, with_suites


def check_to_replay(result: Result, wanted: str | None = None) -> CheckResult:
    """The one with this id or name, or else the first that fails. Never a hidden one."""
    if not result.was_checked:
        raise DrillsError("\n".join(result.notes) or "There is no answer to run yet.")
    rules = result.core + result.stretch
    if wanted is None:
        failing = (check for rule in rules for check in rule.failures if check.can_be_replayed)
        if first := next(failing, None):
            return first
        raise DrillsError("No check that you can run fails. Name one to run it anyway.")
    for check in (check for rule in rules for check in rule.checks if not check.hidden):
        if wanted in (check.id, check.name):
            return check
    raise DrillsError(f"{result.challenge} has no check {wanted!r} that you can run.")


def replay(
    answer: Answer, result: Result, check: CheckResult, filenames: Mapping[str, str]
) -> BaseException | None:
    """Gives what the check raised. `filenames` are what a debugger calls each cell, by its place.

    The answer is loaded afresh as it was for `result`, since a fixture may have to come first.
    """
    assert answer.program
    dropped, whole = result.dropped_steps, result.whole_notebook
    load = partial(answer.program.load, without=dropped, whole=whole, filenames=filenames)
    return _first_failure(answer, check.id, load)


def first_failure(
    answer: Answer, wanted: str | None, filenames: Mapping[str, str]
) -> BaseException | None:
    """As `replay`, where there is no grader. With no id or name, each check is tried in turn."""
    if not (answer.program and answer.started):
        raise DrillsError(
            answer.error or "\n".join(answer.notes) or "There is no answer to run yet."
        )
    return _first_failure(answer, wanted, partial(answer.program.load, filenames=filenames))


def _first_failure(
    answer: Answer, wanted: str | None, load: Callable[[], ModuleType]
) -> BaseException | None:
    raised: list[BaseException] = []
    screen = sys.stdout

    def run(suites: Suites) -> None:
        if isinstance(suite := suites[str(answer.challenge.checks_path)], str):
            raise DrillsError(f"The checks cannot be loaded. {suite}")
        if not (checks := [one for one in suite.checks if wanted in (None, one.id, one.name)]):
            raise DrillsError(f"{answer.challenge.id} has no check {wanted!r} that you can run.")
        try:
            with redirect_stdout(screen):
                for check in checks:
                    check.run(load)
        except BaseException as error:  # Also an interrupt, which shows where an endless loop is.
            raised.append(_for_the_learner(error))

    # A kernel has an event loop. Another thread would have none, but could not be interrupted.
    with _as_in_a_worker(), without_a_running_loop(), redirect_stdout(io.StringIO()):
        with_suites(run, "-pno:debugging")  # That plugin would take `breakpoint()` for itself.
    return raised[0] if raised else None


def _for_the_learner(error: BaseException) -> BaseException:
    """From the check's own frame on, and without the hint, which a mock or a hunt withholds."""
    if isinstance(error, CheckFailed):
        error.args = (f"expected {error.expected}, got {error.actual}",)
    frames = error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.endswith("checks.py"):
        frames = frames.tb_next
    _cut_the_kits_last_frames(frames)
    return error.with_traceback(frames or error.__traceback__)


def _cut_the_kits_last_frames(frames: TracebackType | None) -> None:
    """So that a debugger stops at the claim that failed, and not within `expect`."""
    last = frames
    while frames:
        last = last if frames.tb_frame.f_globals is vars(checking) else frames
        frames = frames.tb_next
    if last:
        last.tb_next = None


@contextmanager
def _as_in_a_worker() -> Iterator[None]:
    state = random.getstate()
    random.seed(0)
    forget()
    try:
        with (
            TemporaryDirectory(prefix="drills-", ignore_cleanup_errors=True) as scratch,
            chdir(scratch),
            mock.patch.dict(os.environ),
            # In a kernel, debugpy has taken this, and ignores it unless its debugger is on.
            mock.patch.object(sys, "breakpointhook", pdb.set_trace),
        ):
            yield
    finally:
        random.setstate(state)
