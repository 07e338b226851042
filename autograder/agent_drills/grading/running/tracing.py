"""What the running check's models, tools and clock have seen, in order, with what was printed."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar, cast

from agent_drills.grading.running.transcript import show, show_call, transcript

MOST_LINES = 24
LONGEST_LINE = 300
_FIRST_LINES = 8
_MOST_KEPT = 2000
_DEEPEST_COPY = 6

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")


class _Entry(NamedTuple):
    kind: str
    name: str
    value: Any
    agent: str
    seconds: float | None
    calls: int
    """How many of its own calls the check had made by then."""


entries: list[_Entry] = []


class Tracer(NamedTuple):
    """For a check's stand-ins. An exception, as a reply or a result, is shown as raised."""

    agent: str = ""
    seconds: float | None = None

    def by(self, agent: str) -> "Tracer":
        return Tracer(agent, self.seconds)

    def at(self, seconds: float) -> "Tracer":
        """The time on the check's own clock."""
        return Tracer(self.agent, seconds)

    def sent(self, prompt: object, to: str = "model") -> None:
        self._add("sent", to, prompt)

    def said(self, reply: object, by: str = "model") -> None:
        self._add("raised" if isinstance(reply, BaseException) else "said", by, reply)

    def called(self, name: str, /, *args: object, **kwargs: object) -> None:
        self._add("call", name, [list(args), kwargs])

    def returned(self, name: str, result: object) -> None:
        self._add("raised" if isinstance(result, BaseException) else "result", name, result)

    def slept(self, seconds: float) -> None:
        self._add("sleep", "", seconds)

    def tool(
        self, function: Callable[Arguments, Returned], name: str = ""
    ) -> Callable[Arguments, Returned]:
        """The same function, plain or async, with each of its calls and results in the trace."""
        name = name or function.__name__

        @wraps(function)
        def plain(*args: Any, **kwargs: Any) -> Any:
            self.called(name, *args, **kwargs)
            try:
                result = function(*args, **kwargs)
            except BaseException as error:
                self.returned(name, error)
                raise
            self.returned(name, result)
            return result

        @wraps(function)
        async def awaited(*args: Any, **kwargs: Any) -> Any:
            self.called(name, *args, **kwargs)
            try:
                result = await cast(Any, function(*args, **kwargs))
            except BaseException as error:
                self.returned(name, error)
                raise
            self.returned(name, result)
            return result

        return cast(Any, awaited) if inspect.iscoroutinefunction(function) else plain

    def _add(self, kind: str, name: str, value: object) -> None:
        if len(entries) < _MOST_KEPT:
            copied = _as_it_is_now(value, _DEEPEST_COPY)
            entries.append(_Entry(kind, name, copied, self.agent, self.seconds, len(transcript)))


trace = Tracer()


def note_printed(text: str) -> None:
    """`print` writes a line in pieces, which are joined here."""
    if entries and (last := entries[-1]).kind == "print" and last.calls == len(transcript):
        entries[-1] = last._replace(value=(last.value + text)[: 2 * LONGEST_LINE])
    else:
        trace._add("print", "", text[: 2 * LONGEST_LINE])


def forget() -> None:
    transcript.clear()
    entries.clear()


def traced_lines() -> list[tuple[str, str, str, str, float | None]]:
    """As the fields of `TraceLine`. Of many, the first and the last. Prints alone make no trace."""
    if all(entry.kind == "print" for entry in entries):
        return []
    every = list(_with_the_checks_calls())
    shown = list(range(len(every)))
    left_out = len(every) - MOST_LINES
    if len(entries) == _MOST_KEPT:
        shown = [*shown[: MOST_LINES - 1], -1]
    elif left_out > 0:
        shown[_FIRST_LINES : _FIRST_LINES + left_out + 1] = [-1]
    gap = "many more" if len(entries) == _MOST_KEPT else f"{left_out + 1:,} more"
    return [("gap", "", gap, "", None) if n < 0 else _line(every, n) for n in shown]


def _with_the_checks_calls() -> Iterator[_Entry]:
    """Where what is traced comes from several of the check's calls, each of those is marked."""
    first = max(entries[0].calls - 1, 0)
    made = first if entries[-1].calls > first + 1 else entries[-1].calls
    for entry in entries:
        for call in transcript[made : entry.calls]:
            yield _Entry("check", "", call, "", None, 0)
        made = max(made, entry.calls)
        yield entry


def _line(every: list[_Entry], index: int) -> tuple[str, str, str, str, float | None]:
    kind, name, value, agent, seconds, _ = every[index]
    match kind:
        case "check":
            text = show_call(*value)
        case "call":
            text = show_call(name, *value)
        case "sent":
            text = _news(every, index)
        case "sleep":
            text = f"{value:g} s" if type(value) is float else f"{show(value)} s"
        case "print":
            text = value.rstrip()
        case _:
            text = show(value)
    if len(text) > LONGEST_LINE:  # With no count, since its parts may have been cut already.
        text = f"{text[: LONGEST_LINE * 2 // 3]} ... {text[-LONGEST_LINE // 3 :]}"
    return kind, name, text, agent, seconds


def _news(every: list[_Entry], index: int) -> str:
    """Of a conversation that has only grown, what was added, without the model's own last reply."""
    now = every[index]
    own = [e for e in every[:index] if (e.name, e.agent) == (now.name, now.agent)]
    before = next((e.value for e in reversed(own) if e.kind == "sent"), None)
    if not (type(before) is type(now.value) is list and before):
        return show(now.value)
    if repr(now.value[: len(before)]) != repr(before):
        return show(now.value)
    added = [
        "its reply" if repr(message) == repr(own[-1].value) else show(message)
        for message in now.value[len(before) :]
    ]
    return ", and ".join(["the same", ", ".join(added)]) if added else "the same again"


def _as_it_is_now(value: Any, depth: int) -> Any:
    """An answer may go on changing a list of messages."""
    if depth and type(value) is dict:
        return {key: _as_it_is_now(item, depth - 1) for key, item in value.items()}
    if depth and type(value) is list:
        return [_as_it_is_now(item, depth - 1) for item in value]
    return value
