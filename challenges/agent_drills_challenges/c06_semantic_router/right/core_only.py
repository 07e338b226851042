"""Model-written answer: a list of routes and a running best, for the core rules only.

Plain loops and arithmetic, but vectors of different lengths are cut to fit, and get a score.
"""

from collections.abc import Callable


def cosine_similarity(a: list[float], b: list[float]) -> float:
    dot = sum(x * y for x, y in zip(a, b, strict=False))
    length_a: float = sum(x * x for x in a) ** 0.5
    length_b: float = sum(y * y for y in b) ** 0.5
    if length_a == 0 or length_b == 0:
        return 0.0
    return dot / (length_a * length_b)


class SemanticRouter:
    def __init__(
        self,
        embed_fn: Callable[[str], list[float]],
        threshold: float = 0.5,
        default_handler: Callable[[str], str] = lambda query: "I cannot handle that request.",
    ) -> None:
        self.embed_fn = embed_fn
        self.threshold = threshold
        self.default_handler = default_handler
        self.routes: list[tuple[str, list[float], Callable[[str], str]]] = []

    def add_route(self, name: str, examples: list[str], handler: Callable[[str], str]) -> None:
        vectors = [self.embed_fn(example) for example in examples]
        mean = [sum(v[i] for v in vectors) / len(vectors) for i in range(len(vectors[0]))]
        self.routes.append((name, mean, handler))

    def route(self, query: str) -> tuple[str, str, float]:
        vector = self.embed_fn(query)
        best_name, best_handler, best_score = "default", self.default_handler, -1.0
        for name, mean, handler in self.routes:
            score = cosine_similarity(vector, mean)
            if score > best_score:
                best_name, best_handler, best_score = name, handler, score
        if best_score >= self.threshold:
            return best_name, best_handler(query), best_score
        return "default", self.default_handler(query), best_score
