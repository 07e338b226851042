"""Model-written answer: count braces, and build each request from a log of the failures.

The final error names every failure, but it scans JSON by hand and repeats the schema each time.
"""

import json
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel


class RepairFailed(ValueError):
    pass


def parse_structured(reply: str, schema: type[BaseModel]) -> BaseModel:
    text = reply[max(reply.find("{"), 0) :]
    depth, quoted, escaped = 0, False, False
    for position, character in enumerate(text):
        if escaped:
            escaped = False
        elif quoted:
            escaped, quoted = character == "\\", character != '"'
        elif character == '"':
            quoted = True
        elif character in "{}":
            depth += 1 if character == "{" else -1
            if depth == 0:
                return schema.model_validate_json(text[: position + 1])
    raise ValueError("No whole JSON object was found.")


def ask_structured(
    llm_fn: Callable[[Any], str], messages: Any, schema: type[BaseModel], max_attempts: int = 3
) -> BaseModel:
    described = json.dumps(schema.model_json_schema(), separators=(",", ":"))
    failures: list[tuple[str, str]] = []
    while len(failures) < max_attempts:
        turns = [("user", f"Schema: {described}")]
        for reply, fault in failures:
            turns += [("assistant", reply), ("user", f"{fault}\nSchema: {described}")]
        reply = llm_fn(messages + [{"role": role, "content": text} for role, text in turns])
        try:
            return parse_structured(reply, schema)
        except ValueError as error:
            failures.append((reply, str(error)))
    raise RepairFailed("\n".join(fault for _, fault in failures))
