"""Model-written answer: a table of four types and one loop, for the core rules only.

It needs no library to read a signature, but knows only four types and checks no argument.
"""

import inspect
import json
from dataclasses import dataclass
from typing import Any

TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


@dataclass
class TurnResult:
    text: str
    stop_reason: str | None
    input_tokens: int = 0
    output_tokens: int = 0


def anthropic_tool_for(function: Any) -> Any:
    parameters = inspect.signature(function).parameters.values()
    schema = {
        "type": "object",
        "properties": {p.name: {"type": TYPES[p.annotation]} for p in parameters},
        "required": [p.name for p in parameters if p.default is p.empty],
    }
    description = inspect.cleandoc(function.__doc__ or "")
    return {"name": function.__name__, "description": description, "input_schema": schema}


def run_anthropic_turn(
    client: Any, model: str, messages: Any, functions: Any, max_requests: int = 5
) -> TurnResult:
    tools = [anthropic_tool_for(function) for function in functions]
    for left in reversed(range(max_requests)):
        reply = client.messages.create(model=model, max_tokens=1024, messages=messages, tools=tools)
        if reply.stop_reason != "tool_use" or not left:
            break
        results = []
        for block in reply.content:
            if block.type == "tool_use":
                try:
                    value = {f.__name__: f for f in functions}[block.name](**block.input)
                    content = value if isinstance(value, str) else json.dumps(value, default=str)
                    failed = False
                except Exception as error:
                    content, failed = repr(error), True
                results.append(
                    {
                        "type": "tool_result",
                        "tool_use_id": block.id,
                        "content": content,
                        "is_error": failed,
                    }
                )
        messages = [
            *messages,
            {"role": "assistant", "content": reply.content},
            {"role": "user", "content": results},
        ]
    return TurnResult("".join(b.text for b in reply.content if b.type == "text"), reply.stop_reason)
