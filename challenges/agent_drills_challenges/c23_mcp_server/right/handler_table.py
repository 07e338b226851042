"""Model-written answer: a table of handlers, with the two fixed results built at the start.

A new method is one more entry, but responses share their results, so none may be changed.
"""

from typing import Any

from pydantic import ValidationError

VERSION = "2026-07-28"
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
UNSUPPORTED_VERSION = -32022


def refusal(code: int, message: str) -> dict[str, Any]:
    return {"error": {"code": code, "message": message}}


def success(**fields: Any) -> dict[str, Any]:
    return {"result": {"resultType": "complete", **fields}}


class McpToolServer:
    def __init__(self, name: str, version: str, tools: list[Any]) -> None:
        self.tools = {tool.name: tool for tool in tools}
        cache = {"ttlMs": 0, "cacheScope": "private"}
        info = {"io.modelcontextprotocol/serverInfo": {"name": name, "version": version}}
        about = success(
            supportedVersions=[VERSION], capabilities={"tools": {}}, _meta=info, **cache
        )
        listed = [
            {
                "name": t.name,
                "title": t.name,
                "description": t.description,
                "inputSchema": t.parameters.model_json_schema(),
            }
            for t in tools
        ]
        self.handlers: dict[str, Any] = {
            "server/discover": lambda params: about,
            "tools/list": lambda params: success(tools=listed, **cache),
            "tools/call": self.call_tool,
        }

    def handle(self, message: Any) -> Any:
        if "id" not in message:
            return None
        return {"id": message["id"], "jsonrpc": "2.0"} | self.route(message)

    def route(self, message: Any) -> Any:
        if message["method"] not in self.handlers:
            return refusal(METHOD_NOT_FOUND, message["method"])
        try:
            meta = message["params"]["_meta"]
            asked = meta["io.modelcontextprotocol/protocolVersion"]
        except KeyError as missing:
            return refusal(INVALID_PARAMS, f"Missing {missing}")
        if "io.modelcontextprotocol/clientCapabilities" not in meta:
            return refusal(INVALID_PARAMS, "Missing the client's capabilities")
        if asked == VERSION:
            return self.handlers[message["method"]](message["params"])
        response = refusal(UNSUPPORTED_VERSION, "Unsupported")
        response["error"]["data"] = {"requested": asked, "supported": [VERSION]}
        return response

    def call_tool(self, params: Any) -> Any:
        if (tool := self.tools.get(params["name"])) is None:
            return refusal(INVALID_PARAMS, params["name"] + " is unknown")
        failed = True
        try:
            text = tool.run(tool.parameters.model_validate(params.get("arguments") or {}))
            failed = False
        except ValidationError as error:
            text = ", ".join(f"{fault['loc']}: {fault['msg']}" for fault in error.errors())
        except Exception as error:
            text = repr(error)
        return success(isError=failed, content=[{"type": "text", "text": text}])
