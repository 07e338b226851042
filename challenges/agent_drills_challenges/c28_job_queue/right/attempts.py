"""Model-written answer: no stored status. A claim is a failure to come, unless it is amended.

No status can go stale, since none is stored, but every call has to work it out again.
"""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Attempt:
    """It is running until `end`. If nothing amends it by then, its lease has expired."""

    worker: str
    lease: float
    end: float
    error: str | None = "lease expired"  # None if it succeeded.


class AgentJobQueue:
    def __init__(
        self,
        clock: Callable[[], float] = time.monotonic,
        max_attempts: int = 3,
        backoff: float = 1.0,
    ) -> None:
        self.clock, self.max_attempts, self.backoff = clock, max_attempts, backoff
        self.added: list[tuple[str, int, str | None]] = []
        self.attempts: dict[int, list[Attempt]] = {}

    def add(self, task: str, priority: int = 0, key: str | None = None) -> int:
        for job_id, (old_task, _, old_key) in enumerate(self.added, 1):
            if key is not None and key == old_key:
                if task != old_task:
                    raise ValueError(f"key {key} is taken")
                return job_id
        self.added.append((task, priority, key))
        self.attempts[len(self.added)] = []
        return len(self.added)

    def status(self, job_id: int) -> str:
        attempts = self.attempts[job_id]
        if attempts and attempts[-1].end > self.clock():
            return "running"
        if attempts and attempts[-1].error is None:
            return "done"
        return "dead" if len(attempts) == self.max_attempts else "queued"

    def claim(self, worker: str, lease: float | None = None) -> tuple[int, str] | None:
        now = self.clock()
        for job_id in sorted(self.attempts, key=lambda job_id: -self.added[job_id - 1][1]):
            attempts = self.attempts[job_id]
            due = all(old.end + self.backoff * 2**n <= now for n, old in enumerate(attempts))
            if due and self.status(job_id) == "queued":
                attempts.append(Attempt(worker, lease or math.inf, now + (lease or math.inf)))
                return job_id, self.added[job_id - 1][0]
        return None

    def heartbeat(self, job_id: int, worker: str) -> bool:
        if attempt := self.running(job_id, worker):
            attempt.end = self.clock() + attempt.lease
        return attempt is not None

    def fail(self, job_id: int, worker: str, error: str) -> bool:
        if attempt := self.running(job_id, worker):
            attempt.end, attempt.error = self.clock(), error
        return attempt is not None

    def complete(self, job_id: int, worker: str) -> bool:
        if attempt := self.running(job_id, worker):
            attempt.end, attempt.error = self.clock(), None
        return attempt is not None

    def running(self, job_id: int, worker: str) -> Attempt | None:
        if self.status(job_id) == "running" and self.attempts[job_id][-1].worker == worker:
            return self.attempts[job_id][-1]
        return None

    def errors(self, job_id: int) -> list[str]:
        ended = [attempt for attempt in self.attempts[job_id] if attempt.end <= self.clock()]
        return [attempt.error for attempt in ended if attempt.error is not None]

    def dead_letters(self) -> list[int]:
        dead = [job_id for job_id in self.attempts if self.status(job_id) == "dead"]
        return sorted(dead, key=lambda job_id: self.attempts[job_id][-1].end)

    def redrive(self, job_id: int) -> bool:
        if dead := self.status(job_id) == "dead":
            self.attempts[job_id] = []
        return dead
