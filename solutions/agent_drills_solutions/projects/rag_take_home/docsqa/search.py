"""Ranks chunks by how much of a question they cover."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from .chunks import Chunk
from .model import keywords
from .scope import Scope


@dataclass(frozen=True)
class Hit:
    chunk: Chunk
    coverage: float
    """From 0 to 1. Unlike a BM25 score, it means the same for any question and any corpus."""


class Index:
    def __init__(self, chunks: Iterable[Chunk]) -> None:
        self._words = {chunk: set(keywords(chunk.text)) for chunk in chunks}
        self._scopes = {chunk: Scope.of_chunk(chunk) for chunk in self._words}
        self._plans = {plan for scope in self._scopes.values() for plan in scope.plans}
        self._chunks_with = Counter(word for words in self._words.values() for word in words)

    def search(self, question: str, limit: int) -> list[Hit]:
        asked = Scope.of_question(question, self._plans)
        weights = {word: self._weight(word) for word in keywords(question)}
        total = sum(weights.values())
        hits = [
            Hit(chunk, sum(weight for word, weight in weights.items() if word in words) / total)
            for chunk, words in self._words.items()
            if not words.isdisjoint(weights) and self._scopes[chunk].may_answer(asked)
        ]
        # A long chunk may have the words by chance, so of two that tie, the shorter goes first.
        return sorted(hits, key=lambda hit: (-hit.coverage, len(hit.chunk.body)))[:limit]

    def _weight(self, word: str) -> float:
        """A rare word weighs more. One that no page has counts as rare, and nothing covers it."""
        return math.log(1 + len(self._words) / max(self._chunks_with[word], 1))
