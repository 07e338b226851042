from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass
class ToolDef:
    """A function that the model may call, by this name."""

    name: str
    description: str
    fn: Callable[..., Any]


class LLMFunction(Protocol):
    def __call__(self, messages: list[dict[str, Any]]) -> dict[str, Any]: ...


def run_agent_loop(
    query: str,
    llm: LLMFunction,
    tools: list[ToolDef],
    max_iterations: int = 5,
) -> str:
    """Return the model's final answer, or say that it gave none in time."""
    raise NotImplementedError
