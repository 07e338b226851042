"""Model-written answer: route objects with a running mean, ranked by a stable sort.

The runners-up are at hand, should you want them, but it sorts every route to use only one.
"""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple


class Decision(NamedTuple):
    name: str
    result: str
    score: float


@dataclass(frozen=True)
class Route:
    name: str
    mean: list[float]
    handler: Callable[[str], str]


def dot(a: list[float], b: list[float]) -> float:
    return math.fsum(map(operator.mul, a, b))


def cosine_similarity(a: list[float], b: list[float]) -> float:
    if len(a) != len(b):
        raise ValueError(f"{len(a)} dimensions against {len(b)}")
    if not any(a) or not any(b):
        return 0.0
    return max(-1.0, min(1.0, dot(a, b) / math.sqrt(dot(a, a) * dot(b, b))))


class SemanticRouter:
    def __init__(
        self,
        embed_fn: Callable[[str], list[float]],
        threshold: float = 0.5,
        default_handler: Callable[[str], str] = lambda query: "I cannot handle that request.",
    ) -> None:
        self._embed_fn = embed_fn
        self._threshold = threshold
        self._default_handler = default_handler
        self._routes: tuple[Route, ...] = ()

    def add_route(self, name: str, examples: list[str], handler: Callable[[str], str]) -> None:
        if len(examples) == 0:
            raise ValueError("no examples")
        mean = list(self._embed_fn(examples[0]))
        for count, example in enumerate(examples[1:], 2):
            vector = self._embed_fn(example)
            mean = [m + (x - m) / count for m, x in zip(mean, vector, strict=True)]
        others = (route for route in self._routes if route.name != name)
        self._routes = (*others, Route(name, mean, handler))

    def route(self, query: str) -> Decision:
        vector = self._embed_fn(query)
        scored = [(cosine_similarity(route.mean, vector), route) for route in self._routes]
        ranking = sorted(scored, key=lambda pair: -pair[0])  # Equal scores keep their order.
        if not ranking:
            return Decision("default", self._default_handler(query), -1.0)
        score, best = ranking[0]
        if score > self._threshold or math.isclose(score, self._threshold, abs_tol=1e-9):
            return Decision(best.name, best.handler(query), score)
        return Decision("default", self._default_handler(query), score)
