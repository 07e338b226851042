"""Loads the answer for each check: afresh where that works and is cheap, and else once."""

import contextlib
import marshal
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from time import process_time
from types import ModuleType

from agent_drills.grading.program import (
    names_from,
    new_module,
    run_step,
    show_in_tracebacks,
    write_files,
)
from agent_drills.grading.running.jobs import Job
from agent_drills.grading.running.worker.explanations import LOAD_FOLDER, TooSlowError
from agent_drills.grading.running.worker.snapshot import Snapshot

NEGLIGIBLE_SECONDS = 0.005
SLOW_LOAD_SECONDS = 0.1
SHORTENED_SLEEP_SECONDS = 0.01


class Loader:
    """A fresh module in an empty folder keeps one check's leftovers from failing the next."""

    def __init__(self, job: Job, report: Callable[..., None]) -> None:
        self._job = job
        self._report = report
        self._steps = [marshal.loads(step) for step in job.steps or ()]
        self._failing: set[int] = set()
        self._scratch = self._folder = self._first_folder = os.getcwd()  # noqa: PTH109
        # The folder holds the answer's own modules, or those that a notebook writes.
        sys.path.insert(0 if job.files else len(sys.path), "")
        sys.dont_write_bytecode = True
        self._write_files()
        self._first = self._latest = new_module(job.module_name)
        self._once = job.load_once
        self._is_loading = False
        self._load_seconds: float | None = None
        self._slept = 0.0
        show_in_tracebacks(job.sources)
        self._real_sleep = time.sleep
        time.sleep = self._sleep  # type: ignore[assignment]

    def first_load(self) -> Iterator[BaseException | None]:
        """Run the steps one by one, and give what each raised."""
        self._is_loading, began = True, self._time_used()
        vars(self._first).update(names_from(self._job.given, self._job.given_names))
        for index, code in enumerate(self._steps):
            if self._time_used() - began > (most := self._job.set_up_seconds):
                for _ in self._steps[index:]:
                    yield TooSlowError(f"The code above it took more than {most:g} s to run.")
                del self._steps[index:]
                break
            try:
                run_step(code, self._first)
            except BaseException as error:
                self._failing.add(index)
                yield error
            else:
                yield None
        self._is_loading = False
        self._first_folder = os.getcwd()  # noqa: PTH109
        self._snapshot = Snapshot(self._first)

    def untouched(self) -> ModuleType:
        """The first load, if no check has changed it. A fresh one costs more than most checks."""
        if self._folder == self._scratch and self._snapshot.is_unchanged():
            sys.modules[self._job.module_name] = self._first
            return self._first
        return self.fresh()

    @property
    def is_slow(self) -> bool:
        """Then a check is first tried on `latest`, and gets a fresh load only if that fails."""
        return not self._once and (self._load_seconds or 0) > SLOW_LOAD_SECONDS

    def latest(self) -> ModuleType:
        return self._latest

    def clear_up(self) -> None:
        """Before a fresh load: move to an empty folder, and forget the modules in the last one."""
        if self._once:
            return
        with contextlib.suppress(OSError):
            if os.listdir(self._folder):  # noqa: PTH208
                used, self._folder = self._folder, tempfile.mkdtemp("", LOAD_FOLDER, self._scratch)
                os.chdir(self._folder)
                if used != self._scratch:
                    shutil.rmtree(used, ignore_errors=True)
                self._forget_written_modules()
                self._write_files()

    def fresh(self) -> ModuleType:
        if self._once:
            return self._latest
        takes_time = self._load_seconds is None or self._load_seconds > NEGLIGIBLE_SECONDS
        if takes_time:
            self._report("loading")
        self._is_loading, began = True, self._time_used()
        self._latest = self._reloaded() or self._as_first_loaded()
        self._is_loading, self._load_seconds = False, self._time_used() - began
        if takes_time:
            self._report("loaded")
        return self._latest

    def _reloaded(self) -> ModuleType | None:
        """None if the set-up cannot be done twice, as when it registers a name with a library."""
        module = new_module(self._job.module_name)
        for index, code in enumerate(self._steps):
            try:
                run_step(code, module)
            except BaseException:
                if index not in self._failing:
                    return None
        return module

    def _as_first_loaded(self) -> ModuleType:
        self._once = True
        sys.modules[self._job.module_name] = self._first
        os.chdir(self._first_folder)
        return self._first

    def _write_files(self) -> None:
        if self._job.files:
            write_files(self._job.files, Path(self._folder))

    def _forget_written_modules(self) -> None:
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(self._scratch):
                del sys.modules[name]

    def _time_used(self) -> float:
        return process_time() + self._slept

    def _sleep(self, seconds: float) -> None:
        if self._is_loading:
            if self._job.shorten_sleeps:
                seconds = min(seconds, SHORTENED_SLEEP_SECONDS)
            self._slept += seconds
        self._real_sleep(seconds)
