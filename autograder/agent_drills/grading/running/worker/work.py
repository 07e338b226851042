"""Does one job: loads the answer, runs the checks on it, and reports each result at once."""

import contextlib
import gc
import io
import random
import sys
import threading
import traceback
import warnings
from collections.abc import Callable
from types import FrameType
from typing import Any

from agent_drills.grading.running.jobs import LIST_THE_TESTS, Job
from agent_drills.grading.running.tracing import forget
from agent_drills.grading.running.worker.explanations import Output, explain, explain_hang
from agent_drills.grading.running.worker.loader import Loader
from agent_drills.grading.running.worker.own_tests import OwnTests, SourceGuard
from agent_drills.grading.running.worker.suite import Check, Suite, Suites
from agent_drills.grading.running.worker.testable_time import make_time_testable

MOST_IDLE_THREADS = 16
_REFERENCES = ("agent_drills_solutions", "agent_drills_challenges", "agent_drills.agents")


class _NoReferences:
    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name.startswith(_REFERENCES):
            raise ImportError("an answer cannot import the reference")


class Work:
    """`report` takes each event. The interpreter is not fit for another job afterwards."""

    def __init__(self, job: Job, report: Callable[..., None]) -> None:
        self._job = job
        self._report = report
        self._output = Output()
        self._own_tests: OwnTests | None = None

    def do(self, suites: Suites, move_in: Callable[[], None]) -> None:
        """`move_in` makes an empty folder the current and the temporary one, and confines."""
        suite = suites[self._job.check_file.path]
        if isinstance(suite, str):
            self._report("fault", suite)
        elif self._job.steps is None:
            self._report("checks", [(check.name, check.rule, check.id) for check in suite.checks])
        else:
            try:
                move_in()
            except Exception as error:
                self._report("broken", f"{type(error).__name__}: {error}")
            else:
                self._check(suite)

    def facts_at(self, frame: FrameType | None) -> object:
        """The facts for a failure, when the answer is stopped in this frame."""
        return explain_hang(frame, self._output)

    def _check(self, suite: Suite) -> None:
        # These are taken now, so that an answer that changes this class changes nothing here.
        first_change, report = suite.first_change, self._report
        warnings.showwarning = self._show_warning
        sys.meta_path.insert(0, _NoReferences())
        self._begin()
        report("ready")
        failure_of = self._loaded_for(suite)
        for number, token in self._job.checks:
            failure = failure_of(number)
            if failure and self._job.stop_at_failure:  # There is no pass to be trusted.
                report("failed", failure)
                return
            is_done = number == self._job.checks[-1][0]
            is_crowded = threading.active_count() > MOST_IDLE_THREADS
            # Once is enough, since the grader trusts no pass of a worker that ends early.
            if (is_done or is_crowded) and (change := first_change()):
                report("tampered", change)
                return
            if not failure and self._own_tests and number == LIST_THE_TESTS:
                report("listed", self._own_tests.ids)
            else:
                report(*(("failed", failure) if failure else ("passed", token)))
            if is_done:
                return
            if is_crowded:
                report("crowded")
                return

    def _loaded_for(self, suite: Suite) -> Callable[[int], object]:
        """Gives what runs the check with a number, and says why it failed."""
        job = self._job
        if not job.check_file.for_own_tests:
            loader = self._first_load()
            return lambda number: self._failure_of(suite.checks[number], loader)
        for name in [name for name in sys.modules if name.startswith(_REFERENCES)]:
            del sys.modules[name]
        guard = SourceGuard(job.module_name, job.files)
        loaded = self._first_load(before=make_time_testable).latest()

        def failure_of(number: int) -> object:
            self._begin()
            try:
                if self._own_tests is None:
                    self._report("loading")
                    self._own_tests = OwnTests(suite, loaded, job.files, guard)
                    self._report("loaded")
                if number != LIST_THE_TESTS:
                    self._own_tests.run(job.own_tests[number])
            except BaseException as error:  # That it fails on wrong code needs no explaining.
                return {"summary": "It fails."} if job.stop_at_failure else self._explained(error)
            return None

        return failure_of

    def _first_load(self, before: Callable[[], None] = lambda: None) -> Loader:
        """Try each step once, under a limit of its own."""
        loader = Loader(self._job, self._report)
        before()
        for name in self._job.imports:
            with contextlib.suppress(BaseException):
                __import__(name)
        self._report("step")
        for error in loader.first_load():
            self._report("step", *([self._explained(error)] if error else []))
            self._output.clear()
        return loader

    def _failure_of(self, check: Check, loader: Loader) -> object:
        # A fixture may have to be in place before the answer loads, as a fake `time.sleep` must.
        if loader.is_slow and not check.has_fixtures:
            self._begin()
            with contextlib.suppress(BaseException):
                check.run(loader.latest)
                return None
        self._begin()
        loader.clear_up()
        try:
            check.run(
                lambda: self._quietly(loader.fresh if check.has_fixtures else loader.untouched)
            )
        except BaseException as error:
            return self._explained(error)
        return None

    def _quietly(self, load: Callable[[], Any]) -> Any:
        """What the set-up prints is no part of the check."""
        module = load()
        self._output.clear()
        sys.stdout = sys.stderr = self._output
        return module

    def _begin(self) -> None:
        forget()
        random.seed(0)
        self._output.clear()
        sys.stdin = io.StringIO()
        sys.stdout = sys.stderr = self._output

    def _explained(self, error: BaseException) -> object:
        if isinstance(error, MemoryError):  # Explaining needs some memory too.
            traceback.clear_frames(error.__traceback__)
            vars(sys.modules[self._job.module_name]).clear()
            gc.collect()
        return explain(error, self._output)

    def _show_warning(self, message: Warning | str, category: type, *_: Any, **__: Any) -> None:
        """Without the file and line, which are often ours."""
        self._output.write(f"{category.__name__}: {message}\n")
