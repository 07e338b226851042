"""Model-written answer: split at blank lines, and finish each block when it closes.

Two patterns do all the parsing, but a long event is searched again with every chunk.
"""

import codecs
import json
import re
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
    rest = ""
    for text in codecs.iterdecode(chunks, "utf-8"):
        *events, rest = re.split(r"\r?\n\r?\n", rest + text)
        for event in events:
            if values := re.findall(r"^data: ?([^\r\n]*)", event, re.MULTILINE):
                yield "\n".join(values)


def assemble_stream(chunks: Iterable[bytes], on_text: Any = None) -> StreamedReply:
    blocks: dict[int, Any] = {}
    reason, ended = "", False
    show = on_text or (lambda piece: None)
    for data in read_sse(chunks):
        event = json.loads(data)
        match event["type"]:
            case "content_block_start":
                blocks[event["index"]] = event["content_block"] | {"parts": []}
                if event["content_block"]["type"] == "text":
                    show(event["content_block"]["text"])
            case "content_block_delta":
                parts = blocks[event["index"]]["parts"]
                if event["delta"]["type"] == "text_delta":
                    parts.append(event["delta"]["text"])
                    show(parts[-1])
                elif event["delta"]["type"] == "input_json_delta":
                    parts.append(event["delta"]["partial_json"])
            case "content_block_stop":
                block = blocks[event["index"]]
                if block["type"] == "tool_use":
                    block["input"] = json.loads("".join(block["parts"]) or "{}")
            case "message_delta":
                reason = event["delta"]["stop_reason"]
            case "message_stop":
                ended = True
            case "error":
                raise BrokenStream(f"The server said: {event['error']}")
    if not ended:
        raise BrokenStream
    return StreamedReply(
        "".join(part for b in blocks.values() if b["type"] == "text" for part in b["parts"]),
        [
            {k: b[k] for k in ("id", "name", "input")}
            for b in blocks.values()
            if b["type"] == "tool_use"
        ],
        reason,
    )
