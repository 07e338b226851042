"""The tools of an MCP server, through the official client, over the server's stdin and stdout."""

import json
import logging
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from tempfile import TemporaryFile
from typing import Any, TextIO

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client, types

from agent_drills.agents.model import ToolSpec
from agent_drills.agents.tool_agent.tools import OutsideTool
from agent_drills.basics.text import cut, one_line
from agent_drills.errors import DrillsError

MAX_TOOLS = 100
_SECONDS_TO_ANSWER = 30


@contextmanager
def open_mcp_tools(command: Sequence[str]) -> Iterator[list[OutsideTool]]:
    """The server runs until the block ends. The client passes it no API key of ours."""
    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # It logs a traceback for each bad line.
    server = StdioServerParameters(command=command[0], args=list(command[1:]))
    with (
        TemporaryFile("w+", encoding="utf-8", errors="replace") as log,
        # The client is async, so it lives on an event loop in a thread of its own.
        start_blocking_portal() as portal,
        ExitStack() as connection,
    ):
        client = Client(stdio_client(server, log), read_timeout_seconds=_SECONDS_TO_ANSWER)
        try:
            connection.enter_context(portal.wrap_async_context_manager(client))
            tools = portal.call(_list_tools, client)
        except Exception as error:
            why = f"{_cause(error)} {_last_line(log)}".strip()
            raise DrillsError(f"The MCP server gave no tools. {why}") from None
        try:
            yield [OutsideTool(_spec(t), partial(_call, portal, client, t.name)) for t in tools]
        finally:
            connection.close()  # Told of an exception, the client would wrap it in a group.


async def _list_tools(client: Client) -> list[types.Tool]:
    tools: list[types.Tool] = []
    cursor = None
    for _ in range(MAX_TOOLS):
        page = await client.list_tools(cursor=cursor)
        tools += page.tools
        if len(tools) > MAX_TOOLS:
            break
        if (cursor := page.next_cursor) is None:  # An empty one is a cursor like any other.
            return tools
    raise ValueError(f"It lists more than the limit of {MAX_TOOLS}")


def _spec(tool: types.Tool) -> ToolSpec:
    # MCP allows dots and 128 characters in a name. Model services do not.
    name = re.sub(r"[^A-Za-z0-9_-]", "_", tool.name)[:60]
    return ToolSpec(name, tool.description or "", {"properties": {}, **tool.input_schema})


def _call(
    portal: BlockingPortal, client: Client, name: str, args: dict[str, Any], timeout: float
) -> str:
    try:
        result = portal.call(client.call_tool, name, args, max(timeout, 0.001))
    except Exception as error:
        return f"Error: the MCP server failed. {_cause(error)}"
    text = "\n".join(map(_as_text, result.content))
    if not text and result.structured_content is not None:
        text = json.dumps(result.structured_content, ensure_ascii=False)
    return f"Error: {text}" if result.is_error else text


def _as_text(block: types.ContentBlock) -> str:
    if block.type == "resource_link":
        return " ".join(filter(None, [f"[a link to {block.name}: {block.uri}]", block.description]))
    inner = getattr(block, "resource", block)
    where = f" at {inner.uri}" if hasattr(inner, "uri") else ""
    return str(getattr(inner, "text", f"[{block.type}{where}, which is not text]"))


def _cause(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return f"{cut(one_line(str(error) or type(error).__name__), 300).rstrip('.')}."


def _last_line(log: TextIO) -> str:
    """Of what the server wrote to standard error: for a traceback, the exception."""
    log.seek(0)
    lines = deque(filter(str.strip, log), maxlen=1)
    return f"It said: {cut(one_line(lines[0]), 300)}" if lines else ""
