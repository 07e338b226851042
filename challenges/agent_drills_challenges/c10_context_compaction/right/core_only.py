"""Model-written answer: slices at the assistant messages, and meets the core rules only.

Two indices do all the work, but a failed summary ends the run, and a blank one loses the middle.
"""

import json
from collections.abc import Callable
from typing import Any

Message = dict[str, Any]


def history_size(messages: list[Message]) -> int:
    """The characters that these messages take as JSON."""
    return sum(len(json.dumps(message, ensure_ascii=False)) for message in messages)


def compact_history(
    messages: list[Message],
    summarise: Callable[[list[Message]], str],
    max_chars: int = 80_000,
    keep_turns: int = 2,
) -> list[Message]:
    starts = [i for i, message in enumerate(messages) if message["role"] == "assistant"]
    if history_size(messages) <= max_chars or len(starts) <= keep_turns:
        return messages
    task = next(i for i, message in enumerate(messages) if message["role"] == "user")
    cut = starts[-keep_turns] if keep_turns else len(messages)
    summary = {"role": "user", "content": "Summary: " + summarise(messages[task + 1 : cut])}
    return [*messages[: task + 1], summary, *messages[cut:]]


def is_repeating(calls: list[dict[str, Any]], times: int = 3) -> bool:
    keys = {json.dumps([call["name"], call["args"]], sort_keys=True) for call in calls[-times:]}
    return len(calls) >= times and len(keys) == 1


def add_nudge(messages: list[Message], text: str) -> list[Message]:
    result = list(messages)
    answered = set()
    for message in reversed(messages):
        if message["role"] == "tool":
            answered.add(message["tool_call_id"])
        if message["role"] == "assistant":
            for call in message.get("tool_calls") or []:
                if call["id"] not in answered:
                    result.append({"role": "tool", "tool_call_id": call["id"], "content": "Error"})
            break
    return [*result, {"role": "user", "content": text}]
