"""Model-written answer: a pydantic model for each function, and replies turned into dicts.

The history is plain data that can be stored, but a pydantic model is built for every call.
"""

import inspect
import json
from dataclasses import dataclass
from typing import Any

from pydantic import create_model


@dataclass
class TurnResult:
    text: str
    stop_reason: str | None
    input_tokens: int = 0
    output_tokens: int = 0


def arguments_model(function: Any) -> Any:
    fields: dict[str, Any] = {
        name: (p.annotation, ... if p.default is p.empty else p.default)
        for name, p in inspect.signature(function, eval_str=True).parameters.items()
    }
    return create_model(function.__name__, **fields)


def anthropic_tool_for(function: Any) -> Any:
    schema = arguments_model(function).model_json_schema()
    return {
        "name": function.__name__,
        "description": inspect.getdoc(function) or "",
        "input_schema": schema,
    }


def outcome(block: Any, functions: Any) -> dict[str, Any]:
    for function in functions:
        if function.__name__ == block["name"]:
            try:
                value = function(**dict(arguments_model(function)(**block["input"])))
            except Exception as error:
                return {"content": f"Failed. {error}", "is_error": True}
            text = value if isinstance(value, str) else json.dumps(value, indent=1, default=str)
            return {"content": text}
    return {"content": f"Unknown tool {block['name']}", "is_error": True}


def run_anthropic_turn(
    client: Any, model: str, messages: Any, functions: Any, max_requests: int = 5
) -> TurnResult:
    options = {"tools": list(map(anthropic_tool_for, functions))} if functions else {}
    history = messages[:]
    for number in range(max_requests):
        if number > 0:  # Answer the calls of the reply before.
            results = [
                {"type": "tool_result", "tool_use_id": block["id"], **outcome(block, functions)}
                for block in history[-1]["content"]
                if block["type"] == "tool_use"
            ]
            history.append({"role": "user", "content": results})
        reply = client.messages.create(model=model, max_tokens=1024, messages=history, **options)
        history.append({"role": "assistant", "content": [b.model_dump() for b in reply.content]})
        if reply.stop_reason != "tool_use":
            break
    return TurnResult("".join(b.get("text", "") for b in history[-1]["content"]), reply.stop_reason)
