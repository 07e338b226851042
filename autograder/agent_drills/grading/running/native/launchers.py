"""Starts workers: by forking a warm parent, or, where there is no fork, as new processes."""

import contextlib
import json
import os
import signal
import site
import subprocess
import sys
import threading
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Protocol

import psutil

from agent_drills.errors import MachineError
from agent_drills.grading.running.jobs import START_SECONDS, CheckFile

# The rest of the environment, with its keys and its pytest settings, stays with the grader.
_INHERITED = ("SYSTEMROOT", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "PYTHONHOME")


class Worker(Protocol):
    pid: int

    def wait(self, seconds: float | None) -> int | None:
        """Its exit code, or None if it still runs after `seconds`."""

    def stop(self, gently: bool) -> None: ...


def _start(root: Path, *arguments: str, pipes: int = subprocess.DEVNULL) -> subprocess.Popen[bytes]:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "PYTHONUSERBASE": site.getuserbase(),
        # Each further arena or thread would reserve a part of the worker's memory limit.
        "MALLOC_ARENA_MAX": "1",
        "OPENBLAS_NUM_THREADS": "1",
        # On macOS, asking the system for its proxies or starting Objective-C crashes a fork.
        "no_proxy": "*",
        "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    }
    if extra := os.environ.get("PYTHONPATH"):
        paths = (str(Path(entry).resolve()) for entry in extra.split(os.pathsep))
        environment["PYTHONPATH"] = os.pathsep.join(paths)
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "agent_drills.grading.running.native", *arguments],
        cwd=root,
        env=environment,
        stdin=pipes,
        stdout=pipes,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl-C is for the grader, which then stops its workers.
    )


class Forking:
    """A parent starts when it is first needed, and again if it is ever killed.

    Checks that import a large library have one of their own, to slow no others. So have hidden
    checks and a learner's own tests, since a fork can read all that its parent holds.
    """

    def __init__(self, root: Path) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._closed = False
        # The usual one warms up while the caller reads its files.
        self._parents: dict[object, _Parent] = {((), False, False): _Parent(root)}

    def launch(self, scratch: str, file: CheckFile) -> Worker:
        kind = (file.requires, file.hidden, file.for_own_tests)
        with self._lock:
            if self._closed:
                raise MachineError("The grader was closed.")
            parent = self._parents.get(kind)
            if parent is None or parent.ended:
                if parent:
                    parent.close()
                parent = self._parents[kind] = _Parent(self._root)
        return _Fork(parent.request(scratch, file))

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for parent in self._parents.values():
            parent.close()


_Replies = SimpleQueue[int | MachineError]


class _Parent:
    """The grader's end of a warm parent's two pipes.

    All jobs share them. A socket for each would have to be sent to the parent, and macOS can
    discard a socket while it is on its way.
    """

    def __init__(self, root: Path) -> None:
        self.ended: str | None = None
        self._process = _start(root, "fork", pipes=subprocess.PIPE)
        self._lock = threading.Lock()
        self._starting: dict[str, _Replies] = {}
        self._running: dict[str, _Replies] = {}
        threading.Thread(target=self._listen, daemon=True).start()

    def request(self, scratch: str, file: CheckFile) -> _Replies:
        assert self._process.stdin
        replies: _Replies = SimpleQueue()
        with self._lock:
            if self.ended:
                raise MachineError(self.ended)
            self._starting[scratch] = replies
        with contextlib.suppress(OSError, ValueError):  # It has ended, and `_listen` will say why.
            request = json.dumps([scratch, file.path, file.requires, file.starter])
            self._process.stdin.write(request.encode() + b"\n")
            self._process.stdin.flush()
        return replies

    def close(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()
        try:
            self._process.wait(timeout=2)
        except subprocess.TimeoutExpired:  # It is still importing, or a checks.py hangs.
            self._process.kill()
            self._process.wait()

    def _listen(self) -> None:
        assert self._process.stdout
        cause = ""
        with self._process.stdout as lines:
            for folder, reply in map(json.loads, lines):
                with self._lock:
                    if folder is None:
                        cause = reply
                    elif folder in self._starting:
                        self._running[folder] = self._starting.pop(folder)
                        self._running[folder].put(reply)
                    else:
                        self._running.pop(folder).put(reply)
        cause = cause or describe_exit(self._process.wait())
        with self._lock:
            self.ended = f"The process that runs the checks has stopped: {cause}."
            for replies in (*self._starting.values(), *self._running.values()):
                replies.put(MachineError(self.ended))


class _Fork:
    def __init__(self, replies: _Replies) -> None:
        self._replies = replies
        self._exit_code: int | None = None
        pid = self._receive(START_SECONDS)
        if pid is None:
            raise MachineError(f"The checks did not load within {START_SECONDS} s.")
        self.pid = pid

    def wait(self, seconds: float | None) -> int | None:
        if self._exit_code is None:
            self._exit_code = self._receive(seconds)
        return self._exit_code

    def stop(self, gently: bool) -> None:
        if self._exit_code is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGTERM if gently else signal.SIGKILL)

    def _receive(self, seconds: float | None) -> int | None:
        try:
            reply = self._replies.get(timeout=seconds)
        except Empty:
            return None
        if isinstance(reply, MachineError):
            self._replies.put(reply)  # For the next call.
            raise reply
        return reply


def describe_exit(code: int) -> str:
    if code >= 0:
        return f"exit status {code}"
    return f"signal {-code} ({signal.strsignal(-code)})"


class Spawning:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._running: list[_Process] | None = []

    def launch(self, scratch: str, file: CheckFile) -> Worker:
        with self._lock:
            if self._running is None:
                raise MachineError("The grader was closed.")
            worker = _Process(_start(self._root, "once", scratch))
            self._running = [*(w for w in self._running if w.wait(0) is None), worker]
        return worker

    def close(self) -> None:
        with self._lock:
            running, self._running = self._running or [], None
        for worker in running:
            worker.stop(gently=False)
            worker.wait(None)


class _Process:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self.pid = process.pid

    def wait(self, seconds: float | None) -> int | None:
        try:
            return self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None

    def stop(self, gently: bool) -> None:
        # In a virtual environment on Windows, the real Python is a child of the one we started.
        with contextlib.suppress(psutil.Error):
            if self._process.poll() is None:
                for child in psutil.Process(self.pid).children(recursive=True):
                    child.kill()
        if gently:
            self._process.terminate()
        else:
            self._process.kill()
