"""Model-written answer: cut between the outer braces and keep pydantic's error. Core rules only.

The least code, but a brace in the prose breaks it, and its faults cost more tokens.
"""

import json
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel


class RepairFailed(ValueError):
    pass


def parse_structured(reply: str, schema: type[BaseModel]) -> BaseModel:
    return schema.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])


def ask_structured(
    llm_fn: Callable[[Any], str], messages: Any, schema: type[BaseModel], max_attempts: int = 3
) -> BaseModel:
    sent = [*messages, {"role": "user", "content": json.dumps(schema.model_json_schema())}]
    while True:
        reply = llm_fn(sent)
        try:
            return parse_structured(reply, schema)
        except ValueError as error:
            max_attempts -= 1
            if max_attempts <= 0:
                raise RepairFailed(str(error)) from error
            sent.append({"role": "assistant", "content": reply})
            sent.append({"role": "user", "content": str(error)})
