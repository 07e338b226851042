"""What an agent and a model say to each other, whichever provider serves the model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, TypedDict


class ToolCall(TypedDict):
    id: str
    name: str
    args: dict[str, Any]


class Usage(TypedDict):
    input_tokens: int  # The whole request, and not only its newest message.
    output_tokens: int


class Message(TypedDict):
    """A plain dict. A model's reply always has `tool_calls`, perhaps empty, and `usage`."""

    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: NotRequired[list[ToolCall]]
    usage: NotRequired[Usage]
    raw: NotRequired[Any]  # What the provider wants back with a reply, such as its thinking.
    tool_call_id: NotRequired[str]  # In a "tool" message: the call that it answers.


@dataclass(frozen=True)
class Tool:
    """The model sees the name, the description and the parameters. Only the agent can `run` it."""

    name: str
    description: str
    parameters: dict[str, str]  # What each argument means, by its name. All are required strings.
    run: Callable[..., str]
    read_only: bool = False

    @property
    def schema(self) -> dict[str, Any]:
        """The parameters as JSON Schema, which is how providers take them."""
        properties = {
            name: {"type": "string", "description": meaning}
            for name, meaning in self.parameters.items()
        }
        return {"type": "object", "properties": properties, "required": list(properties)}


Model = Callable[[Sequence[Message], Sequence[Tool]], Message]
"""Takes the whole conversation and the tools on offer, and gives one reply."""


class ModelError(Exception):
    """The model could not be reached, or gave no usable reply."""
