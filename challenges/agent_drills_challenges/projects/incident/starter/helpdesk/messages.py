"""Messages, in the format of the model's provider."""

import json
from collections.abc import Callable
from typing import Any, Literal, NotRequired, TypedDict


class Call(TypedDict):
    id: str  # Unique within one chat.
    name: str
    args: dict[str, Any]


class Result(TypedDict):
    call_id: str
    content: str
    is_error: bool


class Message(TypedDict):
    role: Literal["user", "assistant"]
    text: str
    calls: NotRequired[list[Call]]
    results: NotRequired[list[Result]]


Model = Callable[[str, list[Message]], Message]
"""From the system prompt and the messages to one reply. It remembers nothing."""


def from_customer(text: str) -> Message:
    return {"role": "user", "text": text}


def from_assistant(text: str) -> Message:
    return {"role": "assistant", "text": text}


def from_tools(results: list[Result]) -> Message:
    return {"role": "user", "text": "", "results": results}


def tokens(messages: list[Message]) -> int:
    """An estimate, at four characters to a token."""
    return sum(len(json.dumps(message)) // 4 for message in messages)
