"""Model-written answer: validate all, then a thread fills each message; the caller runs one.

Every call is validated before any runs, but nothing limits the number of threads.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from pydantic import BaseModel


@dataclass
class Tool:
    schema: type[BaseModel]
    fn: Callable[..., Any]


def shorten(text: str) -> str:
    return text if len(text) <= 2000 else text[:1900] + " [cut]"


def fill(message: dict[str, str], tool: Tool, model: BaseModel) -> None:
    try:
        values = {name: getattr(model, name) for name in tool.schema.model_fields}
        message["content"] = str(tool.fn(**values))
    except Exception as error:
        message["content"] = shorten(f"Error in tool: {error}")


def execute_tool_calls(
    tool_calls: list[dict[str, Any]], registry: dict[str, Tool]
) -> list[dict[str, str]]:
    messages = [{"tool_call_id": call["id"], "role": "tool"} for call in tool_calls]
    jobs = []
    for call, message in zip(tool_calls, messages, strict=True):
        name, args = call.get("name", ""), call.get("args")
        if name not in registry:
            message["content"] = shorten(f"Error: unknown tool, not in {sorted(registry)}: {name}")
            continue
        schema = registry[name].schema
        try:
            if isinstance(args, str):
                model = schema.model_validate_json(args)
            else:
                model = schema.model_validate({} if args is None else args)
        except Exception as error:
            message["content"] = shorten(f"Error: invalid arguments\n{error}")
        else:
            jobs.append(partial(fill, message, registry[name], model))

    threads = [threading.Thread(target=job) for job in jobs[1:]]
    for thread in threads:
        thread.start()
    if jobs:
        jobs[0]()  # So a turn of one call starts no thread.
    for thread in threads:
        thread.join()
    return messages
