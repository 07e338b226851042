"""Model-written answer: the formulas as written, with ties broken by id. Core rules only.

Easy to compare with the statement, but it counts the same statistics again for every document.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class SearchRecord(NamedTuple):
    id: str
    text: str
    metadata: Mapping[str, object] = {}


Embedder = Callable[[list[str]], list[list[float]]]
Tokenizer = Callable[[str], list[str]]


def simple_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def score_bm25(
    query: list[str], documents: list[list[str]], k1: float = 1.2, b: float = 0.75
) -> list[float]:
    scores = []
    for document in documents:
        score = 0.0
        for word in query:
            if tf := document.count(word):
                n = sum(word in other for other in documents)
                idf = math.log(1 + (len(documents) - n + 0.5) / (n + 0.5))
                average = sum(map(len, documents)) / len(documents)
                score += idf * tf * (k1 + 1) / (tf + k1 * (1 - b + b * len(document) / average))
        scores.append(score)
    return scores


def fuse_rankings(rankings: list[list[str]], constant: int = 60) -> list[tuple[str, float]]:
    def score(name: str) -> float:
        return sum(1 / (constant + r.index(name) + 1) for r in rankings if name in r)

    pairs = {(score(name), name) for ranking in rankings for name in ranking}
    return [(name, total) for total, name in sorted(pairs, reverse=True)]


def cosine(a: list[float], b: list[float]) -> float:
    size = math.sqrt(sum(x * x for x in a) * sum(y * y for y in b))
    return sum(x * y for x, y in zip(a, b, strict=False)) / size if size else 0.0


class HybridIndex:
    def __init__(
        self, records: Sequence[SearchRecord], embed: Embedder, tokenize: Tokenizer = simple_words
    ) -> None:
        self.records, self.embed, self.tokenize = records, embed, tokenize
        self.vectors = embed([record.text for record in records])

    def search(
        self, query: str, k: int = 5, where: Mapping[str, object] | None = None, depth: int = 50
    ) -> list[tuple[str, float]]:
        vector = self.embed([query])[0]
        words = [self.tokenize(record.text) for record in self.records]
        rankings = []
        for scores in (
            [cosine(vector, other) for other in self.vectors],
            score_bm25(self.tokenize(query), words),
        ):
            pairs = [
                (scores[i], r.id)
                for i, r in enumerate(self.records)
                if all(
                    key in r.metadata and r.metadata[key] == v for key, v in (where or {}).items()
                )
            ]
            rankings.append([name for s, name in sorted(pairs, reverse=True) if s > 0][:depth])
        return fuse_rankings(rankings)[:k]
