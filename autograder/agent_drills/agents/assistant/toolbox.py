"""The assistant's tools. A call is validated (2), dispatched (1), and then run with retries (4).

The retries are innermost because they need to see exceptions, which 1 and 2 turn into text.
"""

import json
from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from pydantic import BaseModel, Field

from agent_drills.agents.errors import SourceError, SourceUnavailable
from agent_drills.agents.model import ToolSpec
from agent_drills.agents.parts import Parts
from agent_drills.agents.screen import Activity, Tell
from agent_drills.agents.sources.search import Search, format_hits
from agent_drills_solutions.c01_tool_dispatcher import ToolDispatcher
from agent_drills_solutions.c02_tool_calls import Tool, execute_tool_calls
from agent_drills_solutions.c04_retry_backoff import retry_tool
from agent_drills_solutions.c11_safe_calculator import calculate

_MAX_RESULT_LENGTH = 5000


class _SearchArguments(BaseModel):
    """Search the user's documents."""

    query: str = Field(description="The words to look for.")


class _CalculatorArguments(BaseModel):
    """Work out a sum exactly."""

    expression: str = Field(description="Arithmetic, such as (3 + 4) * 2.")


class Toolbox:
    def __init__(self, documents: Search, parts: Parts, tell: Tell) -> None:
        self._parts = parts
        self._tell = tell
        self._dispatcher = parts.pick(ToolDispatcher)()
        self._registry: dict[str, Tool] = {}

        def search(query: str) -> str:
            return format_hits(documents.search(query))

        def calculator(expression: str) -> str:
            result = calculate(expression)
            # 0.1 + 0.2 should read as 0.3.
            return f"{result:.15g}" if isinstance(result, float) else str(result)

        self._add(search, _SearchArguments)
        self._add(calculator, _CalculatorArguments)

    def specs(self) -> list[ToolSpec]:
        names = [tool["name"] for tool in self._dispatcher.list_tools()]
        return [ToolSpec.of(name, self._registry[name].schema) for name in names]

    def call(self, name: str, /, **args: Any) -> str:
        self._tell(Activity("call", f"{name} {json.dumps(args, ensure_ascii=False)}", "tool-calls"))
        execute = self._parts.pick(execute_tool_calls)
        (message,) = execute([{"id": "call", "name": name, "args": args}], self._registry)
        return message["content"][:_MAX_RESULT_LENGTH]

    def _add(self, fn: Callable[..., str], schema: type[BaseModel]) -> None:
        name = fn.__name__
        self._dispatcher.register(name, str(schema.__doc__), self._with_retries(fn))
        self._registry[name] = self._parts.pick(Tool)(schema, partial(self._dispatch, name))

    def _dispatch(self, name: str, /, **args: Any) -> str:
        return self._dispatcher.dispatch(name, json.dumps(args))

    def _with_retries(self, fn: Callable[..., str]) -> Callable[..., str]:
        retry = self._parts.pick(retry_tool)(
            max_retries=2, base_delay=0.1, retryable_exceptions=(SourceUnavailable,)
        )

        # When the retries run out, the result is a string. A success is a list, to tell them apart.
        @retry
        @wraps(fn)
        def attempt(**args: Any) -> list[str]:
            try:
                return [fn(**args)]
            except SourceUnavailable as error:
                self._tell(Activity("fault", str(error), "retry-backoff"))
                raise

        def run(**args: Any) -> str:
            outcome: list[str] | str = attempt(**args)
            if isinstance(outcome, str):
                raise SourceError(outcome)
            return outcome[0]

        return run
