"""Tells what a notebook is for from its calls to `drills`. Unlike metadata, code survives every
editor, and it is what a kernel goes by."""

import ast
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar, Literal, Self, TypeVar

from agent_drills.basics.tables import Table
from agent_drills.errors import DrillsError
from agent_drills.exercises import kind_folders
from agent_drills.grading.submission import Submission, read_submission

_CALL = re.compile(r"(?:\w+ = )?drills\.(\w+)\(")
_ONE_OFF_CALL = re.compile(r"^\w+ = drills\.[A-Z]\w*\(", re.MULTILINE)


class Call(Table):
    """The arguments of a notebook's call."""

    functions: ClassVar[tuple[str, ...]]
    """What follows `drills.`."""
    positions: ClassVar[tuple[str, ...]]
    """The fields that may be given without their names."""

    @classmethod
    def of(cls, *arguments: object, **keywords: object) -> Self:
        named = zip(cls.positions[: len(arguments)], arguments, strict=True)
        return cls.model_validate(dict(named) | keywords)

    @property
    def own_folders(self) -> tuple[str, ...]:
        """Of the learner's own challenges, relative to the notebook."""
        raise NotImplementedError


class ChallengeCall(Call):
    functions = ("start", "check")
    positions = ("challenge_id", "challenges", "course")

    challenge_id: str
    challenges: str | None = None
    course: bool = False

    @property
    def own_folders(self) -> tuple[str, ...]:
        return (self.challenges,) if self.challenges else ()


class StatusCall(Call):
    functions = ("status",)
    positions: ClassVar[tuple[str, ...]] = ("challenges",)

    challenges: tuple[str, ...] = ()

    @property
    def own_folders(self) -> tuple[str, ...]:
        return self.challenges


class Setting(Call):
    """How a one-off exercise was set: its notebook's call, or the TOML file in its folder."""

    positions: ClassVar[tuple[str, ...]] = ("name",)

    format: Literal[1] = 1
    name: str
    challenges: tuple[str, ...] = ()

    @property
    def own_folders(self) -> tuple[str, ...]:
        return self.challenges

    def as_table(self) -> dict[str, Any]:
        """For the TOML file. Its folder gives the name, and its workspace the own challenges."""
        fields = self.model_dump(exclude={"name", "challenges"}, exclude_defaults=True)
        return {"format": self.format} | fields


CallT = TypeVar("CallT", bound=Call)


def call_in(notebook: Submission, known: Iterable[type[CallT]]) -> CallT | None:
    """The first call, of those that are written as we write them."""
    by_function = {function: call for call in known for function in call.functions}
    for line in (line for cell in notebook.cells if cell.is_code for line in cell.lines):
        if (found := _CALL.match(line)) and found[1] in by_function:
            with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
                arguments, keywords = _arguments(line)
                return by_function[found[1]].of(*arguments, **keywords)
    return None


def challenge_call_in(path: Path) -> ChallengeCall | None:
    with suppress(DrillsError):
        return call_in(read_submission(path), [ChallengeCall])
    return None


def is_one_off(submission: Submission) -> bool:
    """Whether the file has a `Setting`. It imports no kind, which `drills grade` would wait for."""
    # A challenge.toml is an author's file, and sets nothing.
    names = (f"{kind.name}.toml" for kind in kind_folders() if kind.name != "challenge")
    if any((Path(submission.source).parent / name).exists() for name in names):
        return True
    return any(_ONE_OFF_CALL.search(cell.source) for cell in submission.cells if cell.is_code)


def _arguments(line: str) -> tuple[list[Any], dict[str, Any]]:
    call = next(node for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Call))
    keywords = {str(word.arg): ast.literal_eval(word.value) for word in call.keywords}
    return [ast.literal_eval(argument) for argument in call.args], keywords
