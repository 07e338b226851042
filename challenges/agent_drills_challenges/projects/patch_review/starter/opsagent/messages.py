"""What a conversation is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

Outcome = Literal["ok", "failed", "invalid", "denied", "declined"]


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    args: Mapping[str, Any]


@dataclass(frozen=True)
class ToolResult:
    call_id: str
    outcome: Outcome
    text: str
    cached: bool = False


@dataclass(frozen=True)
class Reply:
    """From the model. One with no calls is its answer."""

    text: str = ""
    calls: Sequence[ToolCall] = ()


Message = str | Reply | ToolResult
"""A string is the user's question."""
