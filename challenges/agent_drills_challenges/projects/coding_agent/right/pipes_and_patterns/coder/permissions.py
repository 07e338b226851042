"""Model-written: allows commands by one pattern, and reads their output from pipes.

The pattern lists what may follow the first words, so a character that nobody thought of leads to a
question. Pipes need no disk, but a child in the background holds them until the time limit.
"""

import re
from collections.abc import Callable, Sequence

from coder.messages import Tool, ToolCall


def permission_hook(
    tools: Sequence[Tool], ask: Callable[[str], bool], allow: Sequence[str] = ()
) -> Callable[[ToolCall], str | None]:
    starts = [" +".join(map(re.escape, entry.split())) for entry in allow]
    patterns = [re.compile(rf"{start}( [\w ./=:,'\"*-]*)?") for start in starts]

    def check(call: ToolCall) -> str | None:
        name, command = call["name"], str(call["args"].get("command"))
        if any(tool.read_only for tool in tools if tool.name == name):
            return None
        if name == "shell" and any(pattern.fullmatch(command) for pattern in patterns):
            return None
        return None if ask(f"Run {name} with {call['args']}?") else "The user said no."

    return check
