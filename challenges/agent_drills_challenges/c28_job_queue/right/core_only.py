"""Model-written answer: one collection for each status, and a sweep before each call.

A claim looks at no finished job, but each change of status must move an id between collections.
"""

import time
from collections.abc import Callable


class AgentJobQueue:
    def __init__(
        self,
        clock: Callable[[], float] = time.monotonic,
        max_attempts: int = 3,
        backoff: float = 1.0,
    ) -> None:
        self.clock, self.max_attempts, self.backoff = clock, max_attempts, backoff
        self.jobs: dict[int, tuple[str, int, list[str]]] = {}  # Task, priority and errors.
        self.keys: dict[str, int] = {}
        self.queued: dict[int, float] = {}  # When each may be claimed.
        self.running: dict[int, tuple[str, float, float]] = {}  # Worker, start and lease.
        self.dead: list[int] = []

    def sweep(self) -> None:
        for job_id, (_, since, lease) in list(self.running.items()):
            if since + lease <= self.clock():
                self.failed(job_id, "lease expired", since + lease)

    def failed(self, job_id: int, error: str, when: float) -> None:
        del self.running[job_id]
        errors = self.jobs[job_id][2]
        errors.append(error)
        if len(errors) == self.max_attempts:
            self.dead.append(job_id)
        else:
            self.queued[job_id] = when + self.backoff * 2 ** (len(errors) - 1)

    def owns(self, job_id: int, worker: str) -> bool:
        return self.status(job_id) == "running" and self.running[job_id][0] == worker

    def add(self, task: str, priority: int = 0, key: str | None = None) -> int:
        if key in self.keys:
            return self.keys[key]
        job_id = len(self.jobs) + 1
        self.jobs[job_id] = task, priority, []
        self.queued[job_id] = self.clock()
        if key is not None:
            self.keys[key] = job_id
        return job_id

    def claim(self, worker: str, lease: float | None = None) -> tuple[int, str] | None:
        self.sweep()
        for job_id in sorted(self.queued, key=lambda job_id: (-self.jobs[job_id][1], job_id)):
            if self.queued[job_id] <= self.clock():
                del self.queued[job_id]
                self.running[job_id] = worker, self.clock(), lease or float("inf")
                return job_id, self.jobs[job_id][0]
        return None

    def status(self, job_id: int) -> str:
        if job_id not in self.jobs:
            raise KeyError(job_id)
        self.sweep()
        if job_id in self.queued:
            return "queued"
        if job_id in self.running:
            return "running"
        return "dead" if job_id in self.dead else "done"

    def complete(self, job_id: int, worker: str) -> bool:
        if owned := self.owns(job_id, worker):
            del self.running[job_id]
        return owned

    def fail(self, job_id: int, worker: str, error: str) -> bool:
        if owned := self.owns(job_id, worker):
            self.failed(job_id, error, self.clock())
        return owned

    def heartbeat(self, job_id: int, worker: str) -> bool:
        if owned := self.owns(job_id, worker):
            self.running[job_id] = worker, self.clock(), self.running[job_id][2]
        return owned

    def errors(self, job_id: int) -> list[str]:
        self.sweep()
        return self.jobs[job_id][2][:]

    def dead_letters(self) -> list[int]:
        self.sweep()
        return self.dead[::-1]  # Newest first: the core rules allow any order.

    def redrive(self, job_id: int) -> bool:
        if dead := self.status(job_id) == "dead":
            self.dead.remove(job_id)
            self.jobs[job_id][2].clear()
            self.queued[job_id] = self.clock()
        return dead
