"""Watches a running worker from outside, where the answer cannot switch the limits off."""

import contextlib
import os
import sys
import time
from functools import cached_property

import psutil

from agent_drills.errors import MachineError
from agent_drills.grading.running.confinement import MOST_MEMORY
from agent_drills.grading.running.jobs import TimeLimit

WALL_FACTOR = 60
SAMPLE_SECONDS = 0.05
SHORT_SAMPLE_SECONDS = 0.015
LONGEST_WAIT_FOR_A_CORE = 5
MOST_THREADS = 128
MOST_FILES = 1000
MOST_DISK = 64 * 1024**2

# Elsewhere a process is "running" even while it sleeps.
_TELLS_WHO_WAITS = sys.platform == "linux"


class Watch:
    """Time is counted as CPU time, and as time asleep. Waiting for a busy machine is neither."""

    def __init__(self, pid: int, scratch: str) -> None:
        self._pid = pid
        self._scratch = scratch
        self._cpu = 0.0
        self._greed_sampled = time.monotonic()
        self.restart()

    def restart(self) -> None:
        """The worker has gone on to the next step or check."""
        self._cpu_before: float | None = None
        self._asleep = 0.0
        self._began = self._sampled = self._progressed = time.monotonic()
        self._idle = _idle_seconds()

    def seconds_to_next_sample(self, limit: TimeLimit) -> float:
        """Counting begins and ends at a sample, so they come sooner after an event, and last."""
        if self._cpu_before in (None, self._cpu) and not self._asleep:
            return SHORT_SAMPLE_SECONDS
        left = limit.cpu - (self._cpu - (self._cpu_before or 0))
        return max(min(left, SAMPLE_SECONDS), SHORT_SAMPLE_SECONDS)

    def overdue(self, limit: TimeLimit) -> str | None:
        """Take a sample, and say how the time limit was passed, if it was."""
        now, idle = time.monotonic(), _idle_seconds()
        with contextlib.suppress(psutil.Error):
            processes = self._processes()
            cpu = sum(sum(process.cpu_times()[:2]) for process in processes)
            if self._cpu_before is None:
                self._cpu_before = cpu
            elif cpu != self._cpu or any(map(_wants_cpu, processes)):
                self._progressed = now
            else:
                self._asleep += self._surely_asleep(now, idle)
            self._cpu, self._sampled, self._idle = cpu, now, idle
            if cpu - self._cpu_before >= limit.cpu:
                return limit.still_running
        if self._asleep >= limit.asleep:
            return limit.still_waiting
        if now - self._began >= max(limit.cpu, 1) * WALL_FACTOR:
            raise MachineError("The machine is too busy: the checks got almost no time to run.")
        return None

    def greedy(self) -> str | None:
        """Say what the worker has taken too much of, if anything."""
        if self._sampled - self._greed_sampled < SAMPLE_SECONDS:
            return None
        self._greed_sampled = self._sampled
        with contextlib.suppress(psutil.Error):
            processes = self._processes()
            if sum(process.num_threads() for process in processes) > 1 + MOST_THREADS:
                return f"The code started more than {MOST_THREADS} threads."
            if sum(process.memory_info().rss for process in processes) > MOST_MEMORY:
                return f"The code used more than {MOST_MEMORY // 1024**2} MB of memory."
        if _is_overfull(self._scratch):
            return f"The code wrote more than {MOST_FILES} files or {MOST_DISK // 1024**2} MB."
        return None

    def _surely_asleep(self, now: float, idle: float) -> float:
        """How much of the time since the last sample, in which it has used no CPU."""
        passed = min(now - self._sampled, 0.2)  # The grader may have been paused.
        if _TELLS_WHO_WAITS or now - self._progressed > LONGEST_WAIT_FOR_A_CORE:
            return passed
        return min(passed, idle - self._idle)  # It could have had a core that was idle.

    @cached_property
    def _worker(self) -> psutil.Process:
        return psutil.Process(self._pid)

    def _processes(self) -> list[psutil.Process]:
        children = [] if sys.platform == "linux" else self._worker.children(recursive=True)
        return [self._worker, *children]


def _idle_seconds() -> float:
    return 0 if _TELLS_WHO_WAITS else psutil.cpu_times().idle


def _wants_cpu(process: psutil.Process) -> bool:
    """Whether one of its threads is only waiting for a core or the disk, or has been paused."""
    if not _TELLS_WHO_WAITS:
        return process.status() == psutil.STATUS_STOPPED
    threads = (psutil.Process(thread.id) for thread in process.threads())
    held_up = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP, psutil.STATUS_STOPPED)
    return any(thread.status() in held_up for thread in threads)


def _is_overfull(folder: str) -> bool:
    count = size = 0
    pending = [folder]
    while pending:
        with contextlib.suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                count += 1
                size += entry.stat(follow_symlinks=False).st_size
                if count > MOST_FILES or size > MOST_DISK:
                    return True
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    return False
