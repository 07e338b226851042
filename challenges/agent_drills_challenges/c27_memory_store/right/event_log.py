"""Model-written answer: a log that each read replays, and a clock that a rollback resets.

A write only appends and a rollback shifts one number, but reads slow down as the log grows.
"""

import re
import time
from collections.abc import Callable
from typing import NamedTuple


class Event(NamedTuple):
    user: str
    key: str
    text: str | None  # None only changes the lifetime.
    until: float


class AgentMemoryStore:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.lag = 0.0  # How far rollbacks have put the store's time behind the clock.
        self.log: list[Event] = []
        self.marks: dict[int, tuple[float, list[Event]]] = {}

    def now(self) -> float:
        return self.clock() - self.lag

    def record(self, user: str, key: str, text: str | None, ttl: float | None) -> None:
        self.log.append(Event(user, key, text, float("inf") if ttl is None else self.now() + ttl))

    def view(self, user: str) -> dict[str, str]:
        """The live texts, newest first."""
        until: dict[str, float] = {}
        texts: dict[str, str] = {}
        for event in reversed(self.log):
            if event.user == user:
                until.setdefault(event.key, event.until)
                if event.text is not None and until[event.key] > self.now():
                    texts.setdefault(event.key, event.text)
        return texts

    def put(self, user: str, key: str, text: str, ttl: float | None = None) -> None:
        self.record(user, key, text, ttl)

    def get(self, user: str, key: str) -> str | None:
        return self.view(user).get(key)

    def delete(self, user: str, key: str) -> bool:
        return self.renew(user, key, -float("inf"))  # It expired long ago.

    def list_keys(self, user: str) -> list[str]:
        return sorted(self.view(user))

    def search(self, user: str, query: str, limit: int = 5) -> list[str]:
        asked = set(re.findall(r"\w+", query.casefold()))
        return [
            key
            for score in range(len(asked), 0, -1)
            for key, text in self.view(user).items()
            if len(asked.intersection(re.findall(r"\w+", text.casefold()))) == score
        ][:limit]

    def renew(self, user: str, key: str, ttl: float | None) -> bool:
        if found := key in self.view(user):
            self.record(user, key, None, ttl)
        return found

    def snapshot(self) -> int:
        self.marks[len(self.marks) + 1] = self.now(), self.log.copy()
        return len(self.marks)

    def rollback(self, snapshot_id: int) -> None:
        then, log = self.marks[snapshot_id]
        self.lag, self.log = self.clock() - then, log.copy()

    def erase_user(self, user: str) -> None:
        for log in [self.log, *(log for _, log in self.marks.values())]:
            log[:] = [event for event in log if event.user != user]
