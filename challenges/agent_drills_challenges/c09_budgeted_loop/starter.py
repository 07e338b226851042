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
    tokens: int  # Spent so far. Plain attributes or properties.
    calls: int

    def __init__(
        self,
        max_tokens: int = 100_000,
        max_calls: int = 20,
        max_seconds: float = 120.0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """Start with nothing spent. The time runs from now."""
        raise NotImplementedError

    def charge(self, tokens: int) -> None:
        """Record one model call."""
        raise NotImplementedError

    def seconds_left(self) -> float:
        """The time that remains."""
        raise NotImplementedError

    def exhausted(self) -> str | None:
        """The name of the first limit that has been reached, if any."""
        raise NotImplementedError


def run_budgeted_loop(
    task: str,
    model: Callable[[list[Message]], ModelTurn],
    run_tool: Callable[[dict[str, Any]], str],
    budget: RunBudget,
    max_steps: int = 12,
    prepare: Callable[[list[Message]], list[Message]] | None = None,
) -> LoopOutcome:
    """Call the model and its tools until it stops or a limit is reached."""
    raise NotImplementedError
