"""Loads a corpus and its labelled cases."""

import tomllib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Case:
    kind: str
    question: str
    answer: str | None = None
    """Words that a right answer contains. None if the documentation has no answer."""
    source: str | None = None
    """The section that gives the answer."""


def load_pages(folder: Path) -> dict[str, str]:
    """The Markdown of each page, by its file's name."""
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.md"))}


def load_cases(path: Path) -> list[Case]:
    by_kind = tomllib.loads(path.read_text(encoding="utf-8"))
    return [Case(kind, **fields) for kind, cases in by_kind.items() for fields in cases]
