"""Model-written answer: the json module parses, and each repair is a recursive call.

No list is ever changed, but it validates Python values, so a strict schema refuses a date.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ValidationError


class RepairFailed(ValueError):
    pass


def parse_structured(reply: str, schema: type[BaseModel]) -> BaseModel:
    found = re.search(r"\{.*\}", reply, re.DOTALL)
    try:
        return schema.model_validate(json.loads(found[0] if found else ""))
    except json.JSONDecodeError as error:
        raise ValueError(f"Bad JSON: {error.msg}") from None
    except ValidationError as error:
        faults = [(".".join(str(part) for part in e["loc"]), e["msg"]) for e in error.errors()]
        raise ValueError("; ".join(f"{words} (at {path})" for path, words in faults)) from None


def ask_structured(
    llm_fn: Callable[[Any], str], messages: Any, schema: type[BaseModel], max_attempts: int = 3
) -> BaseModel:
    def attempt(history: Any, text: str, left: int) -> BaseModel:
        history = [*history, {"role": "user", "content": text}]
        reply = llm_fn(history)
        try:
            return parse_structured(reply, schema)
        except ValueError as error:
            fault = f"That was refused: {error}"
        if left == 1:
            raise RepairFailed(fault)
        return attempt([*history, {"role": "assistant", "content": reply}], fault, left - 1)

    described = json.dumps(schema.model_json_schema(), indent=2, sort_keys=True)
    return attempt(messages, f"Answer in JSON:\n```json\n{described}\n```", max_attempts)
