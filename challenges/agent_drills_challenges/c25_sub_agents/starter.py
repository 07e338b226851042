from collections.abc import Callable
from typing import Any, NamedTuple

Message = dict[str, Any]


class AgentTurn(NamedTuple):
    """What one model call gave, and what it cost."""

    message: Message
    tokens: int


class TeamOutcome(NamedTuple):
    """The lead's answer, if it gave one, and what all the agents spent."""

    answer: str | None
    tokens: int


def run_agent_team(
    task: str,
    model: Callable[[list[Message], bool], AgentTurn],
    run_tool: Callable[[dict[str, Any]], str],
    max_tokens: int,
    max_depth: int = 1,
    max_report: int | None = None,
) -> TeamOutcome:
    """Run a lead agent and its sub-agents on one budget."""
    raise NotImplementedError
