"""Structured output: validate a model's reply, and tell the model what to mend."""

import json
import re
from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel, ValidationError

T = TypeVar("T", bound=BaseModel)
Message = dict[str, str]

MOST_FAULTS = 5


class RepairFailed(ValueError):
    """The model used all its attempts and gave no valid reply."""


def parse_structured(reply: str, schema: type[T]) -> T:
    """The reply's JSON object as a `schema`. A `ValueError` says what is wrong with it."""
    try:
        return schema.model_validate_json(_json_object_in(reply))
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc'])) or 'The object'}: {fault['msg']}"
            for fault in error.errors()
        ]
        raise ValueError("\n".join(faults[:MOST_FAULTS])) from error


def ask_structured(
    llm_fn: Callable[[list[Message]], str],
    messages: list[Message],
    schema: type[T],
    max_attempts: int = 3,
) -> T:
    """Ask for a `schema`, and ask again with the fault while the reply is not one."""
    if max_attempts < 1:
        raise ValueError("max_attempts must be at least 1.")
    request = f"Reply with one JSON object of this schema: {json.dumps(schema.model_json_schema())}"
    conversation = [*messages, {"role": "user", "content": request}]
    for _ in range(max_attempts):
        reply = llm_fn(conversation)
        try:
            return parse_structured(reply, schema)
        except ValueError as error:
            fault = str(error)
        if reply.strip():  # Some model APIs refuse a blank message.
            conversation.append({"role": "assistant", "content": reply})
        conversation.append({"role": "user", "content": f"Mend this and reply again:\n{fault}"})
    raise RepairFailed(f"The model gave no valid reply. {fault}")


def _json_object_in(reply: str) -> str:
    # Only the first start is tried: a later one may be a part of a broken object. So a brace
    # with a colon after it is a start too, or {'filters': {}} would be read as {}.
    start = re.search(r'\{\s*["}]|\{[^{}]*:', reply)
    if start is None:
        raise ValueError("The reply holds no JSON object.")
    text = reply[start.start() :]
    try:
        _, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"The reply is not valid JSON: {error}") from error
    return text[:end]
