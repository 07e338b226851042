BEGIN TRANSACTION;
CREATE TABLE attempts (
    number INTEGER PRIMARY KEY,
    round TEXT NOT NULL,
    challenge TEXT NOT NULL,        -- its id, after "hunt:" for a bug hunt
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
INSERT INTO "attempts" VALUES(1,'a62070da937a829d','tool-dispatcher',1.79870568888439369198e+09,'failed','import json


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
',83.3,3.51136898994445800781e+00,1,0,'result','blame hostile-json async-tools');
INSERT INTO "attempts" VALUES(2,'a62070da937a829d','tool-dispatcher',1.79870568933048129078e+09,'passed','import json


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
',100.0,3.95226979255676269531e+00,1,0,'','blame hostile-json async-tools');
INSERT INTO "attempts" VALUES(3,'e29cb9503df0c020','tool-dispatcher',1.79870569318598246574e+09,'failed','import json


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
# second round
',83.3,3.41975259780883789062e+00,0,0,'result','blame hostile-json async-tools');
INSERT INTO "attempts" VALUES(4,'1c86b6c393833935','tool-dispatcher',1.79870570269794464112e+09,'passed','"""A tool dispatcher: a name and JSON text go in, and text for the model always comes out."""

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
',100.0,3.66229176521301269531e+00,0,0,'','');
INSERT INTO "attempts" VALUES(5,'9fb730480c501b88','hunt:tool-dispatcher',1.79870571059775567054e+09,'failed','"""A tool dispatcher: a name and JSON text go in, and text for the model always comes out."""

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
            return str(_await_if_needed(fn(*args, **kwargs)) or "")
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
',83.3,2.27292656898498535156e+00,0,0,'result','async-tools');
CREATE TABLE hunts (
    subject TEXT PRIMARY KEY,       -- the name of the hunt, or of the mock interview that it is in
    challenge TEXT NOT NULL,
    name TEXT NOT NULL,             -- this and the rest: see `Bug`
    rule TEXT NOT NULL,
    symptom TEXT NOT NULL,
    planted TEXT NOT NULL,
    mended TEXT NOT NULL
);
INSERT INTO "hunts" VALUES('tool-dispatcher_2026-12-31_082824','tool-dispatcher','a falsy result is treated as no result','result','When a customer has no open tickets, the counting tool gives the model nothing at all, and the model says that the tool is broken.','"""A tool dispatcher: a name and JSON text go in, and text for the model always comes out."""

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
            return str(_await_if_needed(fn(*args, **kwargs)) or "")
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
','"""A tool dispatcher: a name and JSON text go in, and text for the model always comes out."""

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
');
CREATE TABLE round_details (
    round TEXT NOT NULL,
    name TEXT NOT NULL,             -- ended, replaced_at, later_hints or spent: see `Round`
    key TEXT NOT NULL,              -- the level for later_hints, the challenge for spent, or ''
    value REAL NOT NULL,            -- it only ever grows
    PRIMARY KEY (round, name, key)
);
INSERT INTO "round_details" VALUES('e29cb9503df0c020','replaced_at','',1.79870568961093592642e+09);
INSERT INTO "round_details" VALUES('1c86b6c393833935','spent','tool-dispatcher',3.66228318214416503906e+00);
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
INSERT INTO "rounds" VALUES('a62070da937a829d','tool-dispatcher',0,3.95226979255676269531e+00,0,1.79870568932526969912e+09,1,0);
INSERT INTO "rounds" VALUES('e29cb9503df0c020','tool-dispatcher',1,3.531711578369140625e+00,0,1.79870569329789376259e+09,0,1);
INSERT INTO "rounds" VALUES('1c86b6c393833935','mock_2026-12-31_082814',0,3.80629730224609375e+00,0,1.7987057028402972221e+09,0,0);
INSERT INTO "rounds" VALUES('9fb730480c501b88','tool-dispatcher_2026-12-31_082824',0,2.42319369316101074218e+00,0,1798705710.749,0,0);
COMMIT;
PRAGMA user_version = 1;
