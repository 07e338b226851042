"""Cuts pages into paragraphs and table rows, each of which can be understood alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

SUPERSEDED = "> Superseded"


@dataclass(frozen=True)
class Chunk:
    page: str
    headings: tuple[str, ...]
    """From the page's title down to the chunk's own section."""
    body: str
    is_superseded: bool

    @property
    def source(self) -> str:
        return f"{self.page}#{anchor(self.headings[-1])}"

    @property
    def text(self) -> str:
        """What is searched and sent. Often only a heading says what the body is about."""
        return f"# {' > '.join(self.headings)}\n{self.body}"


@dataclass
class _Section:
    level: int
    heading: str
    is_superseded: bool = False


def chunks_of(name: str, page: str) -> Iterator[Chunk]:
    trail: list[_Section] = []
    for block in page.strip().split("\n\n"):
        if heading := re.fullmatch(r"(#+) (.*)", block):
            level = len(heading[1])
            trail = [section for section in trail if section.level < level]
            trail.append(_Section(level, heading[2]))
        elif block.startswith(SUPERSEDED):
            trail[-1].is_superseded = True
        else:
            headings = tuple(section.heading for section in trail)
            is_superseded = any(section.is_superseded for section in trail)
            yield from (Chunk(name, headings, body, is_superseded) for body in _bodies(block))


def anchor(heading: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", heading.lower()).strip("-")


def _bodies(block: str) -> list[str]:
    """A paragraph, each item of a list, or each row of a table under a copy of its header."""
    lines = block.splitlines()
    if block.startswith("|"):
        header, rows = lines[:2], lines[2:]
        return ["\n".join([*header, row]) for row in rows]
    return lines
