from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel

T = TypeVar("T", bound=BaseModel)
Message = dict[str, str]


class RepairFailed(ValueError):
    """The model used all its attempts and gave no valid reply."""


def parse_structured(reply: str, schema: type[T]) -> T:
    """The reply's JSON object as a `schema`. A `ValueError` says why not."""
    raise NotImplementedError


def ask_structured(
    llm_fn: Callable[[list[Message]], str],
    messages: list[Message],
    schema: type[T],
    max_attempts: int = 3,
) -> T:
    """Ask for a `schema`. After a bad reply, ask again with its fault."""
    raise NotImplementedError
