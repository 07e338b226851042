"""Model-written answer: stops by an exception, and runs tools only once they are needed.

No tool starts once a limit is reached, but the ways out are harder to see than a `return`.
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
        self.tokens = self.calls = 0
        self.limits = {"tokens": max_tokens, "calls": max_calls, "seconds": max_seconds}
        began = clock()
        self.elapsed: Callable[[], float] = lambda: clock() - began

    def charge(self, tokens: int) -> None:
        self.tokens, self.calls = self.tokens + tokens, self.calls + 1

    def seconds_left(self) -> float:
        return max(self.limits["seconds"] - self.elapsed(), 0.0)

    def exhausted(self) -> str | None:
        used = {"tokens": self.tokens, "calls": self.calls, "seconds": self.elapsed()}
        for name, limit in self.limits.items():
            if used[name] >= limit:
                return name
        return None


class RunOver(Exception):
    """The run ends unanswered. Its text is the reason."""


def run_budgeted_loop(
    task: str,
    model: Callable[[list[Message]], ModelTurn],
    run_tool: Callable[[dict[str, Any]], str],
    budget: RunBudget,
    max_steps: int = 12,
    prepare: Callable[[list[Message]], list[Message]] | None = None,
) -> LoopOutcome:
    history: list[Message] = [{"role": "user", "content": task}]
    texts: list[str] = []  # One for each model call, so their number is the steps taken.
    waiting: list[dict[str, Any]] = []

    def guard() -> None:
        if reason := budget.exhausted() or ("steps" if len(texts) == max_steps else None):
            raise RunOver(reason)

    try:
        while True:
            guard()
            for call in waiting:
                content = run_tool(call)
                history.append({"role": "tool", "tool_call_id": call["id"], "content": content})
                guard()
            if prepare:
                history[:] = prepare(history)
                guard()
            turn = model(history)
            budget.charge(turn.tokens)
            history.append(turn.message)
            texts.append(turn.message["content"] or "")
            match turn.stop_reason:
                case "end_turn":
                    return LoopOutcome(texts[-1], "answered", len(texts))
                case "tool_use":
                    waiting = turn.message["tool_calls"]
                case other:
                    raise RunOver(other)
    except RunOver as over:
        newest = next((text for text in reversed(texts) if text), "")
        return LoopOutcome(newest, str(over), len(texts))
