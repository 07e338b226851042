"""Decides which chunks may answer a question, however well their words match it.

The wrong version, plan or error code differs from the right one by a single word. That barely
moves a score, so these are filters.
"""

import re
from dataclasses import dataclass
from typing import Self

from .chunks import Chunk
from .model import keywords

_VERSION = re.compile(r"\bv\d+\b")
_CODE = re.compile(r"\b[a-z]{1,2}-?\d{3,}\b")
_PLAN_PAGE = re.compile(r"plan-(.+)\.md")


@dataclass(frozen=True)
class Scope:
    """The versions, plans and error codes that a question names, or that a chunk is about."""

    versions: set[str]
    plans: set[str]
    codes: set[str]
    is_superseded: bool = False

    @classmethod
    def of_question(cls, question: str, known_plans: set[str]) -> Self:
        return cls(
            versions=_found(_VERSION, question),
            plans=known_plans.intersection(keywords(question)),
            codes=_found(_CODE, question),
        )

    @classmethod
    def of_chunk(cls, chunk: Chunk) -> Self:
        plan = _PLAN_PAGE.fullmatch(chunk.page)
        return cls(
            versions=_found(_VERSION, " ".join(chunk.headings)),
            plans=set(keywords(plan[1])) if plan else set(),
            codes=_found(_CODE, chunk.text),
            is_superseded=chunk.is_superseded,
        )

    def may_answer(self, asked: "Scope") -> bool:
        if self.is_superseded and not asked.versions:
            return False
        return (
            _agree(self.versions, asked.versions)
            and _agree(self.plans, asked.plans)
            and asked.codes <= self.codes
        )


def _agree(ours: set[str], asked: set[str]) -> bool:
    """A chunk that names no version or plan holds for all of them."""
    return not ours or not asked or not ours.isdisjoint(asked)


def _found(pattern: re.Pattern[str], text: str) -> set[str]:
    return set(pattern.findall(text.lower()))
