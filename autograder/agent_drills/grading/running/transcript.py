"""The calls that the running check has made, and how a learner is shown them."""

import re
from collections.abc import Callable, Sequence
from types import BuiltinFunctionType, FunctionType, MethodType
from typing import Any

from agent_drills.basics.text import cut

LONGEST_VALUE = 600
LONGEST_STRING = 240
MOST_ITEMS = 12
MOST_CALLS = 8
DEEPEST = 6

transcript: list[tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]] = []


class CheckFailed(AssertionError):
    """A claim about the answer did not hold."""

    def __init__(self, expected: str, actual: str, hint: str = "") -> None:
        super().__init__(f"expected {expected}, got {actual}. {hint}".strip())
        self.expected = expected
        self.actual = actual
        self.hint = hint


def recent_calls() -> list[str]:
    """The calls made, as source text. Of many, the first and the last few."""
    if len(transcript) <= MOST_CALLS:
        return [show_call(*entry) for entry in transcript]
    last = transcript[-(MOST_CALLS - 2) :]
    gap = f"... {len(transcript) - len(last) - 1} more calls ..."
    return [show_call(*transcript[0]), gap, *(show_call(*entry) for entry in last)]


def show(value: object) -> str:
    """A short `repr` that is the same on every run: no addresses, and functions by name."""
    return cut(_show(value, DEEPEST), LONGEST_VALUE)


def show_call(function: object, args: Sequence[Any], kwargs: dict[str, Any]) -> str:
    """`function` may be given by its name."""
    arguments = [*map(show, args), *(f"{name}={show(value)}" for name, value in kwargs.items())]
    name = function if isinstance(function, str) else _show(function, DEEPEST)
    return f"{name}({', '.join(arguments)})"


def _show(value: Any, depth: int) -> str:
    # Not reprlib, which sorts the keys of a dict: their order is what some rules are about.
    kind = type(value)
    if kind is str:
        return repr(cut(value, LONGEST_STRING))
    if isinstance(value, FunctionType | BuiltinFunctionType | MethodType | type):
        return str(getattr(value, "__name__", "function"))
    if kind in (list, tuple, dict) and value:
        return _show_items(value, depth - 1) if depth else "..."
    try:
        text = repr(value)
    except Exception:
        return f"<{kind.__name__}>"
    return re.sub(r"<(?:\w+ )?(?:\S+\.)?(\S+?)(?: object)? at 0x\w+>", r"<\1>", cut(text, 2000))


def _show_items(value: list[Any] | tuple[Any, ...] | dict[Any, Any], depth: int) -> str:
    first = list(value)[:MOST_ITEMS]
    if isinstance(value, dict):
        items = [f"{_show(key, depth)}: {_show(value[key], depth)}" for key in first]
    else:
        items = [_show(item, depth) for item in first]
    if len(value) > MOST_ITEMS:
        items.append(f"... {len(value) - MOST_ITEMS:,} more")
    text = cut(", ".join(items), LONGEST_VALUE)
    if isinstance(value, tuple):
        return f"({text},)" if len(value) == 1 else f"({text})"
    return f"{{{text}}}" if isinstance(value, dict) else f"[{text}]"
