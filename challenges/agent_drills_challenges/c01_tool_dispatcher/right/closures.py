"""Model-written answer: each tool becomes a closure, and blame is read from the traceback.

It needs no look at a signature, but it takes a decorated tool's bad arguments for the tool's own
fault.
"""

import asyncio
import inspect
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any


def make_runner(name: str, fn: Callable[..., Any]) -> Callable[[str], str]:
    def runner(text: str) -> str:
        if not isinstance(text, str):
            return f"Error: Invalid JSON for {name}: the arguments must be a string"
        try:
            value = json.loads(text.strip() or "[]")
        except (ValueError, RecursionError) as error:
            return f"Error: Invalid JSON for {name}: {error}"
        try:
            if isinstance(value, dict):
                result = fn(**value)
            else:
                result = fn(*(value if isinstance(value, list) else [value]))
            if inspect.iscoroutine(result):
                with ThreadPoolExecutor(1) as pool:
                    result = pool.submit(asyncio.run, result).result()
            return str(result)
        except Exception as error:
            # Arguments that do not fit raise at the call, so the traceback has only this frame.
            entered = error.__traceback__ is not None and error.__traceback__.tb_next is not None
            if isinstance(error, TypeError) and not entered and inspect.isfunction(fn):
                return f"Error: Argument mismatch ({name}): {error}"
            return f"Error executing {name}\n{error.__class__.__name__}\n{error}"

    return runner


class ToolDispatcher:
    def __init__(self) -> None:
        self._runners: dict[str, tuple[str, Callable[[str], str]]] = {}

    def register(self, name: str, description: str, fn: Callable[..., Any]) -> None:
        self._runners[name] = description, make_runner(name, fn)

    def list_tools(self) -> list[dict[str, str]]:
        return [{"name": name, "description": text} for name, (text, _) in self._runners.items()]

    def dispatch(self, tool_name: str, args_json: str) -> str:
        try:
            _, runner = self._runners[tool_name]
        except KeyError:
            return "\n- ".join([f"Error: Unknown tool: {tool_name}", *self._runners])
        return runner(args_json)
