"""A budget of tokens, calls and seconds, and an agent loop that keeps to it."""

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
        self.tokens = 0
        self.calls = 0
        self._max_tokens = max_tokens
        self._max_calls = max_calls
        self._clock = clock
        self._deadline = clock() + max_seconds

    def charge(self, tokens: int) -> None:
        """Record one model call. It has already been paid for, so this refuses nothing."""
        self.tokens += tokens
        self.calls += 1

    def seconds_left(self) -> float:
        return max(self._deadline - self._clock(), 0.0)

    def exhausted(self) -> str | None:
        """The name of the first limit that has been reached, if any."""
        if self.tokens >= self._max_tokens:
            return "tokens"
        if self.calls >= self._max_calls:
            return "calls"
        if self.seconds_left() == 0:
            return "seconds"
        return None


def run_budgeted_loop(
    task: str,
    model: Callable[[list[Message]], ModelTurn],
    run_tool: Callable[[dict[str, Any]], str],
    budget: RunBudget,
    max_steps: int = 12,
    prepare: Callable[[list[Message]], list[Message]] | None = None,
) -> LoopOutcome:
    """Call the model and its tools until it answers, stops for another reason or meets a limit."""
    history: list[Message] = [{"role": "user", "content": task}]
    answer = ""
    steps = 0
    while steps < max_steps:
        # Preparing may spend too, on a summary, so the budget is asked before and after.
        if prepare and not budget.exhausted():
            history = prepare(history)
        if limit := budget.exhausted():
            return LoopOutcome(answer, limit, steps)

        turn = model(history)
        steps += 1
        budget.charge(turn.tokens)
        # The message goes back whole: a service refuses a history that lost its thinking.
        history.append(turn.message)
        answer = turn.message.get("content") or answer

        if turn.stop_reason == "pause_turn":
            continue
        if turn.stop_reason not in ("end_turn", "tool_use"):
            # Cut off, refused, or something new: its calls may be half-written, so none runs.
            return LoopOutcome(answer, turn.stop_reason, steps)
        # Some servers mix up the two usual reasons, so the calls themselves decide.
        calls = turn.message.get("tool_calls")
        if not calls:
            return LoopOutcome(turn.message.get("content") or "", "answered", steps)

        for call in calls:
            if budget.seconds_left() == 0:
                return LoopOutcome(answer, "seconds", steps)
            history.append({"role": "tool", "tool_call_id": call["id"], "content": run_tool(call)})
    return LoopOutcome(answer, "steps", steps)
