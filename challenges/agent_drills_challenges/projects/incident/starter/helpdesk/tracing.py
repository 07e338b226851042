"""Records what an agent does, as events that can be saved one to a line."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Protocol


class Note(Protocol):
    def __call__(self, event: str, /, **details: object) -> None: ...


class Tracer:
    def __init__(self, clock: Callable[[], float]) -> None:
        self.events: list[dict[str, object]] = []
        self._clock = clock

    def about(self, customer_id: str) -> Note:
        """A function that records the events of this customer."""

        def note(event: str, /, **details: object) -> None:
            at = round(self._clock(), 1)
            self.events.append({"at": at, "customer": customer_id, "event": event, **details})

        return note

    def save(self, path: str | Path) -> None:
        lines = (json.dumps(event) + "\n" for event in self.events)
        Path(path).write_text("".join(lines), encoding="utf-8")
