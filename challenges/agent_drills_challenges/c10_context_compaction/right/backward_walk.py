"""Model-written answer: moves turns from the end of a stack for as long as they fit.

It measures turns as it keeps them, so big ones need no second pass, but lists that change as it
goes are harder to follow.
"""

import json
from collections.abc import Callable
from typing import Any

Message = dict[str, Any]


def history_size(messages: list[Message]) -> int:
    """The characters that these messages take as JSON."""
    return sum(len(json.dumps(message, ensure_ascii=False)) for message in messages)


def pop_turn(stack: list[Message]) -> list[Message]:
    """Take the newest turn off the stack, or all that is left if there is no turn."""
    turn: list[Message] = []
    while stack and (not turn or turn[0]["role"] != "assistant"):
        turn.insert(0, stack.pop())
    return turn


def has_turn(stack: list[Message]) -> bool:
    return any(message["role"] == "assistant" for message in stack)


def compact_history(
    messages: list[Message],
    summarise: Callable[[list[Message]], str],
    max_chars: int = 80_000,
    keep_turns: int = 2,
) -> list[Message]:
    if history_size(messages) <= max_chars:
        return messages
    middle = messages.copy()
    head = [middle.pop(0)]
    while head[-1]["role"] != "user":
        head.append(middle.pop(0))
    tail: list[Message] = []
    for _ in range(keep_turns):
        turn = pop_turn(middle)
        if tail and history_size(head + turn + tail) > max_chars:
            middle += turn
            break
        tail = turn + tail
    if not has_turn(middle):
        return messages
    try:
        summary = summarise(middle)
    except Exception:
        summary = ""
    if not summary.strip():
        return messages
    return [*head, {"role": "user", "content": f"Summary so far. {summary}"}, *tail]


def is_repeating(calls: list[dict[str, Any]], times: int = 3) -> bool:
    if len(calls) < times:
        return False
    last = calls[-1]
    return not any(
        calls[-back]["name"] != last["name"] or calls[-back]["args"] != last["args"]
        for back in range(2, times + 1)
    )


def add_nudge(messages: list[Message], text: str) -> list[Message]:
    reply, *rest = pop_turn(messages.copy())
    waiting = {call["id"]: "Error: cancelled" for call in reply.get("tool_calls") or []}
    for message in rest:
        waiting.pop(message.get("tool_call_id"), None)
    errors = [{"role": "tool", "tool_call_id": i, "content": why} for i, why in waiting.items()]
    return [*messages, *errors, {"role": "user", "content": text}]
