"""Model-written answer: agents are generators that pause before each call. A driver stops them.

Agents never look at the budget, but a forgotten `yield` lets a call slip past it.
"""

from collections.abc import Callable, Generator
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
    def agent(goal: str, levels_below: int) -> Generator[None, None, str]:
        seen: tuple[Message, ...] = ({"role": "user", "content": goal},)
        while True:
            yield
            message, cost = model(list(seen), bool(levels_below))
            costs.append(cost)
            seen += (dict(message),)
            for call in message.get("tool_calls") or ():
                yield
                text = yield from result_of(call, levels_below)
                seen += ({"role": "tool", "tool_call_id": call["id"], "content": text},)
            if seen[-1]["role"] == "assistant":
                return message.get("content") or ""

    def result_of(call: dict[str, Any], levels_below: int) -> Generator[None, None, str]:
        if call["name"] != "delegate":
            return run_tool(call)
        try:
            if not levels_below or not call["args"]["task"].strip():
                raise ValueError("this delegation is not allowed")
            text = yield from agent(call["args"]["task"], levels_below - 1)
        except Exception as error:
            return f"Error: {error}"
        if max_report is not None and len(text) > max_report:
            return text[:max_report] + " [cut]"
        return text

    costs: list[int] = []
    lead = agent(task, max_depth)
    try:
        next(lead)  # Up to its first pause, before any call.
        while sum(costs) < max_tokens:
            next(lead)
    except StopIteration as stop:
        return TeamOutcome(stop.value, sum(costs))
    return TeamOutcome(None, sum(costs))
