"""An MCP server for tools, in the stateless revision of 2026-07-28."""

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


class _ProtocolError(Exception):
    """A fault of the request itself. Its fields become the JSON-RPC `error`."""

    def __init__(self, code: int, message: str, **more: object) -> None:
        self.fields = {"code": code, "message": message, **more}


class McpToolServer:
    """Answers each message from that message alone, so any copy of it can take any request."""

    def __init__(self, name: str, version: str, tools: list[McpTool]) -> None:
        self._info = {"name": name, "version": version}
        self._tools = {tool.name: tool for tool in tools}

    def handle(self, message: Any) -> Json | None:
        """The response to one JSON-RPC message, or None if it needs none."""
        match message:
            case {"jsonrpc": "2.0", "method": str()} if "id" not in message:
                return None
            case {"jsonrpc": "2.0", "method": str(method)} if _id_of(message) is not None:
                outcome = self._outcome(method, message.get("params"))
            case _:
                outcome = {"error": {"code": INVALID_REQUEST, "message": "Not a valid request."}}
        if _id_of(message) is None:  # Plain JSON-RPC would send null, which MCP does not allow.
            return {"jsonrpc": "2.0", **outcome}
        return {"jsonrpc": "2.0", "id": _id_of(message), **outcome}

    def _outcome(self, method: str, params: Any) -> Json:
        try:
            _check_version(method, params)
            result = self._result(method, params)
        except _ProtocolError as error:
            return {"error": error.fields}
        meta = {SERVER_INFO_KEY: self._info}
        return {"result": {"resultType": "complete", **result, "_meta": meta}}

    def _result(self, method: str, params: Any) -> Json:
        caching = {"ttlMs": 0, "cacheScope": "private"}
        match method:
            case "server/discover":
                offer = {"supportedVersions": [PROTOCOL_VERSION], "capabilities": {"tools": {}}}
                return offer | caching
            case "tools/list":
                return {"tools": [_listing(tool) for tool in self._tools.values()]} | caching
            case "tools/call":
                return self._call(params.get("name"), params.get("arguments", {}))
        raise _ProtocolError(METHOD_NOT_FOUND, f"Unknown method: {method}")

    def _call(self, name: object, arguments: object) -> Json:
        if not isinstance(name, str) or name not in self._tools:
            raise _ProtocolError(INVALID_PARAMS, f"Unknown tool: {name}")
        if not isinstance(arguments, dict):
            raise _ProtocolError(INVALID_PARAMS, "The arguments must be an object.")
        tool = self._tools[name]
        try:
            output = tool.run(tool.parameters.model_validate(arguments))
            if isinstance(output, str):
                return _tool_result(output, failed=False)
            text = json.dumps(output, allow_nan=False, ensure_ascii=False)
            return _tool_result(text, failed=False) | {"structuredContent": output}
        except Exception as error:
            return _tool_result(f"{type(error).__name__}: {error}", failed=True)


def _id_of(message: object) -> object:
    found = message.get("id") if isinstance(message, dict) else None
    return found if type(found) in (str, int) else None  # isinstance would take True for an int.


def _check_version(method: str, params: object) -> None:
    match params:
        case {"protocolVersion": str(version)} if method == "initialize":
            pass  # An older client's handshake. The refusal tells it which version we speak.
        case {"_meta": dict(meta)} if VERSION_KEY in meta and CAPABILITIES_KEY in meta:
            version = meta[VERSION_KEY]
        case _:
            raise _ProtocolError(INVALID_PARAMS, "_meta must give a version and capabilities.")
    if version != PROTOCOL_VERSION:
        data = {"supported": [PROTOCOL_VERSION], "requested": version}
        raise _ProtocolError(UNSUPPORTED_VERSION, f"Use version {PROTOCOL_VERSION}.", data=data)


def _listing(tool: McpTool) -> Json:
    schema = tool.parameters.model_json_schema()
    return {"name": tool.name, "description": tool.description, "inputSchema": schema}


def _tool_result(text: str, *, failed: bool) -> Json:
    return {"content": [{"type": "text", "text": text}], "isError": failed}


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
