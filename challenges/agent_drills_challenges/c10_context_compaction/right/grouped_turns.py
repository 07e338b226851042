"""Model-written answer: groups a deep copy of the history into turns, and works on those.

With whole turns as its unit it cannot part a call from its result, but it copies the history even
when that fits.
"""

import json
from collections.abc import Callable
from typing import Any

Message = dict[str, Any]


def history_size(messages: list[Message]) -> int:
    """The characters that these messages take as JSON."""
    return sum(len(json.dumps(message, ensure_ascii=False)) for message in messages)


def grouped(messages: list[Message]) -> list[list[Message]]:
    """All that comes before the first turn, and then each turn."""
    groups: list[list[Message]] = [[]]
    for message in json.loads(json.dumps(messages)):
        if message["role"] == "assistant":
            groups.append([])
        groups[-1].append(message)
    return groups


def compact_history(
    messages: list[Message],
    summarise: Callable[[list[Message]], str],
    max_chars: int = 80_000,
    keep_turns: int = 2,
) -> list[Message]:
    opening, *turns = grouped(messages)
    if history_size(messages) <= max_chars or len(turns) <= keep_turns:
        return messages[:]
    after_task = [message["role"] for message in opening].index("user") + 1
    head, middle = opening[:after_task], opening[after_task:]
    while len(turns) > keep_turns:
        middle += turns.pop(0)
    summary = {"role": "user", "content": f"Summary\n<notes>{summarise(middle)}</notes>"}
    return [*head, summary, *(message for turn in turns for message in turn)]


def is_repeating(calls: list[dict[str, Any]], times: int = 3) -> bool:
    row, previous = 0, None
    for call in calls:
        current = (call["name"], call["args"])
        row = row + 1 if current == previous else 1
        previous = current
    return row >= times


def add_nudge(messages: list[Message], text: str) -> list[Message]:
    newest = grouped(messages)[-1]
    answered = [message.get("tool_call_id") for message in newest]
    errors = [
        {"role": "tool", "tool_call_id": call["id"], "content": f"Error: {call['name']} skipped"}
        for message in newest
        for call in message.get("tool_calls") or ()
        if call["id"] not in answered
    ]
    return [*messages, *errors, {"role": "user", "content": text}]
