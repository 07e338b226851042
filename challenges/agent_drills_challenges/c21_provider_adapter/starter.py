from collections.abc import Callable
from dataclasses import dataclass

from anthropic import Anthropic
from anthropic.types import MessageParam, ToolParam

MAX_TOKENS = 1024


@dataclass
class TurnResult:
    """How a turn ended. Only a stretch rule reads the two counts."""

    text: str
    stop_reason: str | None
    input_tokens: int = 0
    output_tokens: int = 0


def anthropic_tool_for(function: Callable[..., object]) -> ToolParam:
    """Describe a function as a tool: its name, docstring and signature."""
    raise NotImplementedError


def run_anthropic_turn(
    client: Anthropic,
    model: str,
    messages: list[MessageParam],
    functions: list[Callable[..., object]],
    max_requests: int = 5,
) -> TurnResult:
    """Ask the model, and run the functions it calls, until it has answered."""
    raise NotImplementedError
