"""Time asleep, on a system that cannot tell a sleeping process from one that waits its turn."""

import itertools
import subprocess
import sys

import pytest

from agent_drills.grading.running.jobs import TimeLimit
from agent_drills.grading.running.native import limits

LIMIT = TimeLimit(cpu=10, asleep=1)


@pytest.mark.parametrize(("idle_cores", "samples"), [(1, range(8, 11)), (0, range(40, 52))])
def test_it_counts_only_while_a_core_is_idle_or_after_long(monkeypatch, idle_cores, samples):
    now = [0.0]
    monkeypatch.setattr(limits, "_TELLS_WHO_WAITS", False)
    monkeypatch.setattr(limits, "_idle_seconds", lambda: now[0] * idle_cores)
    command = [sys.executable, "-c", "print(flush=True); input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        worker.stdout.readline()
        with monkeypatch.context() as patch:
            patch.setattr("time.monotonic", lambda: now[0])
            watch = limits.Watch(worker.pid, ".")
            for taken in itertools.count():
                now[0] = taken / 8
                if said := watch.overdue(LIMIT):
                    break
        worker.communicate(b"\n")
    assert said == LIMIT.still_waiting and taken in samples
