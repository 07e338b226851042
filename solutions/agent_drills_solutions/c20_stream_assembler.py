"""A streamed reply, put together in layers: bytes, lines, events, and then text and tool calls."""

import codecs
import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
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
    """Yield the data of each server-sent event, as soon as the event is whole."""
    data: list[str] = []
    for line in _lines(chunks):
        name, _, value = line.partition(":")
        if name == "data":
            data.append(value.removeprefix(" "))
        elif not line and data:
            yield "\n".join(data)
            data = []


def assemble_stream(
    chunks: Iterable[bytes], on_text: Callable[[str], object] | None = None
) -> StreamedReply:
    """Build the model's reply from its events, and pass each piece of text to `on_text`."""
    draft = _Draft(on_text)
    for data in read_sse(chunks):
        if data == "[DONE]":
            return draft.finish()
        event = json.loads(data)
        # The type decides, since a new one may have any fields. OpenAI's events have none.
        match event.get("type"), event:
            case "message_stop", _:
                return draft.finish()
            case "error" | None, {"error": {"message": message}}:
                raise BrokenStream(message)
            case None, {"choices": [choice]}:
                _add_openai_choice(draft, choice)
            case _:
                _add_anthropic_event(draft, event)
    raise BrokenStream("The stream ended before the reply did.")


def _lines(chunks: Iterable[bytes]) -> Iterator[str]:
    # These hold back half a character, or a "\r" that may be half of "\r\n", for the next chunk.
    utf8 = codecs.getincrementaldecoder("utf-8-sig")(errors="replace")
    decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
    line = ""
    for chunk in chunks:
        more, *new_lines = decoder.decode(chunk).split("\n")
        line += more
        for new_line in new_lines:
            yield line
            line = new_line
    if decoder.decode(b"", final=True).startswith("\n"):
        yield line


@dataclass
class _Call:
    id: str
    name: str
    fragments: list[str] = field(default_factory=list)

    def finish(self) -> dict[str, Any]:
        try:
            arguments = json.loads("".join(self.fragments) or "{}")
        except ValueError as error:
            raise BrokenStream(f"The input for {self.name} is not whole JSON.") from error
        return {"id": self.id, "name": self.name, "input": arguments}


class _Draft:
    """The reply so far."""

    def __init__(self, on_text: Callable[[str], object] | None) -> None:
        self._on_text = on_text
        self._pieces: list[str] = []
        self.calls: dict[int, _Call] = {}
        self.stop_reason = ""

    def add_text(self, piece: str) -> None:
        self._pieces.append(piece)
        if self._on_text is not None:
            self._on_text(piece)

    def finish(self) -> StreamedReply:
        calls = [call.finish() for call in self.calls.values()]
        return StreamedReply("".join(self._pieces), calls, self.stop_reason)


def _add_anthropic_event(draft: _Draft, event: dict[str, Any]) -> None:
    match event:
        case {"type": "content_block_start", "content_block": {"type": "tool_use"} as block}:
            draft.calls[event["index"]] = _Call(block["id"], block["name"])
        case {"type": "content_block_delta", "index": index, "delta": delta}:
            _add_anthropic_delta(draft, index, delta)
        case {"type": "message_delta", "delta": {"stop_reason": reason}}:
            draft.stop_reason = reason


def _add_anthropic_delta(draft: _Draft, index: int, delta: dict[str, Any]) -> None:
    match delta:
        case {"type": "text_delta", "text": piece}:
            draft.add_text(piece)
        # Tools that the provider runs itself stream their input too, and are not ours to run.
        case {"type": "input_json_delta", "partial_json": fragment} if index in draft.calls:
            draft.calls[index].fragments.append(fragment)


def _add_openai_choice(draft: _Draft, choice: dict[str, Any]) -> None:
    if piece := choice["delta"].get("content"):
        draft.add_text(piece)
    for part in choice["delta"].get("tool_calls") or []:
        index, function = part["index"], part["function"]
        if index not in draft.calls:
            draft.calls[index] = _Call(part["id"], function["name"])
        draft.calls[index].fragments.append(function.get("arguments") or "")
    if reason := choice.get("finish_reason"):
        draft.stop_reason = reason
