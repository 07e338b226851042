"""Keeps settings that the user made for other programs from changing what a run does."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from langsmith import tracing_context


@contextmanager
def without_variables(*names: str) -> Iterator[None]:
    """For a library that reads these environment variables, and has no argument against them."""
    hidden = {name: value for name in names if (value := os.environ.pop(name, None)) is not None}
    try:
        yield
    finally:
        os.environ.update(hidden)


@contextmanager
def without_langsmith() -> Iterator[None]:
    """With LANGSMITH_TRACING set, LangGraph would post its state, which quotes the documents."""
    # With tracing off, LangChain raises an error if it finds one of these two older variables.
    with (
        tracing_context(enabled=False),
        without_variables("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"),
    ):
        yield
