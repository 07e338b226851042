"""Model-written: keys are typed tuples, and a write starts a new generation of them.

It needs no JSON and deletes nothing, so its memory grows with the number of reads.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace

from opsagent.messages import ToolCall, ToolResult


class ResultCache:
    def __init__(self, ttl: float, clock: Callable[[], float]) -> None:
        self._ttl = ttl
        self._clock = clock
        self._generation = 0
        self._reads: dict[Hashable, tuple[float, ToolResult]] = {}

    def get(self, call: ToolCall) -> ToolResult | None:
        match self._reads.get(self._key(call)):
            case started, ToolResult(outcome="ok") as result if self._clock() < started + self._ttl:
                return replace(result, call_id=call.id, cached=True)
        return None

    def fill(self, call: ToolCall, read: Callable[[], ToolResult]) -> ToolResult:
        key, started = self._key(call), self._clock()
        result = read()
        self._reads[key] = started, result
        return result

    def clear(self) -> None:
        self._generation += 1

    def _key(self, call: ToolCall) -> Hashable:
        return self._generation, call.name, _freeze(call.args)


def _freeze(value: object) -> Hashable:
    if isinstance(value, Mapping):
        return frozenset((name, _freeze(item)) for name, item in value.items())
    if isinstance(value, list):
        return tuple(_freeze(item) for item in value)
    return type(value), value
