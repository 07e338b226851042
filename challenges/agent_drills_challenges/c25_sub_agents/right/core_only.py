"""Model-written answer: the function calls itself with what is left, and adds up the costs.

It needs no exception to stop the team, but each level wraps the model again to count its tokens.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

Message = dict[str, Any]


class AgentTurn(NamedTuple):
    """What one model call gave, and what it cost."""

    message: Message
    tokens: int


class TeamOutcome(NamedTuple):
    """The answer of the lead agent, if it gave one, and what all the agents spent."""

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
    costs: list[int] = []

    def metered(messages: list[Message], can_delegate: bool) -> AgentTurn:
        turn = model(list(messages), can_delegate)
        costs.append(turn.tokens)
        return turn

    messages: list[Message] = [{"role": "user", "content": task}]
    while sum(costs) < max_tokens:
        messages.append(metered(messages, max_depth > 0).message)
        calls = messages[-1].get("tool_calls")
        if not calls:
            return TeamOutcome(messages[-1].get("content") or "", sum(costs))
        for call in calls:
            if (left := max_tokens - sum(costs)) <= 0:
                break
            text: str | None = "Error: too deep"
            if call["name"] != "delegate":
                text = run_tool(call)
            elif max_depth:
                try:  # The text is None only if the budget is spent, and then nobody reads it.
                    text, _ = run_agent_team(
                        call["args"]["task"], metered, run_tool, left, max_depth - 1
                    )
                except Exception as error:
                    text = f"Error: {error}"
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
    return TeamOutcome(None, sum(costs))
