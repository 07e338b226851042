"""Model-written answer: pydantic reads the request's params, and one match picks the response.

Pydantic checks the types of the params, but every method has to share one model of them.
"""

import json
from typing import Any

from pydantic import BaseModel, Field, ValidationError

VERSION = "2026-07-28"
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
UNSUPPORTED_VERSION = -32022


class Meta(BaseModel):
    version: str = Field(alias="io.modelcontextprotocol/protocolVersion")
    capabilities: dict[str, Any] = Field(alias="io.modelcontextprotocol/clientCapabilities")


class Params(BaseModel):
    meta: Meta = Field(alias="_meta")
    name: str = ""
    arguments: dict[str, Any] = {}


class McpToolServer:
    def __init__(self, name: str, version: str, tools: list[Any]) -> None:
        self.meta = {"io.modelcontextprotocol/serverInfo": {"name": name, "version": version}}
        self.tools = {tool.name: tool for tool in tools}

    def handle(self, message: Any) -> Any:
        if "id" not in message:
            return None
        try:
            body = self.body(message["method"], Params.model_validate(message.get("params")))
        except ValidationError as error:
            body = {"code": INVALID_PARAMS, "message": str(error)}
        if "code" in body:
            return {"jsonrpc": "2.0", "id": message["id"], "error": body}
        body.update(resultType="complete", _meta=self.meta, ttlMs=0, cacheScope="private")
        return {"jsonrpc": "2.0", "id": message["id"], "result": body}

    def body(self, method: str, params: Params) -> dict[str, Any]:
        match method:
            case _ if params.meta.version != VERSION:
                data = {"supported": [VERSION], "requested": params.meta.version}
                return {"code": UNSUPPORTED_VERSION, "message": "Wrong version", "data": data}
            case "server/discover":
                return {"supportedVersions": [VERSION], "capabilities": {"tools": {}}}
            case "tools/list":
                return {
                    "tools": [
                        {
                            "name": name,
                            "description": t.description,
                            "inputSchema": t.parameters.model_json_schema(),
                        }
                        for name, t in self.tools.items()
                    ]
                }
            case "tools/call" if params.name in self.tools:
                tool = self.tools[params.name]
                try:
                    given = tool.parameters.model_validate_json(json.dumps(params.arguments))
                    text, failed = str(tool.run(given)), False
                except Exception as error:
                    text, failed = f"It failed: {error}", True
                return {"content": [{"type": "text", "text": text}], "isError": failed}
            case "tools/call":
                return {"code": INVALID_PARAMS, "message": f"Unknown tool {params.name}"}
        return {"code": METHOD_NOT_FOUND, "message": "Unknown method"}
