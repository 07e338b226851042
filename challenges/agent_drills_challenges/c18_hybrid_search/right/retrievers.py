"""Model-written answer: each side is a function of the query, and fusion is in exact fractions.

A third retriever is easy to add, but every search tokenizes all the records again.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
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
    sets = [set(document) for document in documents]
    idf = {w: math.log((len(sets) + 1) / (sum(w in s for s in sets) + 0.5)) for w in query}
    average = sum(map(len, documents)) / max(len(documents), 1)

    def score(document: list[str]) -> float:
        uses = [(word, document.count(word)) for word in query if word in document]
        scale = k1 * (1 - b + b * len(document) / (average or 1))
        return math.fsum(idf[word] * (k1 + 1) / (1 + scale / tf) for word, tf in uses)

    return list(map(score, documents))


def fuse_rankings(rankings: list[list[str]], constant: int = 60) -> list[tuple[str, float]]:
    totals = {name: Fraction() for ranking in rankings for name in ranking}
    for ranking in rankings:
        for rank, name in enumerate(dict.fromkeys(ranking), start=1):
            totals[name] += Fraction(1, constant + rank)
    return [(name, float(totals[name])) for name in sorted(totals, key=lambda n: -totals[n])]


class HybridIndex:
    def __init__(
        self, records: Sequence[SearchRecord], embed: Embedder, tokenize: Tokenizer = simple_words
    ) -> None:
        texts = [record.text for record in records]
        vectors = embed(texts)

        def sparse(query: str) -> list[float]:
            return score_bm25(tokenize(query), list(map(tokenize, texts)))

        def dense(query: str) -> list[float]:
            (q,) = embed([query])
            dots = [sum(x * y for x, y in zip(q, v, strict=True)) for v in vectors]
            # The query's own length would scale every cosine alike, so it is left out.
            return [
                dot / math.hypot(*v) if dot else 0.0 for dot, v in zip(dots, vectors, strict=True)
            ]

        self.records = records
        self.retrievers = (sparse, dense)

    def search(
        self, query: str, k: int = 5, where: Mapping[str, object] | None = None, depth: int = 50
    ) -> list[tuple[str, float]]:
        rankings = []
        for retrieve in self.retrievers:
            hits = sorted(zip(retrieve(query), self.records, strict=True), key=lambda hit: -hit[0])
            kept = [r.id for s, r in hits if s > 0 and (where or {}).items() <= r.metadata.items()]
            rankings.append(kept[:depth])
        return fuse_rankings(rankings)[:k]
