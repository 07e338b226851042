"""Model-written answer: one loop over a stack of agents, with no recursion.

The team's whole state is one list and one count, but the flow of a single agent is hard to see.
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


class Frame:
    """One agent: its history, and the calls of its last reply that have no result yet."""

    def __init__(self, task: str) -> None:
        self.history: list[Message] = [{"role": "user", "content": task}]
        self.pending: list[dict[str, Any]] = []

    def reply(self, text: str) -> None:
        call = self.pending.pop(0)
        self.history += [{"role": "tool", "content": text, "tool_call_id": call["id"]}]


def run_agent_team(
    task: str,
    model: Callable[[list[Message], bool], AgentTurn],
    run_tool: Callable[[dict[str, Any]], str],
    max_tokens: int,
    max_depth: int = 1,
    max_report: int | None = None,
) -> TeamOutcome:
    stack, total = [Frame(task)], 0
    while total < max_tokens:
        top = stack[-1]
        try:
            if not top.pending:
                turn = model(top.history, len(stack) <= max_depth)
                total += turn.tokens
                top.history.append(turn.message)
                top.pending = list(turn.message.get("tool_calls") or [])
                if not top.pending:
                    text = turn.message["content"] or ""
                    stack.pop()
                    if not stack:
                        return TeamOutcome(text, total)
                    kept = text[:max_report]
                    stack[-1].reply(text if kept == text else f"{kept} [cut]")
            elif top.pending[0]["name"] != "delegate":
                top.reply(run_tool(top.pending[0]))
            else:
                match top.pending[0]["args"]:
                    case {"task": str(text)} if text.strip() and len(stack) <= max_depth:
                        stack.append(Frame(text))
                    case _:
                        top.reply("Error: no task, or you may not delegate")
        except Exception as error:
            stack.pop()
            if not stack:
                raise
            stack[-1].reply(f"Error: {type(error).__name__}: {error}")
    return TeamOutcome(None, total)
