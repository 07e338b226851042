"""Model-written answer: evict while adding, with running totals in plain attributes.

It stores only what it will send, but the running totals must be kept right by every method that
changes it.
"""

from collections import deque


def price(content: str | None) -> int:
    return 4 if content is None else 4 + len(content) // 4


class SlidingWindowMemory:
    def __init__(self, max_messages: int = 20, max_tokens: int = 4000) -> None:
        self.max_messages = max_messages
        self.max_tokens = max_tokens
        self.pinned: list[str | None] = []
        self.window: deque[tuple[str, str | None]] = deque()
        self.clear()

    def add(self, role: str, content: str | None) -> None:
        if role == "system":
            self.pinned.append(content)
        else:
            self.window.append((role, content))
        self.total_messages += 1
        self.estimated_tokens += price(content)
        while self.window and (
            len(self.window) > self.max_messages
            or self.estimated_tokens > self.max_tokens
            or self.window[0][0] == "tool"  # A result whose call has left.
        ):
            _, evicted = self.window.popleft()
            self.estimated_tokens -= price(evicted)

    def get_messages(self) -> list[dict[str, str | None]]:
        pairs = [*(("system", content) for content in self.pinned), *self.window]
        return [{"content": content, "role": role} for role, content in pairs]

    def clear(self) -> None:
        self.window.clear()
        self.total_messages: int = len(self.pinned)
        self.estimated_tokens: int = sum(map(price, self.pinned))
