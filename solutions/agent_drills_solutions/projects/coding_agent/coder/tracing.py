"""The events of a run, and a file to keep them in."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

Event = dict[str, Any]
Listener = Callable[[Event], object]


def trace_to(path: Path) -> Listener:
    """Each event is written at once, since the run that crashes is the one you will look for."""

    def write(event: Event) -> None:
        with path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(event) + "\n")

    return write


def tokens_of(event: Event) -> int:
    return int(event.get("input_tokens", 0) + event.get("output_tokens", 0))
