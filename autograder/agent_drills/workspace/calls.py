"""Tells what a notebook is for from its calls to `drills`. Unlike metadata, code survives every
editor, and it is what a kernel goes by."""

import ast
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic.dataclasses import dataclass

from agent_drills.errors import DrillsError
from agent_drills.grading.submission import Submission, read_submission


@dataclass(frozen=True)
class ChallengeCall:
    """The arguments of `drills.start` and `drills.check`."""

    challenge_id: str
    challenges: str | None = None
    course: bool = False


@dataclass(frozen=True)
class InterviewCall:
    """The arguments of `drills.Interview`."""

    name: str
    ids: tuple[str, ...]
    minutes: int
    challenges: tuple[str, ...] = ()
    bug: str = ""


@dataclass(frozen=True)
class HuntCall:
    """The arguments of `drills.Hunt`."""

    name: str
    bug: str
    challenges: tuple[str, ...] = ()


@dataclass(frozen=True)
class StatusCall:
    """The arguments of `drills.status`."""

    challenges: tuple[str, ...] = ()


Call = ChallengeCall | InterviewCall | HuntCall | StatusCall
_BEGINNINGS: dict[str, type[Call]] = {
    "drills.start(": ChallengeCall,
    "drills.check(": ChallengeCall,
    "drills.status(": StatusCall,
    "interview = drills.Interview(": InterviewCall,
    "hunt = drills.Hunt(": HuntCall,
}


def call_in(notebook: Submission) -> Call | None:
    """The first call, of those that are written as we write them."""
    for line in (line for cell in notebook.cells if cell.is_code for line in cell.lines):
        for beginning, kind in _BEGINNINGS.items():
            if line.startswith(beginning):
                with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
                    arguments, keywords = _arguments(line)
                    return kind(*arguments, **keywords)
    return None


def challenge_call_in(path: Path) -> ChallengeCall | None:
    with suppress(DrillsError):
        if isinstance(call := call_in(read_submission(path)), ChallengeCall):
            return call
    return None


def _arguments(line: str) -> tuple[list[Any], dict[str, Any]]:
    call = next(node for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Call))
    keywords = {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
    return [ast.literal_eval(argument) for argument in call.args], keywords
