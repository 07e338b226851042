"""Does once, in the parent, what would be slow the first time in every worker."""

import asyncio
import contextlib
import importlib
import inspect
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from agent_drills.grading.program import new_module, run_step
from agent_drills.grading.running.worker.suite import Suite

_OFTEN_IMPORTED = (
    *("copy", "decimal", "fractions", "heapq", "logging", "queue", "secrets", "statistics"),
    *("string", "textwrap", "uuid"),
)
_SOME_TESTS = """
import pydantic, pytest
class Reply(pydantic.BaseModel):  # The first model of a process is slow to make.
    text: str
@pytest.mark.parametrize("value", [0, "text", None])
def test_values(value): pass
"""
_ROUNDS = 10  # Python specialises a function's bytecode after a few calls.


def warm_standard_library() -> None:
    for name in _OFTEN_IMPORTED:
        importlib.import_module(name)
    for _ in range(_ROUNDS):
        asyncio.run(asyncio.to_thread(inspect.signature, abs))  # Its thread has ended by now.


def warm_libraries(names: Iterable[str]) -> None:
    for name in names:
        with contextlib.suppress(BaseException):  # Whatever needs it will say so.
            importlib.import_module(name)


def warm_collection(suite: Suite) -> None:
    """For a learner's tests, which each worker has to collect anew."""
    module = ModuleType("warm_up")
    exec(_SOME_TESTS, vars(module))
    for _ in range(_ROUNDS):
        suite.tests_in(module)


def warm_starter(path: Path) -> None:
    """The starter is no secret, and has the imports and dataclasses that most answers keep."""
    with contextlib.suppress(BaseException):  # The audit reports a starter that does not run.
        code = compile(path.read_bytes(), path.name, "exec", dont_inherit=True)
        for _ in range(_ROUNDS):
            run_step(code, new_module())
    sys.modules.pop("answer", None)
