"""What the user sees and types during a run. Standard output is kept for the answer."""

import sys
from textwrap import shorten

from coder.messages import ToolCall


def show_call(call: ToolCall) -> None:
    _show(shorten(f"> {call['name']} {call['args']}", 100) + "\n")


def ask_user(question: str) -> bool:
    _show(f"{question} [y/N] ")
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _show(text: str) -> None:
    """Control characters are spelled out, or a command could paint over its own question."""
    safe = (char if char.isprintable() or char in "\n\t" else ascii(char)[1:-1] for char in text)
    print("".join(safe), end="", file=sys.stderr, flush=True)
