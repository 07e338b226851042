"""Model-written answer: a heap of ready jobs, and a heap of timers that may have gone stale.

A claim stays fast with many jobs, but stale timers must be told from live ones by a version.
"""

import heapq
import time
from collections.abc import Callable
from types import SimpleNamespace


class AgentJobQueue:
    def __init__(
        self,
        clock: Callable[[], float] = time.monotonic,
        max_attempts: int = 3,
        backoff: float = 1.0,
    ) -> None:
        self.clock, self.max_attempts, self.backoff = clock, max_attempts, backoff
        self.jobs: dict[int, SimpleNamespace] = {}
        self.keys: dict[str, int] = {}
        self.ready: list[tuple[int, int]] = []
        self.timers: list[tuple[float, int, int]] = []
        self.deaths: dict[int, float] = {}

    def set_timer(self, job: SimpleNamespace, start: float, seconds: float | None) -> None:
        job.version += 1  # This makes the job's earlier timers stale.
        if seconds is not None:
            heapq.heappush(self.timers, (start + seconds, job.id, job.version))

    def catch_up(self) -> None:
        while self.timers and self.timers[0][0] <= self.clock():
            when, job_id, version = heapq.heappop(self.timers)
            job = self.jobs[job_id]
            if version == job.version and job.state == "running":
                self.failed(job, "lease expired", when)
            elif version == job.version and job.state == "queued":
                heapq.heappush(self.ready, (-job.priority, job_id))

    def failed(self, job: SimpleNamespace, error: str, when: float) -> None:
        job.errors += (error,)
        if len(job.errors) >= self.max_attempts:
            job.state, self.deaths[job.id] = "dead", when
        else:
            job.state = "queued"
            self.set_timer(job, when, self.backoff * 2 ** (len(job.errors) - 1))

    def start_over(self, job: SimpleNamespace) -> None:
        job.state, job.errors = "queued", ()
        self.set_timer(job, self.clock(), 0)

    def owns(self, job_id: int, worker: str) -> bool:
        return self.status(job_id) == "running" and bool(self.jobs[job_id].worker == worker)

    def add(self, task: str, priority: int = 0, key: str | None = None) -> int:
        job_id = len(self.jobs) + 1
        if key is not None:
            job_id = self.keys.setdefault(key, job_id)
        if job_id not in self.jobs:
            self.jobs[job_id] = SimpleNamespace(id=job_id, task=task, priority=priority, version=0)
            self.start_over(self.jobs[job_id])
        elif self.jobs[job_id].task != task:
            raise ValueError(key)
        return job_id

    def claim(self, worker: str, lease: float | None = None) -> tuple[int, str] | None:
        self.catch_up()
        if not self.ready:
            return None
        job = self.jobs[heapq.heappop(self.ready)[1]]
        job.state, job.worker, job.lease = "running", worker, lease
        self.set_timer(job, self.clock(), lease)
        return job.id, job.task

    def status(self, job_id: int) -> str:
        self.catch_up()
        return str(self.jobs[job_id].state)

    def complete(self, job_id: int, worker: str) -> bool:
        if owned := self.owns(job_id, worker):
            self.jobs[job_id].state = "done"
        return owned

    def fail(self, job_id: int, worker: str, error: str) -> bool:
        if owned := self.owns(job_id, worker):
            self.failed(self.jobs[job_id], error, self.clock())
        return owned

    def heartbeat(self, job_id: int, worker: str) -> bool:
        if owned := self.owns(job_id, worker):
            self.set_timer(self.jobs[job_id], self.clock(), self.jobs[job_id].lease)
        return owned

    def errors(self, job_id: int) -> list[str]:
        self.catch_up()
        return list(self.jobs[job_id].errors)

    def dead_letters(self) -> list[int]:
        self.catch_up()
        return sorted(self.deaths, key=lambda job_id: (self.deaths[job_id], job_id))

    def redrive(self, job_id: int) -> bool:
        if dead := self.status(job_id) == "dead":
            del self.deaths[job_id]
            self.start_over(self.jobs[job_id])
        return dead
