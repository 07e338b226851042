"""The agent's tools. Challenge 2 validates and runs the calls, and 11 is the calculator."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from agent_drills.agents.deadline import within
from agent_drills.agents.errors import SourceUnavailable
from agent_drills.agents.model import ToolCall, ToolSpec
from agent_drills.agents.parts import Parts
from agent_drills.agents.sources.pages import PageReader
from agent_drills.agents.sources.search import Search, format_hits
from agent_drills_solutions.c02_tool_calls import Tool, execute_tool_calls
from agent_drills_solutions.c11_safe_calculator import calculate

_LONGEST_RESULT = 5000
_CUT = "\n[The rest was cut.]"
_MOST_SECONDS = 20


class _Search(BaseModel):
    """Search for pages or documents. Gives five results, each with its source and a passage."""

    query: str = Field(description="A few keywords.")


class _Read(BaseModel):
    """Read the main text of a web page."""

    url: str = Field(description="An http or https address.")


class _Calculate(BaseModel, coerce_numbers_to_str=True):
    """Work out arithmetic: + - * / // % **, abs, round, sqrt, log, sin, cos, pi and e."""

    expression: str = Field(description="For example: round(sqrt(2) * 10, 1)")


class _Finalize(BaseModel, coerce_numbers_to_str=True, str_strip_whitespace=True):
    """Give the final answer. This ends the run: no other call of the same turn is made."""

    answer: str = Field(min_length=1, description="The whole answer, with its sources.")


class _SearchDocuments(_Search):
    """Search the user's documents. Gives five results, each with its source and a passage."""


_SCHEMAS: dict[str, type[BaseModel]] = {
    "search_documents": _SearchDocuments,
    "web_search": _Search,
    "read_url": _Read,
    "calculator": _Calculate,
    "finalize": _Finalize,
}


def final_answer(calls: list[ToolCall]) -> str | None:
    """The answer of a valid `finalize`. An invalid one is run like any call, and gets its error."""
    for call in calls:
        if call["name"] == "finalize":
            try:
                return _Finalize.model_validate(call["args"]).answer
            except ValidationError:
                continue
    return None


@dataclass(frozen=True)
class OutsideTool:
    """A tool that another program validates and runs. `run` takes the arguments and a time-out."""

    spec: ToolSpec
    run: Callable[[dict[str, Any], float], str]


@dataclass(frozen=True)
class Toolbox:
    """`searches` are by the name of their tool. With no `pages`, there is no `read_url`."""

    searches: Mapping[str, Search]
    pages: PageReader | None
    parts: Parts
    outside: Sequence[OutsideTool] = ()

    @property
    def specs(self) -> list[ToolSpec]:
        own = [ToolSpec.of(name, _SCHEMAS[name]) for name in self._functions(0)]
        return [*own, *(replace(t.spec, name=name) for name, t in self._outside_by_name.items())]

    @cached_property
    def _outside_by_name(self) -> dict[str, OutsideTool]:
        """A name that is taken gets a number, so that no server can replace another's tool."""
        named: dict[str, OutsideTool] = {}
        for tool in self.outside:
            name, number = tool.spec.name, 1
            while name in named or name in _SCHEMAS:
                number += 1
                name = f"{tool.spec.name}_{number}"
            named[name] = tool
        return named

    def run(self, call: ToolCall, seconds_left: float) -> str:
        """The call's result, or its fault, as text for the model."""
        if not isinstance(call["args"], dict):
            return "Error: invalid arguments: they must be one JSON object."
        timeout = min(seconds_left, _MOST_SECONDS)
        if outside := self._outside_by_name.get(call["name"]):
            text = outside.run(call["args"], timeout)
        else:
            text = self._run_own(call, timeout)
        return text if len(text) <= _LONGEST_RESULT else text[: _LONGEST_RESULT - len(_CUT)] + _CUT

    def _run_own(self, call: ToolCall, timeout: float) -> str:
        tool = self.parts.pick(Tool)
        registry = {name: tool(_SCHEMAS[name], fn) for name, fn in self._functions(timeout).items()}
        return self.parts.pick(execute_tool_calls)([call], registry)[0]["content"]

    def _functions(self, timeout: float) -> dict[str, Callable[..., Any]]:
        return {
            **{name: partial(_search, search, timeout) for name, search in self.searches.items()},
            **({"read_url": partial(self.pages.read, timeout=timeout)} if self.pages else {}),
            "calculator": lambda expression: self.parts.pick(calculate)(expression),
            "finalize": lambda answer: answer,
        }


def _search(search: Search, timeout: float, query: str) -> str:
    try:
        return format_hits(within(timeout, lambda: search.search(query, limit=5)))
    except TimeoutError:
        raise SourceUnavailable(f"The search took more than {timeout:.3g} seconds.") from None
