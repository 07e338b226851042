"""Model-written answer: a plain for loop that meets the core rules only.

Every way out is a `return` in plain sight, but a reply's tools all run even after the time is up.
"""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

Message = dict[str, Any]


class ModelTurn(NamedTuple):
    """What one model call gave: its message, why it stopped, and its cost."""

    message: Message
    stop_reason: str
    tokens: int


class LoopOutcome(NamedTuple):
    """How a run ended, and after how many model calls of the loop's own."""

    answer: str
    stopped: str
    steps: int


class RunBudget:
    def __init__(
        self,
        max_tokens: int = 100_000,
        max_calls: int = 20,
        max_seconds: float = 120.0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.max_tokens, self.max_calls, self.max_seconds = max_tokens, max_calls, max_seconds
        self.clock, self.started = clock, clock()
        self.tokens = self.calls = 0

    def charge(self, tokens: int) -> None:
        self.tokens += tokens
        self.calls += 1

    def seconds_left(self) -> float:
        return max(0, self.max_seconds - (self.clock() - self.started))

    def exhausted(self) -> str | None:
        if self.tokens >= self.max_tokens:
            return "tokens"
        if self.calls >= self.max_calls:
            return "calls"
        return "seconds" if self.seconds_left() <= 0 else None


def run_budgeted_loop(
    task: str,
    model: Callable[[list[Message]], ModelTurn],
    run_tool: Callable[[dict[str, Any]], str],
    budget: RunBudget,
    max_steps: int = 12,
    prepare: Callable[[list[Message]], list[Message]] | None = None,
) -> LoopOutcome:
    messages: list[Message] = [{"role": "user", "content": task}]
    text = ""
    for step in range(max_steps):
        if prepare is not None and budget.exhausted() is None:
            messages = prepare(messages)
        limit = budget.exhausted()
        if limit is not None:
            return LoopOutcome(text, limit, step)
        turn = model(messages)
        budget.charge(turn.tokens)
        if turn.stop_reason == "end_turn":
            return LoopOutcome(turn.message["content"] or "", "answered", step + 1)
        if turn.message["content"]:
            text = turn.message["content"]
        if turn.stop_reason != "tool_use":
            return LoopOutcome(text, turn.stop_reason, step + 1)
        messages.append(turn.message)
        for call in turn.message["tool_calls"]:
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": run_tool(call)})
    return LoopOutcome(text, "steps", max_steps)
