import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

Json = dict[str, Any]

PROTOCOL_VERSION = "2026-07-28"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
SERVER_INFO_KEY = "io.modelcontextprotocol/serverInfo"

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
UNSUPPORTED_VERSION = -32022


@dataclass(frozen=True)
class McpTool:
    """`run` takes one instance of `parameters`."""

    name: str
    description: str
    parameters: type[BaseModel]
    run: Callable[[Any], object]


class McpToolServer:
    def __init__(self, name: str, version: str, tools: list[McpTool]) -> None:
        """A server that offers these tools."""
        raise NotImplementedError

    def handle(self, message: Any) -> Json | None:
        """The response to one JSON-RPC message, or None if it needs none."""
        raise NotImplementedError


def serve_stdio(server: McpToolServer) -> None:
    """Answer one line of JSON with another, until the input is closed."""
    for line in sys.stdin.buffer:
        reply: Json | None
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            error = {"code": PARSE_ERROR, "message": "The line is not JSON."}
            reply = {"jsonrpc": "2.0", "error": error}
        else:
            # A stray print would corrupt the protocol.
            with redirect_stdout(sys.stderr):
                reply = server.handle(message)
        if reply is not None:
            print(json.dumps(reply), flush=True)


def serve_word_counter() -> None:
    """An example server, with one tool."""

    class Text(BaseModel):
        text: str

    def count_words(given: Text) -> str:
        return str(len(given.text.split()))

    counter = McpTool("count_words", "Count words.", Text, count_words)
    serve_stdio(McpToolServer("words", "1.0", [counter]))


# As a script, not in a notebook.
if __name__ == "__main__" and "ipykernel" not in sys.modules:
    serve_word_counter()
