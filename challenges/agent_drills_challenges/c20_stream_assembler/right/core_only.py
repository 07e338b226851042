"""Model-written answer: a buffer of bytes and one chain of ifs, for the core rules only.

Short and easy to follow, but it knows one provider, and a server tool's fragments break it.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any


@dataclass
class StreamedReply:
    text: str
    tool_calls: list[dict[str, Any]]
    stop_reason: str


class BrokenStream(Exception):
    pass


def read_sse(chunks: Iterable[bytes]) -> Iterator[str]:
    buffer = b""
    data: list[str] = []
    for chunk in chunks:
        *lines, buffer = (buffer + chunk).split(b"\n")
        for raw in lines:
            line = raw.removesuffix(b"\r").decode()
            if line.startswith("data:"):
                data.append(line[6:] if line.startswith("data: ") else line[5:])
            elif line == "" and data:
                yield "\n".join(data)
                data.clear()


def assemble_stream(chunks: Iterable[bytes], on_text: Any = None) -> StreamedReply:
    reply = StreamedReply("", [], "")
    calls = {}
    for event in map(json.loads, read_sse(chunks)):
        kind = event["type"]
        if kind == "content_block_start" and event["content_block"]["type"] == "tool_use":
            calls[event["index"]] = {**event["content_block"], "input": ""}
        elif kind == "content_block_delta" and event["delta"]["type"] == "text_delta":
            reply.text += event["delta"]["text"]
            if on_text:
                on_text(event["delta"]["text"])
        elif kind == "content_block_delta" and event["delta"]["type"] == "input_json_delta":
            calls[event["index"]]["input"] += event["delta"]["partial_json"]
        elif kind == "message_delta":
            reply.stop_reason = event["delta"]["stop_reason"]
        elif kind == "error":
            raise BrokenStream(event["error"]["message"])
        elif kind == "message_stop":
            for call in calls.values():
                given = json.loads(call["input"] or "{}")
                reply.tool_calls.append({"id": call["id"], "name": call["name"], "input": given})
            return reply
    raise BrokenStream("Ended early")
