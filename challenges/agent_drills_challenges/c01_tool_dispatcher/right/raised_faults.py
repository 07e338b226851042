"""Model-written answer: a list of entries, and steps that raise a fault of their own.

Each step is small and errors become text in one place, but every look-up walks the list.
"""

import asyncio
import inspect
import json
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any


class DispatchFault(Exception):
    """Its text is what the model is told."""


@dataclass
class ToolDispatcher:
    entries: list[tuple[str, str, Callable[..., Any]]] = field(default_factory=list)

    def register(self, name: str, description: str, fn: Callable[..., Any]) -> None:
        others = [entry for entry in self.entries if entry[0] != name]
        self.entries = [*others, (name, description, fn)]

    def list_tools(self) -> list[dict[str, str]]:
        return [{"description": description, "name": name} for name, description, _ in self.entries]

    def dispatch(self, tool_name: str, args_json: str) -> str:
        try:
            value = self._parse(args_json)
            result = self._prepare(tool_name, value)()
            return str(self._finish(result) if inspect.iscoroutine(result) else result)
        except DispatchFault as fault:
            return f"Error: {fault}"
        except Exception as error:
            return f"Error executing tool '{tool_name}' ({type(error).__name__}): {error}"

    def _parse(self, text: str) -> Any:
        try:
            return {} if text == "" or text.isspace() else json.loads(text)
        except Exception:
            raise DispatchFault("Invalid JSON in the arguments") from None

    def _prepare(self, name: str, value: Any) -> Callable[[], Any]:
        fn = next((fn for known, _, fn in self.entries if known == name), None)
        if fn is None:
            raise DispatchFault(f"Unknown tool '{name}'. Choose from {self.list_tools()}")
        if isinstance(value, dict):
            args, kwargs = [], value
        else:
            args, kwargs = (value if isinstance(value, list) else [value]), {}
        try:
            inspect.signature(fn).bind(*args, **kwargs)
        except ValueError:
            pass  # A built-in with no signature to read.
        except TypeError as error:
            raise DispatchFault(f"Argument mismatch in {name}: {error}") from None
        return partial(fn, *args, **kwargs)

    def _finish(self, coroutine: Coroutine[Any, Any, Any]) -> Any:
        """On a thread of its own, since this one may have a running event loop."""
        outcome: Future[Any] = Future()

        def run() -> None:
            try:
                outcome.set_result(asyncio.run(coroutine))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=run).start()
        return outcome.result()
