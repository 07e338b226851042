"""A short-lived cache for the results of read-only tools."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace

from opsagent.messages import ToolCall, ToolResult


@dataclass(frozen=True)
class _Entry:
    result: ToolResult
    expires_at: float


class ResultCache:
    def __init__(self, ttl: float, clock: Callable[[], float]) -> None:
        self._ttl = ttl
        self._clock = clock
        self._entries: dict[str, _Entry] = {}

    def get(self, call: ToolCall) -> ToolResult | None:
        entry = self._entries.get(_key(call))
        if entry is None or self._clock() >= entry.expires_at:
            return None
        return replace(entry.result, call_id=call.id, cached=True)

    def fill(self, call: ToolCall, read: Callable[[], ToolResult]) -> ToolResult:
        """Runs `read`, and keeps its result if that is `ok`."""
        key, now = _key(call), self._clock()
        self._entries = {k: entry for k, entry in self._entries.items() if now < entry.expires_at}
        result = read()
        if result.outcome == "ok":
            self._entries[key] = _Entry(result, now + self._ttl)
        return result

    def clear(self) -> None:
        self._entries.clear()


def _key(call: ToolCall) -> str:
    """As JSON, since Python holds `True` equal to `1`, and a tool need not."""
    return json.dumps([call.name, dict(call.args)], sort_keys=True)
