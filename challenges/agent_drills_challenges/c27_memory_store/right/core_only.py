"""Model-written answer: one flat dict of mutable records, swept on every call, and `deepcopy`.

Expiry lives in one method, but every call looks through the memories of all users.
"""

import copy
import re
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class Record:
    text: str
    number: int
    deadline: float | None


class AgentMemoryStore:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.records: dict[tuple[str, str], Record] = {}
        self.puts = 0
        self.saved: list[tuple[float, dict[tuple[str, str], Record]]] = []

    def swept(self) -> dict[tuple[str, str], Record]:
        for name, record in list(self.records.items()):
            if record.deadline is not None and record.deadline <= self.clock():
                del self.records[name]
        return self.records

    def put(self, user: str, key: str, text: str, ttl: float | None = None) -> None:
        self.puts += 1
        self.records[user, key] = Record(text, self.puts, None)
        self.renew(user, key, ttl)

    def get(self, user: str, key: str) -> str | None:
        return self.records[user, key].text if (user, key) in self.swept() else None

    def delete(self, user: str, key: str) -> bool:
        return self.swept().pop((user, key), None) is not None

    def list_keys(self, user: str) -> list[str]:
        return sorted(key for owner, key in self.swept() if owner == user)

    def search(self, user: str, query: str, limit: int = 5) -> list[str]:
        asked = set(re.findall(r"\w+", query.casefold()))
        rows = []
        for key in self.list_keys(user):
            record = self.records[user, key]
            if shared := asked.intersection(re.findall(r"\w+", record.text.casefold())):
                rows.append((len(shared), record.number, key))
        return [key for _, _, key in sorted(rows, reverse=True)[:limit]]

    def renew(self, user: str, key: str, ttl: float | None) -> bool:
        if record := self.swept().get((user, key)):
            record.deadline = None if ttl is None else self.clock() + ttl
        return record is not None

    def snapshot(self) -> int:
        self.saved.append((self.clock(), copy.deepcopy(self.swept())))
        return len(self.saved)

    def rollback(self, snapshot_id: int) -> None:
        if not 1 <= snapshot_id <= len(self.saved):
            raise KeyError(snapshot_id)
        then, self.records = copy.deepcopy(self.saved[snapshot_id - 1])
        for record in self.records.values():
            if record.deadline is not None:
                record.deadline += self.clock() - then
