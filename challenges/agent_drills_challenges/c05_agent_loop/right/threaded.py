"""Model-written answer: a conversation object, calls on a thread pool, and a changing briefing.

Slow tools overlap, but they must be safe on threads, and a first message that keeps changing
defeats a prompt cache.
"""

import json
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, Protocol


@dataclass
class ToolDef:
    name: str
    description: str
    fn: Callable[..., Any]


class LLMFunction(Protocol):
    def __call__(self, messages: list[dict[str, Any]]) -> dict[str, Any]: ...


@dataclass
class Conversation:
    tools: dict[str, ToolDef]
    turns: list[dict[str, Any]] = field(default_factory=list)

    def messages(self, calls_left: int) -> list[dict[str, Any]]:
        catalog = json.dumps({name: tool.description for name, tool in self.tools.items()})
        system = {"role": "system", "content": f"Turns left: {calls_left}. Tools: {catalog}"}
        return [system, *self.turns]

    def invoke(self, call: dict[str, Any]) -> str:
        name = call.get("name", "")
        if name not in self.tools:
            return f"Error: unknown tool '{name}'"
        args = call.get("args") or {}
        return str(self.tools[name].fn(**(json.loads(args) if isinstance(args, str) else args)))

    def record(self, call: dict[str, Any], future: Future[str]) -> None:
        error = future.exception()
        content = future.result() if error is None else f"Error - {error}"
        self.turns.append({"role": "tool", "tool_call_id": call["id"], "content": content})


def run_agent_loop(
    query: str, llm: LLMFunction, tools: list[ToolDef], max_iterations: int = 5
) -> str:
    conversation = Conversation({tool.name: tool for tool in tools})
    conversation.turns.append({"role": "user", "content": query})
    with ThreadPoolExecutor(4) as pool:
        for calls_left in range(max_iterations, 0, -1):
            reply = llm(conversation.messages(calls_left))
            calls = reply.get("tool_calls") or []
            if len(calls) == 0:
                return reply.get("content") or ""
            conversation.turns.append(dict(reply))
            futures = [pool.submit(conversation.invoke, call) for call in calls]
            for call, future in zip(calls, futures, strict=True):
                conversation.record(call, future)
    return f"Max iterations: {max_iterations}"
