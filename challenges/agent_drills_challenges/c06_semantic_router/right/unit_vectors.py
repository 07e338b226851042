"""Model-written answer: unit vectors of sums, cached embeddings and one dimension for all.

A score is a single dot product and no text is embedded twice, but the cache grows with every new
query.
"""

import math
from collections.abc import Callable
from functools import cache


def unit(vector: list[float]) -> list[float]:
    length = math.sqrt(math.fsum(x * x for x in vector))
    return [x / length if length else 0.0 for x in vector]


def clamped_dot(a: list[float], b: list[float]) -> float:
    if len(a) != len(b):
        raise ValueError("the vectors differ in length")
    return max(-1.0, min(1.0, math.fsum(a[i] * b[i] for i in range(len(a)))))


def cosine_similarity(a: list[float], b: list[float]) -> float:
    return clamped_dot(unit(a), unit(b))


class SemanticRouter:
    def __init__(
        self,
        embed_fn: Callable[[str], list[float]],
        threshold: float = 0.5,
        default_handler: Callable[[str], str] | None = None,
    ) -> None:
        self.embed = cache(embed_fn)
        self.threshold = threshold
        self.fallback = default_handler or (lambda _: "I cannot handle that request.")
        self.routes: dict[str, tuple[list[float], Callable[[str], str]]] = {}

    def add_route(self, name: str, examples: list[str], handler: Callable[[str], str]) -> None:
        vectors = list(map(self.embed, examples))
        known = [direction for direction, _ in self.routes.values()]
        if not vectors or len({len(vector) for vector in vectors + known}) != 1:
            raise ValueError("a route needs examples, all of the router's dimension")
        # A sum points the same way as a mean.
        total = [math.fsum(column) for column in zip(*vectors, strict=True)]
        self.routes.pop(name, None)
        self.routes[name] = (unit(total), handler)

    def route(self, query: str) -> tuple[str, str, float]:
        asked = unit(self.embed(query))
        name, score = None, -math.inf
        for candidate, (direction, _) in self.routes.items():
            if (similarity := clamped_dot(asked, direction)) > score:
                name, score = candidate, similarity
        if name is not None and self.threshold - score < 1e-9:
            return name, self.routes[name][1](query), score
        return "default", self.fallback(query), score
