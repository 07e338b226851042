"""Model-written answer: one flat while loop that meets the core rules only.

It reads from top to bottom, but the model is never told which tools it has.
"""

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
    history: list[dict[str, Any]] = [{"role": "user", "content": query}]
    calls_left = max_iterations
    while calls_left > 0:
        calls_left -= 1
        reply = llm(messages=history)
        history.append(reply)
        if reply.get("tool_calls") in (None, []):
            text: str = reply["content"]
            return text
        for call in reply["tool_calls"]:
            matches = [tool for tool in tools if tool.name == call["name"]]
            if not matches:
                content = "Error: unknown tool " + call["name"]
            else:
                try:
                    content = str(matches[0].fn(**call["args"]))
                except Exception as error:
                    content = f"Error: {error}"
            history.append({"role": "tool", "tool_call_id": call["id"], "content": content})
    return "Max iterations reached"
