"""Cuts pages into the pieces that are searched and sent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

CHUNK_LENGTH = 300


@dataclass(frozen=True)
class Chunk:
    source: str
    text: str


def chunks_of(name: str, page: str) -> Iterator[Chunk]:
    for start in range(0, len(page), CHUNK_LENGTH):
        headings = re.findall(r"^#+ (.*)", page[: start + CHUNK_LENGTH], re.MULTILINE)
        yield Chunk(f"{name}#{anchor(headings[-1])}", page[start : start + CHUNK_LENGTH])


def anchor(heading: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", heading.lower()).strip("-")
