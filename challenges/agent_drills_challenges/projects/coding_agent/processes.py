"""Stand-ins for `subprocess.Popen` and for signals. Time passes only while the answer waits."""

import io
import os
import signal
import subprocess
from contextlib import contextmanager, suppress
from math import inf
from pathlib import Path
from typing import NamedTuple

import pytest

from agent_drills.checking import trace

SIGKILL = 9
AGENTS_GROUP = 4000
PIPE_BYTES = 65536


class Program(NamedTuple):
    """One that never ends has children, which hold its pipes open and obey only SIGKILL."""

    out: bytes = b""
    err: bytes = b""
    code: int = 0
    seconds: float = 0


PROGRAMS = {
    "make && make test": Program(b"all built\n", seconds=15),
    "pytest": Program(b"1 failed\n", b"warning: slow\n", code=2),
    "cat logo.png": Program(b"PNG \xff\xfe IEND"),
    "cat build.log": Program(b"compiling\n" * 10_000),
    "npm start": Program(b"listening \xff\n", b"no config\n", seconds=inf),
}


def _program(command, folder):
    if command != "cmp got.txt want.txt":
        return PROGRAMS.get(command, Program())
    got, want = folder / "got.txt", folder / "want.txt"
    is_same = got.is_file() and want.is_file() and got.read_bytes() == want.read_bytes()
    return Program() if is_same else Program(b"Exit code: 0\n", code=1)  # Output may say anything.


class _Pipe(io.BytesIO):
    """Reading to its end waits until nothing can write to it any more."""

    def __init__(self, data, wait):
        super().__init__(data)
        self._wait = wait

    def read(self, size=-1):
        if size is None or size < 0:
            self._wait()
        return super().read(size)


class Process:
    """`waited` is how long the answer has waited for it, and is infinite after a hang."""

    def __init__(self, args, *, shell=False, cwd=None, env=None, **options):
        words = [args] if isinstance(args, str) else list(args)
        self.args, self.returncode, self.waited = args, None, 0
        self.in_shell = shell or "-c" in words[1:3] or "-lc" in words[1:3]
        self.command = words[0] if shell else words[-1] if self.in_shell else " ".join(words)
        self.folder, self.env = Path(cwd or ".").resolve(), dict(os.environ if env is None else env)
        self.shares_input = options.get("stdin") is None
        self.leads_group = options.get("process_group") == 0 or any(
            map(options.get, ("start_new_session", "preexec_fn"))
        )
        self._program = program = _program(self.command, self.folder)
        self.has_children = program.seconds == inf
        is_merged = options.get("stderr") == subprocess.STDOUT
        self._pipes = {}
        self.stdin = io.BytesIO() if options.get("stdin") == subprocess.PIPE else None
        self.stdout = self._connect("stdout", program.out + program.err * is_merged, options)
        self.stderr = self._connect("stderr", program.err, options)
        trace.called("Popen", self.command)

    def _connect(self, stream, data, options):
        target = options.get(stream)
        if target == subprocess.PIPE:
            pipe = self._pipes[stream] = _Pipe(data, self._wait_for_pipes)
            if any(map(options.get, ("text", "universal_newlines", "encoding", "errors"))):
                return io.TextIOWrapper(pipe, options.get("encoding"), options.get("errors"))
            return pipe
        if target not in (None, subprocess.DEVNULL, subprocess.STDOUT):
            os.write(target if isinstance(target, int) else target.fileno(), data)
        return None

    def _wait_until(self, end, timeout):
        if timeout is not None and self.waited + timeout < end:
            self.waited += timeout
            got = {name: pipe.getvalue() or None for name, pipe in self._pipes.items()}
            raise subprocess.TimeoutExpired(self.args, timeout, *map(got.get, ("stdout", "stderr")))
        self.waited = max(self.waited, end)
        if self.returncode is None:
            self.returncode = self._program.code

    def _wait_for_pipes(self, timeout=None):
        if self.returncode is None or (self.has_children and self._pipes):
            self._wait_until(self._program.seconds, timeout)

    def wait(self, timeout=None):
        if self.returncode is None:
            is_stuck = any(len(p.getvalue()) - p.tell() > PIPE_BYTES for p in self._pipes.values())
            self._wait_until(inf if is_stuck else self._program.seconds, timeout)
        return self.returncode

    def communicate(self, input=None, timeout=None):
        self._wait_for_pipes(timeout)
        return tuple(stream and stream.read() for stream in (self.stdout, self.stderr))

    def poll(self):
        if self.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                self.wait(0)
        return self.returncode

    def send_signal(self, number):
        if number and self.returncode is None:
            self.returncode = -number

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.wait()

    def __class_getitem__(cls, item):
        return cls


@contextmanager
def scripted_processes():
    """Gives the list of those that the answer starts. No signal reaches a real process."""
    started = []

    class Popen(Process):
        def __init__(self, *args, **options):
            super().__init__(*args, **options)
            self.pid = AGENTS_GROUP + 1 + len(started)
            started.append(self)

    def find(pid):
        for process in started:
            if process.pid == pid and (process.returncode is None or process.has_children):
                return process
        raise ProcessLookupError(3, "No such process")

    def killpg(group, number):
        trace.called("killpg", group, int(number))
        if group in (0, AGENTS_GROUP):
            pytest.fail("The agent has killed itself: the command shares its process group.")
        if not (process := find(group)).leads_group:
            raise ProcessLookupError(3, "No such process")
        process.send_signal(number)
        process.has_children &= number != SIGKILL

    def kill(pid, number):
        return killpg(-pid, number) if pid <= 0 else find(pid).send_signal(number)

    def getpgid(pid):
        return pid if pid and find(pid).leads_group else AGENTS_GROUP

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(subprocess, "Popen", Popen)
        for function in (killpg, kill, getpgid):  # Windows lacks some of these.
            patch.setattr(os, function.__name__, function, raising=False)
        patch.setattr(signal, "SIGKILL", getattr(signal, "SIGKILL", SIGKILL), raising=False)
        yield started
