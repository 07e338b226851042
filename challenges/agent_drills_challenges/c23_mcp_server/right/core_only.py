"""Model-written answer: one method of early returns, for the core rules only.

It reads from top to bottom, but the method grows with the protocol and trusts a message's shape.
"""

from typing import Any

VERSION = "2026-07-28"
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
UNSUPPORTED_VERSION = -32022
PREFIX = "io.modelcontextprotocol/"


class McpToolServer:
    def __init__(self, name: str, version: str, tools: list[Any]) -> None:
        self.name, self.version, self.tools = name, version, tools

    def handle(self, message: Any) -> Any:
        if message.get("id") is None:
            return None

        def ok(**result: Any) -> Any:
            result["resultType"] = "complete"
            return {"jsonrpc": "2.0", "id": message["id"], "result": result}

        def fail(code: int, text: str, data: Any = None) -> Any:
            error = {"code": code, "message": text, "data": data}
            return {"jsonrpc": "2.0", "id": message["id"], "error": error}

        params = message.get("params", {})
        meta = params.get("_meta", {})
        version = meta.get(PREFIX + "protocolVersion")
        if version is None or PREFIX + "clientCapabilities" not in meta:
            return fail(INVALID_PARAMS, "Bad _meta")
        if version != VERSION:
            return fail(
                UNSUPPORTED_VERSION, "Bad version", {"supported": [VERSION], "requested": version}
            )
        if message["method"] == "server/discover":
            return ok(
                supportedVersions=[version],
                capabilities={"tools": {}},
                _meta={PREFIX + "serverInfo": {"name": self.name, "version": self.version}},
                ttlMs=0,
                cacheScope="private",
            )
        if message["method"] == "tools/list":
            tools = [
                {
                    "name": t.name,
                    "description": t.description,
                    "inputSchema": t.parameters.model_json_schema(),
                }
                for t in self.tools
            ]
            return ok(tools=tools, ttlMs=0, cacheScope="private")
        if message["method"] != "tools/call":
            return fail(METHOD_NOT_FOUND, "No such method")
        for tool in self.tools:
            if tool.name == params["name"]:
                try:
                    text = tool.run(tool.parameters(**params.get("arguments", {})))
                except Exception as error:
                    return ok(content=[{"type": "text", "text": str(error)}], isError=True)
                return ok(content=[{"type": "text", "text": text}], isError=False)
        return fail(INVALID_PARAMS, f"No tool {params['name']!r}")
