"""Ranks chunks for a question."""

import re
from collections import Counter
from collections.abc import Iterable

from .chunks import Chunk


class Index:
    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self._counts = {chunk: Counter(_words(chunk.text)) for chunk in chunks}

    def search(self, question: str, limit: int) -> list[Chunk]:
        """The chunks in which the question's words occur most often."""
        asked = _words(question)
        scores = {chunk: sum(counts[w] for w in asked) for chunk, counts in self._counts.items()}
        return sorted(scores, key=lambda chunk: -scores[chunk])[:limit]


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]{3,}", text.lower())
