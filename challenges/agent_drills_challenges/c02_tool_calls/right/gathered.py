"""Model-written answer: asyncio.gather over worker threads, on a loop of its own.

It is a short step from here to async tools, but blocking ones need an event loop as well as
threads.
"""

import asyncio
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel


@dataclass
class Tool:
    schema: type[BaseModel]
    fn: Callable[..., Any]


async def settle(call: dict[str, Any], registry: dict[str, Tool]) -> dict[str, str]:
    # `fault` names the step that is under way, so one `except` serves all three.
    fault = f"unknown tool {call.get('name')}; known: {' '.join(registry)}"
    try:
        tool = registry[call.get("name", "")]
        fault = "invalid arguments"
        args = call.get("args")
        model = tool.schema(**(json.loads(args) if isinstance(args, str) else args or {}))
        fault = "the tool failed"
        content = str(await asyncio.to_thread(tool.fn, **vars(model)))
    except Exception as error:
        content = f"Error: {fault}: {error}"[:2000]
    return {"role": "tool", "tool_call_id": call["id"], "content": content}


def execute_tool_calls(
    tool_calls: list[dict[str, Any]], registry: dict[str, Tool]
) -> list[dict[str, str]]:
    async def settle_all() -> list[dict[str, str]]:
        return await asyncio.gather(*(settle(call, registry) for call in deepcopy(tool_calls)))

    if not tool_calls:
        return []
    # asyncio.run refuses a thread whose loop is running, as a notebook's always is.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, settle_all()).result()
