"""A challenge's known wrong answers, as its `wrong.toml` lists them."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Literal

from pydantic import ConfigDict, Field

from agent_drills.basics.tables import Slug, Table, Text, read_table
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge


class Edit(Table):
    model_config = ConfigDict(str_strip_whitespace=False)

    old: Text
    new: str
    file: str = ""
    """In a project."""


class Mistake(Table):
    """A known wrong answer, as edits of the reference."""

    name: Text
    rule: Slug
    edits: tuple[Edit, ...] = Field(min_length=1)
    symptom: str = ""
    """The fault as a user would report it. With one, the mistake can be set as a bug hunt."""


class _WrongFile(Table):
    format: Literal[1]
    wrong: tuple[Mistake, ...] = ()


def read_mistakes(challenge: Challenge) -> tuple[Mistake, ...]:
    return read_table(challenge.folder / "wrong.toml", _WrongFile).wrong


def wrong_code(challenge: Challenge, mistake: Mistake) -> str:
    """Raises `DrillsError` if an edit does not point at one place of its own."""
    return edited(challenge.reference, mistake.edits)


def edited(code: str, edits: Iterable[Edit]) -> str:
    spans = []
    for edit in edits:
        if (count := code.count(edit.old)) != 1:
            raise DrillsError(f"{edit.old!r} occurs {count} times in the reference.")
        start = code.index(edit.old)
        spans.append((start, start + len(edit.old), edit.new))
    spans.sort()
    if any(first[1] > second[0] for first, second in pairwise(spans)):
        raise DrillsError("Two of its edits overlap.")
    for start, end, new in reversed(spans):
        code = code[:start] + new + code[end:]
    return code
