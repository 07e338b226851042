BEGIN TRANSACTION;
CREATE TABLE attempts (
    number INTEGER PRIMARY KEY,
    round TEXT NOT NULL,
    challenge TEXT NOT NULL,
    at REAL NOT NULL,
    status TEXT NOT NULL,           -- passed, failed, error or kept
    code TEXT NOT NULL,
    score REAL NOT NULL,
    seconds REAL,
    hints INTEGER NOT NULL,
    saw_reference INTEGER NOT NULL,
    missed TEXT NOT NULL,           -- the ids of core rules, with spaces between
    missed_stretch TEXT NOT NULL
);
INSERT INTO "attempts" VALUES(1,'26022da32006828a','tool-dispatcher',1.79870565392596983914e+09,'failed','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result) if result else ""
',83.3,3.5929698944091796875e+00,1,0,'result','blame hostile-json async-tools');
INSERT INTO "attempts" VALUES(2,'26022da32006828a','tool-dispatcher',1.79870565446389508242e+09,'passed','import json


class ToolDispatcher:
    def __init__(self):
        self.tools = {}

    def register(self, name, description, fn):
        self.tools[name] = (description, fn)

    def list_tools(self):
        return [{"name": name, "description": text} for name, (text, _) in self.tools.items()]

    def dispatch(self, tool_name, args_json):
        if tool_name not in self.tools:
            return f"Error: Unknown tool {tool_name!r}. There are: {'', ''.join(self.tools)}"
        try:
            args = json.loads(args_json) if args_json.strip() else []
        except json.JSONDecodeError as error:
            return f"Error: Invalid JSON: {error}"
        fn = self.tools[tool_name][1]
        try:
            if isinstance(args, dict):
                result = fn(**args)
            else:
                result = fn(*args) if isinstance(args, list) else fn(args)
        except Exception as error:
            return f"Error in {tool_name}: {error}"
        return str(result)
',100.0,4.12271571159362792968e+00,1,0,'','blame hostile-json async-tools');
INSERT INTO "attempts" VALUES(3,'48f285318eb6c58c','tool-dispatcher',1.7987056630692224502e+09,'passed','"""A tool dispatcher: a name and JSON text go in, and text for the model always comes out."""

import asyncio
import inspect
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any


class ToolDispatcher:
    """Holds tools by name, and runs the one that a model asks for."""

    def __init__(self) -> None:
        self._tools: dict[str, tuple[str, Callable[..., Any]]] = {}

    def register(self, name: str, description: str, fn: Callable[..., Any]) -> None:
        self._tools[name] = (description, fn)

    def list_tools(self) -> list[dict[str, str]]:
        return [
            {"name": name, "description": description}
            for name, (description, _) in self._tools.items()
        ]

    def dispatch(self, tool_name: str, args_json: str) -> str:
        """Run one tool. A fault comes back as text, so that the model can mend its call."""
        if tool_name not in self._tools:
            return f"Error: Unknown tool {tool_name!r}. Available tools: {list(self._tools)}"
        _, fn = self._tools[tool_name]

        try:
            args, kwargs = _split_json_arguments(args_json)
        except (TypeError, ValueError, RecursionError) as error:
            return f"Error: Invalid JSON: {error}"

        # Binding before the call tells the model''s TypeError from one inside the tool.
        try:
            inspect.signature(fn).bind(*args, **kwargs)
        except TypeError as error:
            return f"Error: Argument mismatch for {tool_name}: {error}"
        except ValueError:
            pass  # Some built-ins, such as max, have no signature to bind to.

        try:
            return str(_await_if_needed(fn(*args, **kwargs)))
        except Exception as error:  # Not BaseException: Ctrl-C must still stop the agent.
            return f"Error executing {tool_name}: {type(error).__name__}: {error}"


def _split_json_arguments(args_json: str) -> tuple[list[Any], dict[str, Any]]:
    """The positional and the keyword arguments that a JSON text stands for."""
    if not isinstance(args_json, str):
        raise TypeError(f"expected a string, not {type(args_json).__name__}")
    if not args_json.strip():
        return [], {}
    value = json.loads(args_json)
    if isinstance(value, dict):
        return [], value
    if isinstance(value, list):
        return value, {}
    return [value], {}


def _await_if_needed(result: object) -> object:
    if not inspect.iscoroutine(result):
        return result
    # asyncio.run refuses a thread whose loop is running, as a notebook''s always is.
    with ThreadPoolExecutor() as pool:
        return pool.submit(asyncio.run, result).result()
',100.0,3.82822251319885253906e+00,0,0,'','');
CREATE TABLE rounds (
    id TEXT PRIMARY KEY,
    subject TEXT NOT NULL,          -- a challenge's id, or a mock interview's name
    turn INTEGER NOT NULL,          -- of a subject's rounds, the highest is the present one
    elapsed REAL NOT NULL DEFAULT 0,
    running INTEGER NOT NULL DEFAULT 0,
    changed_at REAL NOT NULL DEFAULT 0,
    hints INTEGER NOT NULL DEFAULT 0,
    saw_reference INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "rounds" VALUES('26022da32006828a','tool-dispatcher',0,4.12271571159362792968e+00,0,1.79870565445571565631e+09,1,0);
INSERT INTO "rounds" VALUES('48f285318eb6c58c','mock_2026-12-31_082734',0,3.99100017547607421875e+00,0,1798705663.232,0,0);
COMMIT;
PRAGMA user_version = 1;
