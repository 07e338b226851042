"""A model for tests, which follows a script."""

from collections.abc import Sequence
from copy import deepcopy

from coder.messages import Message, ModelError, Tool, ToolCall, Usage


class ScriptedModel:
    """Each step is an answer, or a tool's name and arguments. Each uses 100 + 10 tokens."""

    def __init__(self, *steps: str | tuple[str, dict[str, str]]) -> None:
        self.requests: list[list[Message]] = []
        self._steps = list(steps)

    def __call__(self, messages: Sequence[Message], tools: Sequence[Tool]) -> Message:
        self.requests.append(deepcopy(list(messages)))
        if not self._steps:
            raise ModelError("The script has no more replies.")
        step, usage = self._steps.pop(0), Usage(input_tokens=100, output_tokens=10)
        if isinstance(step, str):
            return {"role": "assistant", "content": step, "tool_calls": [], "usage": usage}
        call = ToolCall(id=f"call_{len(self.requests)}", name=step[0], args=step[1])
        return {"role": "assistant", "content": "", "tool_calls": [call], "usage": usage}

    @property
    def last_seen(self) -> str:
        """The text of the last message that it was sent."""
        return self.requests[-1][-1]["content"]
