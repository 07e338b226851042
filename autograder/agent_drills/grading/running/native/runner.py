"""Runs each job in a process, and passes on its events until it ends or must be stopped."""

import contextlib
import json
import os
import pickle
import shutil
import signal
import tempfile
from collections.abc import Callable, Generator, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from agent_drills.basics.threads import side_by_side
from agent_drills.errors import MachineError
from agent_drills.grading.running.jobs import Ending, Item, Job, Outcome, Pace
from agent_drills.grading.running.native.job_files import CANNOT_REPORT, SUFFIX
from agent_drills.grading.running.native.launchers import Forking, Spawning, Worker, describe_exit
from agent_drills.grading.running.native.limits import Watch

_LAST_WORDS_SECONDS = 0.3
_LONGEST_EVENT = 100_000
_LEAST_FREE_BYTES = 64 * 1024
# What code does to itself. Any other signal comes from outside, such as from a lack of memory.
_FAULTS = ("SEGV", "BUS", "ABRT", "ILL", "FPE", "TRAP", "SYS", "PIPE", "XFSZ")
_TIMERS = ("ALRM", "VTALRM", "PROF")
_OWN_SIGNALS = [getattr(signal, f"SIG{name}", None) for name in (*_FAULTS, *_TIMERS)]


class NativeRunner:
    """A `Runner`. With `fork`, a worker is a fork of a warm parent, and else a new process."""

    def __init__(self, fork: bool) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="drills-", ignore_cleanup_errors=True)
        self._root = Path(self._folder.name).resolve()
        self._launcher = Forking(self._root) if fork else Spawning(self._root)
        self._closed = False

    def run(self, job: Job) -> Generator[Any]:
        self._refuse_if_closed()
        with self._files_of(job) as (scratch, events):
            worker = self._launcher.launch(scratch, job.check_file)
            try:
                yield from _follow(worker, events, scratch, Pace(job))
            finally:
                worker.stop(gently=False)
                worker.wait(None)
                self._refuse_if_closed()  # Its folder may have gone from under it.
                if shutil.disk_usage(self._root).free < _LEAST_FREE_BYTES:
                    raise MachineError(f"The disk that holds {self._root.parent} is full.")

    def each(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        return list(side_by_side(work, items))

    def close(self) -> None:
        self._closed = True
        self._launcher.close()
        self._folder.cleanup()

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise MachineError("The grader was closed.")

    @contextlib.contextmanager
    def _files_of(self, job: Job) -> Iterator[tuple[str, IO[bytes]]]:
        if not self._root.exists():  # A cleaner of old files has removed it.
            self._root.mkdir(mode=0o700, exist_ok=True)
        scratch = tempfile.mkdtemp(dir=self._root)
        file = Path(scratch + SUFFIX)
        try:
            with file.open("x+b") as events:
                pickle.dump(job, events)
                events.flush()
                yield scratch, events
        finally:
            with contextlib.suppress(OSError):
                file.unlink()
            with contextlib.suppress(RecursionError):  # Folders nested a thousand deep.
                shutil.rmtree(scratch, ignore_errors=True)


def _follow(worker: Worker, events: IO[bytes], scratch: str, pace: Pace) -> Iterator[Any]:
    watch = Watch(worker.pid, scratch)
    while True:
        exit_code = worker.wait(watch.seconds_to_next_sample(pace.limit))
        for event in _new_events(events):
            match event:
                case ["stuck", _]:  # A worker says this when it is told to end, and we did not.
                    raise MachineError("The process that ran the checks was told to end.")
            yield event
            pace.note(event)
            watch.restart()
        if exit_code is not None:
            yield Ending("crashed", _own_exit(exit_code), by_itself=True)
        elif lateness := watch.overdue(pace.limit):
            yield Ending("timeout", lateness, _last_words(worker, events))
        elif excess := watch.greedy():
            yield Ending("crashed", excess)
        else:
            continue
        return


def _last_words(worker: Worker, events: IO[bytes]) -> Any:
    worker.stop(gently=True)
    worker.wait(_LAST_WORDS_SECONDS)
    match next(_new_events(events), None):
        case ["stuck", facts]:
            return facts
    return {}


def _new_events(events: IO[bytes]) -> Iterator[Any]:
    """The whole lines that have been added. One that is not JSON comes as None."""
    while line := events.readline(_LONGEST_EVENT):
        if not line.endswith(b"\n") and len(line) < _LONGEST_EVENT:
            events.seek(-len(line), os.SEEK_CUR)
            return
        try:
            yield json.loads(line.decode())
        except (ValueError, RecursionError):
            yield None


def _own_exit(code: int) -> str:
    if code == CANNOT_REPORT:
        raise MachineError("The results could not be written to the temporary folder.")
    if code >= 0:
        return f"The code ended Python itself, with exit status {code}."
    if -code not in _OWN_SIGNALS:
        raise MachineError(f"The process that ran the checks was killed by {describe_exit(code)}.")
    return f"The code crashed Python: {signal.strsignal(-code)}."
