"""Model-written answer: read one byte at a time, keep every event, and look through them last.

No split can confuse it, but it is slow on long streams and holds every event until the end.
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
    line, data, previous = bytearray(), b"", 0
    for byte in (byte for chunk in chunks for byte in chunk):
        if byte not in b"\r\n":
            line.append(byte)
        elif bytes([previous, byte]) != b"\r\n":  # The "\r" has already ended that line.
            if line[:5] == b"data:":
                data += line[5:].removeprefix(b" ") + b"\n"
            elif data and not line:
                yield data[:-1].decode(errors="replace")
                data = b""
            line.clear()
        previous = byte


def assemble_stream(chunks: Iterable[bytes], on_text: Any = None) -> StreamedReply:
    seen: dict[str, list[Any]] = {}  # By the type of the event, or of its block or delta.
    for data in read_sse(chunks):
        event = json.loads(data)
        kind = event["type"]
        if kind == "content_block_start":
            kind = event["content_block"]["type"]
        elif kind == "content_block_delta":
            kind = event["delta"]["type"]
        seen.setdefault(kind, []).append(event)
        if kind == "text_delta" and on_text is not None:
            on_text(event["delta"]["text"])
    if "error" in seen or "message_stop" not in seen:
        raise BrokenStream(seen.get("error", "No end"))
    calls = []
    for start in seen.get("tool_use", []):
        own = [e for e in seen.get("input_json_delta", []) if e["index"] == start["index"]]
        given = json.loads("".join(e["delta"]["partial_json"] for e in own) or "{}")
        block = start["content_block"]
        calls.append({"id": block["id"], "name": block["name"], "input": given})
    text = "".join(event["delta"]["text"] for event in seen.get("text_delta", []))
    return StreamedReply(text, calls, seen["message_delta"][-1]["delta"]["stop_reason"])
