"""The warm parent: it has imported and collected everything, and forks a worker for each job.

A fork inherits its parent's memory, so the parent never reads a job, only its folder's name.
It reads lines of `[folder, checks_path, libraries, starter]` from one pipe. For each it writes two
of `[folder, number]` to another: the worker's process id, and later its exit code. If the parent
itself fails, its last line is `[null, cause]`.
"""

import contextlib
import gc
import json
import os
import select
import shutil
import signal
from pathlib import Path

from agent_drills.grading.running.confinement import Confinement
from agent_drills.grading.running.native.process import run_job
from agent_drills.grading.running.worker.suite import Suites
from agent_drills.grading.running.worker.warm_up import (
    warm_collection,
    warm_libraries,
    warm_standard_library,
    warm_starter,
)


class Parent:
    def __init__(self, requests: int, replies: int, suites: Suites) -> None:
        self._requests = requests
        self._replies = replies
        self._suites = suites
        self._root = Path.cwd()
        self._workers: dict[int, str] = {}
        self._woken, self._waker = os.pipe()
        self._confinement = Confinement(self._root)
        self._warm: set[tuple[str, str]] = set()
        warm_standard_library()

    def serve(self) -> None:
        """Until the grader closes its pipe, or dies."""
        os.set_blocking(self._waker, False)
        signal.set_wakeup_fd(self._waker)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        unfinished = b""
        try:
            while True:
                ready, _, _ = select.select([self._requests, self._woken], [], [])
                if self._woken in ready:
                    os.read(self._woken, 4096)
                    self._reap()
                if self._requests in ready:
                    if not (data := os.read(self._requests, 65536)):
                        break
                    *lines, unfinished = (unfinished + data).split(b"\n")
                    for line in lines:
                        self._fork(*json.loads(line))
        finally:
            for pid in self._workers:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
        shutil.rmtree(self._root, ignore_errors=True)

    def _fork(self, folder: str, checks_path: str, libraries: list[str], starter: str) -> None:
        if (checks_path, starter) not in self._warm:  # Done here, so that every later fork has it.
            self._warm.add((checks_path, starter))
            warm_libraries(libraries)
            warm_starter(Path(starter) if starter else Path(checks_path).with_name("starter.py"))
            suite = self._suites[checks_path]
            if starter and not isinstance(suite, str):
                warm_collection(suite)
        gc.freeze()  # Or the worker's collector would touch, and so copy, every page.
        pid = os.fork()
        if pid == 0:
            signal.set_wakeup_fd(-1)
            for own in (self._requests, self._replies, self._woken, self._waker):
                os.close(own)
            run_job(folder, self._suites, self._confinement.enter)
        self._workers[pid] = folder
        self._reply(folder, pid)

    def _reap(self) -> None:
        while self._workers:
            pid, status = os.waitpid(-1, os.WNOHANG)
            if not pid:
                return
            if folder := self._workers.pop(pid, None):
                self._reply(folder, os.waitstatus_to_exitcode(status))

    def _reply(self, folder: str, number: int) -> None:
        with contextlib.suppress(BrokenPipeError):  # The grader has stopped listening.
            os.write(self._replies, json.dumps([folder, number]).encode() + b"\n")
