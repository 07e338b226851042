"""Model-written answer: recursion over a history that is never changed in place.

No list that the model was given changes later, but each round copies the history and deepens the
stack.
"""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol


@dataclass
class ToolDef:
    name: str
    description: str
    fn: Callable[..., Any]


class LLMFunction(Protocol):
    def __call__(self, messages: list[dict[str, Any]]) -> dict[str, Any]: ...


def run_agent_loop(
    query: str, llm: LLMFunction, tools: list[ToolDef], max_iterations: int = 5
) -> str:
    def outcome(call: dict[str, Any]) -> str:
        tool = next((tool for tool in tools if tool.name == call.get("name")), None)
        if tool is None:
            return f"Error: unknown tool {call.get('name', '(no name)')}"
        raw = call.get("args") or {}
        try:
            args = json.loads(raw) if isinstance(raw, str) else raw
            inspect.signature(tool.fn).bind(**args)
        except (ValueError, TypeError):
            return "Error: those arguments do not fit"
        try:
            return str(tool.fn(**args))
        except Exception as error:
            return f"Error: {error!r}"

    def step(history: tuple[dict[str, Any], ...], left: int) -> str:
        if left <= 0:
            return "Max iterations used up."
        reply = llm(list(history))
        calls = reply.get("tool_calls")
        if not calls:
            return reply.get("content") or ""
        if left == 1:  # No model call is left to read the results.
            return "Max iterations used up."
        turn = {"role": "assistant", "content": reply.get("content"), "tool_calls": calls}
        results = (
            {"role": "tool", "tool_call_id": c["id"], "name": c.get("name"), "content": outcome(c)}
            for c in calls
        )
        return step((*history, turn, *results), left - 1)

    briefing = ({"role": "system", "content": f"{t.name}: {t.description}"} for t in tools)
    return step((*briefing, {"role": "user", "content": query}), max_iterations)
