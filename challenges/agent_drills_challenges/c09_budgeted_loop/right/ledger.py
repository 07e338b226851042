"""Model-written answer: a ledger of charges, and a recursive loop that changes no list.

Each call's cost stays on record, but the total is added up at each reading, and each step deepens
the stack.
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
        self._ledger: list[int] = []
        start = clock()
        self._room: dict[str, Callable[[], float]] = {
            "tokens": lambda: max_tokens - self.tokens,
            "calls": lambda: max_calls - self.calls,
            "seconds": lambda: start + max_seconds - clock(),
        }

    @property
    def tokens(self) -> int:
        return sum(self._ledger)

    @property
    def calls(self) -> int:
        return len(self._ledger)

    def charge(self, tokens: int) -> None:
        self._ledger.append(tokens)

    def seconds_left(self) -> float:
        return max(self._room["seconds"](), 0.0)

    def exhausted(self) -> str | None:
        return next((name for name, room in self._room.items() if room() <= 0), None)


def run_budgeted_loop(
    task: str,
    model: Callable[[list[Message]], ModelTurn],
    run_tool: Callable[[dict[str, Any]], str],
    budget: RunBudget,
    max_steps: int = 12,
    prepare: Callable[[list[Message]], list[Message]] | None = None,
) -> LoopOutcome:
    def go_on(history: list[Message], text: str, steps: int) -> LoopOutcome:
        stop = budget.exhausted() or ("steps" if steps >= max_steps else None)
        if not stop and prepare:
            history = prepare(list(history))
            stop = budget.exhausted()
        if stop:
            return LoopOutcome(text, stop, steps)
        turn = model(list(history))
        budget.charge(turn.tokens)
        content = turn.message["content"] or ""
        calls = turn.message.get("tool_calls") or []
        if turn.stop_reason not in {"end_turn", "tool_use", "pause_turn"}:
            return LoopOutcome(content or text, turn.stop_reason, steps + 1)
        if not calls and turn.stop_reason != "pause_turn":
            return LoopOutcome(content, "answered", steps + 1)
        # Calls are skipped only once the time is up, and then the model is not asked again.
        results = [
            {"role": "tool", "tool_call_id": call["id"], "content": run_tool(call)}
            for call in calls
            if budget.seconds_left() > 0
        ]
        return go_on([*history, dict(turn.message), *results], content or text, steps + 1)

    return go_on([{"role": "user", "content": task}], "", 0)
