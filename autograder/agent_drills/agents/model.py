"""What an agent asks of a model, and what it gets back, whoever serves the model.

A history is a list of plain dicts, as in the agent-loop challenge:

    {"role": "system" | "user", "content": str}
    {"role": "assistant", "content": str, "tool_calls": [{"id", "name", "args"}]}
    {"role": "tool", "tool_call_id": str, "content": str}

By the challenges' rules, the result of a tool call that failed starts with `Error`.
`tool_calls` is absent when there are none. `args` is a dict or, when the model wrote something
that is no JSON object, its text. An assistant message may also hold `provider`: what the service
wants back unchanged, such as thinking. All of it is JSON, so a history can be stored as it is.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Any, Protocol

Message = dict[str, Any]
ToolCall = dict[str, Any]


@dataclass(frozen=True)
class ToolSpec:
    """What the model is told of a tool. `parameters` is the JSON Schema of an object."""

    name: str
    description: str
    parameters: dict[str, Any]

    @classmethod
    def of(cls, name: str, arguments: Any) -> "ToolSpec":
        """From a pydantic model of the tool's arguments, whose docstring describes the tool."""
        schema = arguments.model_json_schema()
        # A small model takes pydantic's titles for arguments.
        for described in (schema, *schema["properties"].values()):
            del described["title"]
        return cls(name, schema.pop("description"), schema)


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    tools: Sequence[ToolSpec] = ()
    # The kind of work. An LLM reads that from the prompt; the offline model picks a skill by it.
    purpose: str = "act"
    max_tokens: int = 4096
    # Seconds for the whole call, retries included.
    timeout: float = 120.0
    reasoning: bool = False
    # What the prompt says, as data, for the offline model. An LLM is not sent it.
    given: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Usage:
    """Tokens by how they are priced. No token is counted in two fields."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def total(self) -> int:
        return sum(astuple(self))

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))


@dataclass(frozen=True)
class Reply:
    """`stop` is `end_turn`, `tool_use`, `max_tokens`, `refusal` or the service's own word.

    The message has tool calls exactly when `stop` is `tool_use`: the calls of a reply that was
    cut off are dropped, since their arguments may be incomplete.
    """

    message: Message
    usage: Usage = Usage()
    stop: str = "end_turn"

    @property
    def text(self) -> str:
        return str(self.message.get("content") or "")

    @property
    def tool_calls(self) -> list[ToolCall]:
        return list(self.message.get("tool_calls") or [])


class Model(Protocol):
    @property
    def name(self) -> str:
        """As given to `--model`: `offline`, `anthropic:NAME` or `openai:NAME`."""

    def complete(self, request: Request) -> Reply:
        """One turn, or a `ModelError`. Several threads may call this at once."""


def assistant_message(content: str = "", tool_calls: Sequence[ToolCall] = ()) -> Message:
    message: Message = {"role": "assistant", "content": content}
    if tool_calls:
        message["tool_calls"] = list(tool_calls)
    return message


def arguments_of(call: ToolCall) -> dict[str, Any]:
    """For code that expects a dict: text that is no JSON object is wrapped in one."""
    return call["args"] if isinstance(call["args"], dict) else {"malformed": call["args"]}


def estimate_usage(request: Request, reply: Message) -> Usage:
    """For a model that reports no usage, so that budgets still hold: four characters a token."""
    sent, received = json.dumps(list(request.messages), default=str), json.dumps(reply)
    return Usage(len(sent) // 4, len(received) // 4)
