"""Model-written answer: one call after another in a plain loop, for the core rules only.

Short and easy to follow, but a slow tool holds up the rest.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError


@dataclass
class Tool:
    schema: type[BaseModel]
    fn: Callable[..., Any]


def execute_tool_calls(
    tool_calls: list[dict[str, Any]], registry: dict[str, Tool]
) -> list[dict[str, str]]:
    messages = []
    for call in tool_calls:
        tool = registry.get(call["name"])
        if tool is None:
            content = f"Error: unknown tool {call['name']} (have {', '.join(registry)})"
        else:
            try:
                values = tool.schema(**call["args"]).model_dump()
            except ValidationError as error:
                content = f"Error: invalid arguments: {error.errors()[0]['loc']}"
            else:
                try:
                    content = str(tool.fn(**values))
                except Exception as error:
                    content = f"Error: {error!r}"
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})
    return messages
