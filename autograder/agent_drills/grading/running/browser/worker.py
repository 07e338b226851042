"""What a checks' web worker calls. It copies all its memory after `prepare`, and puts that back
after `run_job`. So a job begins as in a fork, and may be left at any point."""

import asyncio
import gc
import json.scanner
import os
import pickle
import signal
import sys
import tempfile
from pathlib import Path
from time import monotonic
from types import FrameType
from typing import NoReturn

from agent_drills.grading.running import file_audit
from agent_drills.grading.running.browser import packages, threads
from agent_drills.grading.running.jobs import Job, Pace, TimeLimit
from agent_drills.grading.running.worker.stdlib_patches import adapt_standard_library
from agent_drills.grading.running.worker.suite import Suites, lasting_suites
from agent_drills.grading.running.worker.warm_up import (
    warm_libraries,
    warm_standard_library,
    warm_starter,
)
from agent_drills.grading.running.worker.work import Work

SLOWNESS = 3
"""How many times the CPU time a check gets, since WebAssembly is slower."""
_JOB, _EVENTS, _SCRATCH, _PYTHON = "/tmp/job", "/dev/events", "/tmp/scratch", "/lib"
_THREADS = "The code needs threads that truly run side by side, which a browser lacks."
_PATIENCE_SECONDS = 0.05
_JAVASCRIPT = ("js", "pyodide_js")

_suites: Suites
_running: "_Running | None" = None


def start(fetchable: str) -> None:
    """`fetchable` are the modules that the site has, with spaces between them."""
    global _suites
    gc.disable()
    packages.offer(fetchable.split())
    # Pyodide has put in the browser's own event loop.
    vars(asyncio.events)["_event_loop_policy"] = None
    vars(asyncio)["run"] = asyncio.runners.run
    asyncio._set_running_loop(None)
    # On deep JSON, the scanner in C overflows the browser's stack before Python notices.
    vars(json.scanner)["make_scanner"] = vars(json.scanner)["py_make_scanner"]
    vars(json)["_default_decoder"] = json.JSONDecoder()
    threads.install(threads.Host(_idle, _give_up, _PATIENCE_SECONDS))
    _suites = lasting_suites()
    adapt_standard_library()
    warm_standard_library()


def prepare(checks_path: str, modules: str) -> str:
    """Loads what later jobs will need. Gives a module that must be fetched first, if any."""
    packages.asked_for.clear()
    warm_libraries(modules.split())
    warm_starter(Path(checks_path).with_name("starter.py"))
    _suites[checks_path]
    if packages.asked_for:
        _suites.forget(checks_path)
    gc.freeze()
    return next(iter(packages.asked_for), "")


def run_job() -> NoReturn:
    global _running
    gc.set_threshold(50_000)
    gc.enable()
    # What JavaScript holds is not put back, so a job must not reach it.
    sys.modules.update(dict.fromkeys(_JAVASCRIPT))  # type: ignore[arg-type]
    _running = _Running(pickle.loads(Path(_JOB).read_bytes()))
    _running.run()


class _Running:
    """It keeps its own time limits. The page only stops a worker that has gone silent."""

    def __init__(self, job: Job) -> None:
        self._events = os.open(_EVENTS, os.O_WRONLY)
        self._pace = Pace(job)
        self._work = Work(job, self._report)
        self._began, self._asleep = monotonic(), 0.0
        self._modules_before = set(sys.modules)

    def run(self) -> NoReturn:
        signal.signal(signal.SIGTERM, self._on_tick)
        self._work.do(_suites, self._move_in)
        self.end("crashed", "The code ended Python itself.")

    def idle(self, seconds: float) -> None:
        self._asleep += seconds
        if self._asleep >= self._limit.asleep:
            self.end("timeout", self._limit.still_waiting, sys._getframe())
        until = monotonic() + seconds
        while monotonic() < until:  # A web worker has no other way to wait.
            pass

    def end(self, outcome: str, summary: str, frame: FrameType | None = None) -> NoReturn:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        new = (m for name, m in sys.modules.items() if name not in self._modules_before)
        libraries = [m for m in new if str(getattr(m, "__file__", "")).startswith(_PYTHON)]
        self._write("imported", " ".join(module.__name__ for module in libraries))
        self._leave("ending", outcome, summary, self._work.facts_at(frame) if frame else {})

    @property
    def _limit(self) -> TimeLimit:
        return self._pace.limit._replace(cpu=self._pace.limit.cpu * SLOWNESS)

    def _move_in(self) -> None:
        os.chdir(_SCRATCH)
        os.environ["HOME"] = tempfile.tempdir = _SCRATCH
        file_audit.keep_to(_SCRATCH, [Path(_PYTHON), Path("/dev/urandom")], [])

    def _on_tick(self, signal_number: int, frame: FrameType | None) -> None:
        if monotonic() - self._began - self._asleep >= self._limit.cpu:
            self.end("timeout", self._limit.still_running, frame)

    def _report(self, *event: object) -> None:
        if packages.asked_for:
            self._leave("fetch", packages.asked_for[0])
        self._write(*event)
        self._pace.note(list(event))
        self._began, self._asleep = monotonic(), 0.0

    def _write(self, *event: object) -> None:
        os.write(self._events, json.dumps(event).encode())

    def _leave(self, *event: object) -> NoReturn:
        self._write(*event)
        raise AssertionError("The web worker does not return from this event.")


def _idle(seconds: float) -> None:
    if _running:
        _running.idle(seconds)


def _give_up() -> NoReturn:
    assert _running
    _running.end("not_here", _THREADS)
