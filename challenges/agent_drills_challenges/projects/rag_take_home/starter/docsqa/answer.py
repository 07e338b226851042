"""What the assistant gives back."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    text: str | None
    """The model's reply, unchanged, or None to abstain."""
    citations: Sequence[str] = ()
    """The sections that support it, such as "alerts.md#text-messages"."""
    retrieved: Sequence[str] = ()
    """A label for each thing that the search found. The eval shows them, and scores none."""
