"""Model-written answer: term weights worked out in advance, unit vectors and a heap.

A search only looks weights up, but one more record would mean working them all out again.
"""

import heapq
import math
import re
from collections import Counter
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


Postings = dict[str, dict[int, float]]  # word -> document's number -> weight


def invert(documents: list[list[str]], k1: float = 1.2, b: float = 0.75) -> Postings:
    postings: Postings = {}
    total = sum(map(len, documents))
    for number, document in enumerate(documents):
        for word, tf in Counter(document).items():
            damping = k1 * (1 - b + b * len(document) * len(documents) / total)
            postings.setdefault(word, {})[number] = tf * (k1 + 1) / (tf + damping)
    for weights in postings.values():
        for number in weights:
            weights[number] *= math.log1p(
                (len(documents) - len(weights) + 0.5) / (len(weights) + 0.5)
            )
    return postings


def look_up(postings: Postings, query: list[str], count: int) -> list[float]:
    return [sum(postings.get(word, {}).get(n, 0) for word in query) for n in range(count)]


def score_bm25(
    query: list[str], documents: list[list[str]], k1: float = 1.2, b: float = 0.75
) -> list[float]:
    return look_up(invert(documents, k1, b), query, len(documents))


def fuse_rankings(rankings: list[list[str]], constant: int = 60) -> list[tuple[str, float]]:
    totals: dict[str, float] = {}
    for ranking in rankings:
        seen = set()
        for name in ranking:
            if name not in seen:
                seen.add(name)
                totals[name] = totals.get(name, 0) + 1 / (constant + len(seen))
    return heapq.nlargest(len(totals), totals.items(), key=lambda item: item[1])


def unit(vector: list[float]) -> list[float]:
    length = math.hypot(*vector) or 1
    return [x / length for x in vector]


class HybridIndex:
    def __init__(
        self, records: Sequence[SearchRecord], embed: Embedder, tokenize: Tokenizer = simple_words
    ) -> None:
        self.records, self.embed, self.tokenize = tuple(records), embed, tokenize
        self.postings = invert([tokenize(record.text) for record in records])
        self.units = list(map(unit, embed([r.text for r in records]))) if records else []
        if len(self.units) != len(records):
            raise ValueError("embed must give one vector for each text")

    def search(
        self, query: str, k: int = 5, where: Mapping[str, object] | None = None, depth: int = 50
    ) -> list[tuple[str, float]]:
        allowed = list(range(len(self.records)))
        for key, value in (where or {}).items():
            allowed = [n for n in allowed if self.records[n].metadata.get(key, object()) == value]
        if not allowed:
            return []

        def top(scores: list[float]) -> list[str]:
            best = heapq.nlargest(depth, allowed, key=scores.__getitem__)
            return [self.records[n].id for n in best if scores[n] > 0]

        target = unit(self.embed([query])[0])
        dense = [sum(x * y for x, y in zip(target, u, strict=True)) for u in self.units]
        sparse = look_up(self.postings, self.tokenize(query), len(self.records))
        return fuse_rankings([top(sparse), top(dense)])[:k]
