"""Model-written answer: two plain dicts and a match statement, for the core rules only.

Short and easy to follow, but bad arguments and a bug in the tool read the same to the model.
"""

import json
from collections.abc import Callable
from typing import Any


class ToolDispatcher:
    def __init__(self) -> None:
        self.functions: dict[str, Callable[..., Any]] = {}
        self.descriptions: dict[str, str] = {}

    def register(self, name: str, description: str, fn: Callable[..., Any]) -> None:
        self.functions[name] = fn
        self.descriptions[name] = description

    def list_tools(self) -> list[dict[str, str]]:
        return [{"name": name, "description": text} for name, text in self.descriptions.items()]

    def dispatch(self, tool_name: str, args_json: str) -> str:
        fn = self.functions.get(tool_name)
        if fn is None:
            return f"Error: Unknown tool {tool_name}. Try: {', '.join(sorted(self.functions))}"
        try:
            parsed = json.loads(args_json.strip() or "[]")
        except json.JSONDecodeError:
            return "Error: Invalid JSON"
        try:
            match parsed:
                case dict():
                    return str(fn(**parsed))
                case list():
                    return str(fn(*parsed))
                case _:
                    return str(fn(parsed))
        except Exception as error:
            return f"Error: {tool_name} failed with {error!r}"
