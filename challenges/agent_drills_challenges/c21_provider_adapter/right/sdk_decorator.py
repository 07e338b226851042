"""Model-written answer: the SDK's beta_tool reads signatures, and rounds are recursive.

It has no schema code of its own, but leans on a beta API and rebuilds the tools every round.
"""

import inspect
import json
from dataclasses import dataclass
from typing import Any

from anthropic import beta_tool
from anthropic.types import TextBlock, ToolUseBlock


@dataclass
class TurnResult:
    text: str
    stop_reason: str | None
    input_tokens: int = 0
    output_tokens: int = 0


def anthropic_tool_for(function: Any) -> Any:
    return {**beta_tool(function).to_dict(), "description": inspect.getdoc(function) or ""}


def answer_call(block: ToolUseBlock, functions: Any) -> dict[str, Any]:
    result = {"type": "tool_result", "tool_use_id": block.id}
    function = next((f for f in functions if f.__name__ == block.name), None)
    if function is None:
        return result | {"is_error": True, "content": f"No {block.name!r} here"}
    try:
        value = function(**block.input)
    except Exception as error:
        return result | {"is_error": True, "content": str(error) or "It failed."}
    return result | {"content": value if isinstance(value, str) else json.dumps(value, default=str)}


def run_anthropic_turn(
    client: Any, model: str, messages: Any, functions: Any, max_requests: int = 5
) -> TurnResult:
    reply = client.with_options(timeout=30).messages.create(
        model=model, max_tokens=1024, messages=messages, tools=[*map(anthropic_tool_for, functions)]
    )
    if max_requests == 1 or reply.stop_reason != "tool_use":
        text = "".join(block.text for block in reply.content if isinstance(block, TextBlock))
        return TurnResult(text, reply.stop_reason)
    results = [answer_call(b, functions) for b in reply.content if isinstance(b, ToolUseBlock)]
    more = [
        {"role": reply.role, "content": reply.to_dict()["content"]},
        {"role": "user", "content": results},
    ]
    return run_anthropic_turn(client, model, messages + more, functions, max_requests - 1)
