"""A queue of agent tasks, with priorities, retries, leases, idempotency keys and dead letters."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

Status = Literal["queued", "running", "done", "dead"]


@dataclass
class _Job:
    id: int
    task: str
    priority: int
    status: Status = "queued"
    errors: list[str] = field(default_factory=list)
    failed_at: float = -math.inf
    # The latest claim, which means something only while the job is running.
    worker: str | None = None
    lease: float = math.inf
    lease_ends: float = math.inf


class AgentJobQueue:
    def __init__(
        self,
        clock: Callable[[], float] = time.monotonic,
        max_attempts: int = 3,
        backoff: float = 1.0,
    ) -> None:
        self._clock = clock
        self._max_attempts = max_attempts
        self._backoff = backoff
        self._jobs: dict[int, _Job] = {}
        self._by_key: dict[str, _Job] = {}

    def add(self, task: str, priority: int = 0, key: str | None = None) -> int:
        if key is not None and (first := self._by_key.get(key)):
            if first.task != task:
                raise ValueError(f"The key {key!r} belongs to another task.")
            return first.id
        job = _Job(len(self._jobs) + 1, task, priority)
        self._jobs[job.id] = job
        if key is not None:
            self._by_key[key] = job
        return job.id

    def claim(self, worker: str, lease: float | None = None) -> tuple[int, str] | None:
        ready = [job for job in self._all_jobs() if self._is_ready(job)]
        if not ready:
            return None
        job = max(ready, key=lambda job: job.priority)  # Of equals, max takes the first.
        job.status = "running"
        job.worker = worker
        job.lease = math.inf if lease is None else lease
        job.lease_ends = self._clock() + job.lease
        return job.id, job.task

    def complete(self, job_id: int, worker: str) -> bool:
        if job := self._held_by(worker, job_id):
            job.status = "done"
        return job is not None

    def fail(self, job_id: int, worker: str, error: str) -> bool:
        if job := self._held_by(worker, job_id):
            self._record_failure(job, error, self._clock())
        return job is not None

    def heartbeat(self, job_id: int, worker: str) -> bool:
        if job := self._held_by(worker, job_id):
            job.lease_ends = self._clock() + job.lease
        return job is not None

    def status(self, job_id: int) -> Status:
        return self._job(job_id).status

    def errors(self, job_id: int) -> list[str]:
        return list(self._job(job_id).errors)

    def dead_letters(self) -> list[int]:
        dead = [job for job in self._all_jobs() if job.status == "dead"]
        return [job.id for job in sorted(dead, key=lambda job: job.failed_at)]

    def redrive(self, job_id: int) -> bool:
        job = self._job(job_id)
        if job.status != "dead":
            return False
        job.status = "queued"
        job.errors.clear()
        return True

    def _job(self, job_id: int) -> _Job:
        """The job as it stands now. Reading through here is what makes a lease expire."""
        job = self._jobs[job_id]
        if job.status == "running" and self._clock() >= job.lease_ends:
            self._record_failure(job, "lease expired", job.lease_ends)
        return job

    def _all_jobs(self) -> list[_Job]:
        return [self._job(job_id) for job_id in self._jobs]

    def _held_by(self, worker: str, job_id: int) -> _Job | None:
        job = self._job(job_id)
        return job if job.status == "running" and job.worker == worker else None

    def _record_failure(self, job: _Job, error: str, moment: float) -> None:
        job.errors.append(error)
        job.failed_at = moment
        job.status = "queued" if len(job.errors) < self._max_attempts else "dead"

    def _is_ready(self, job: _Job) -> bool:
        if job.status != "queued":
            return False
        if not job.errors:
            return True
        # backoff * 2 ** n, without the power, which from n = 1024 is too large for a float.
        wait = math.ldexp(self._backoff, len(job.errors) - 1)
        return self._clock() >= job.failed_at + wait
