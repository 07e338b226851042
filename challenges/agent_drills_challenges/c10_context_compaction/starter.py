import json
from collections.abc import Callable
from typing import Any

Message = dict[str, Any]


def history_size(messages: list[Message]) -> int:
    """The characters that these messages take as JSON."""
    return sum(
        len(json.dumps(message, ensure_ascii=False))  # No \u escapes.
        for message in messages
    )


def compact_history(
    messages: list[Message],
    summarise: Callable[[list[Message]], str],
    max_chars: int = 80_000,
    keep_turns: int = 2,
) -> list[Message]:
    """Replace what lies between the task and the newest turns by a summary."""
    raise NotImplementedError


def is_repeating(calls: list[dict[str, Any]], times: int = 3) -> bool:
    """Whether the newest `times` calls ask for the same thing."""
    raise NotImplementedError


def add_nudge(messages: list[Message], text: str) -> list[Message]:
    """Add a user message, once every call of the newest turn has a result."""
    raise NotImplementedError
