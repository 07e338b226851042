"""Model-written answer: running sums of cost, and a binary search for the window's start.

It finds the window's start without walking the conversation, but keeps every message, and a sum for
each.
"""

from bisect import bisect_left
from dataclasses import asdict, dataclass, field
from itertools import dropwhile
from typing import Any


@dataclass(frozen=True)
class Entry:
    role: str
    content: str | None

    @property
    def tokens(self) -> int:
        return len(self.content or "") // 4 + 4


@dataclass
class SlidingWindowMemory:
    max_messages: int = 20
    max_tokens: int = 4000
    system: list[Entry] = field(default_factory=list)
    log: list[Entry] = field(default_factory=list)
    # spent_before[n] is the cost of log[:n], so the last is the cost of the whole log.
    spent_before: list[int] = field(default_factory=lambda: [0])

    def add(self, role: str, content: str | None) -> None:
        entry = Entry(role, content)
        if role == "system":
            self.system.append(entry)
        else:
            self.log.append(entry)
            self.spent_before.append(self.spent_before[-1] + entry.tokens)

    def visible(self) -> list[Entry]:
        budget = self.max_tokens - sum(entry.tokens for entry in self.system)
        # The first place from which the rest of the log costs no more than the budget.
        start = bisect_left(self.spent_before, self.spent_before[-1] - budget)
        window = self.log[max(start, len(self.log) - self.max_messages) :]
        return [*self.system, *dropwhile(lambda entry: entry.role == "tool", window)]

    def get_messages(self) -> list[dict[str, Any]]:
        return [asdict(entry) for entry in self.visible()]

    def clear(self) -> None:
        self.log, self.spent_before = [], [0]

    @property
    def total_messages(self) -> int:
        return len(self.system) + len(self.log)

    @property
    def estimated_tokens(self) -> int:
        return sum(entry.tokens for entry in self.visible())
