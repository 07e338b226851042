"""Keeps the shop's slow answers for a while."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from helpdesk.tracing import Note

MAX_AGE_SECONDS = 600


class _Entry(NamedTuple):
    value: str
    expires: float


class Cache:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._entries: dict[Hashable, _Entry] = {}

    def get(self, key: Hashable, fetch: Callable[[], str], note: Note) -> str:
        """The value under this key, which is fetched if it is missing or too old."""
        now = self._clock()
        self._entries = {k: entry for k, entry in self._entries.items() if entry.expires > now}
        note("cache", hit=key in self._entries)
        if key not in self._entries:
            self._entries[key] = _Entry(fetch(), now + MAX_AGE_SECONDS)
        return self._entries[key].value
