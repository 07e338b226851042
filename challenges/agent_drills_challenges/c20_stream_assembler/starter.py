from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass
class StreamedReply:
    """Each tool call is `{"id": ..., "name": ..., "input": <a dict>}`."""

    text: str
    tool_calls: list[dict[str, Any]]
    stop_reason: str


class BrokenStream(Exception):
    """The stream did not deliver a whole reply."""


def read_sse(chunks: Iterable[bytes]) -> Iterator[str]:
    """Yield the data of each server-sent event, as soon as it is whole."""
    raise NotImplementedError


def assemble_stream(
    chunks: Iterable[bytes], on_text: Callable[[str], object] | None = None
) -> StreamedReply:
    """Build the reply from its events. `on_text` gets each piece of text."""
    raise NotImplementedError
