"""Decides which tool calls need the user's consent, and gets it."""

from collections.abc import Callable, Sequence

from coder.agent import BeforeTool
from coder.messages import Tool, ToolCall

SHELL_SYNTAX = set(";&|<>$()`\n")
"""With any of these, a command can do more than its first words say."""


def permission_hook(
    tools: Sequence[Tool], ask: Callable[[str], bool], allow: Sequence[str] = ()
) -> BeforeTool:
    read_only = {tool.name for tool in tools if tool.read_only}

    def check(call: ToolCall) -> str | None:
        if call["name"] in read_only or _is_allowed(call, allow) or ask(_question(call)):
            return None
        return "The user refused this call. Do not try to get the same done in another way."

    return check


def _is_allowed(call: ToolCall, allow: Sequence[str]) -> bool:
    command = call["args"].get("command")
    if call["name"] != "shell" or not isinstance(command, str) or SHELL_SYNTAX & set(command):
        return False
    words = command.split()
    return any(start and words[: len(start)] == start for start in map(str.split, allow))


def _question(call: ToolCall) -> str:
    """With every argument in full, since what is cut off is what the user would have refused."""
    lines = [f"{name}: {value}" for name, value in call["args"].items()]
    return "\n".join([*lines, f"Allow {call['name']}?"])
