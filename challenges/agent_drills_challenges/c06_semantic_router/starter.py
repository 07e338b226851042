from collections.abc import Callable

STOCK_REPLY = "I cannot handle that request."


def cosine_similarity(a: list[float], b: list[float]) -> float:
    """The cosine of the angle between them, or 0.0 if either is all zeros."""
    raise NotImplementedError


class SemanticRouter:
    def __init__(
        self,
        embed_fn: Callable[[str], list[float]],
        threshold: float = 0.5,
        default_handler: Callable[[str], str] = lambda query: STOCK_REPLY,
    ) -> None:
        """Start with no routes."""
        raise NotImplementedError

    def add_route(
        self,
        name: str,
        examples: list[str],
        handler: Callable[[str], str],
    ) -> None:
        """Add a route, described by examples of its queries."""
        raise NotImplementedError

    def route(self, query: str) -> tuple[str, str, float]:
        """The route's name, its handler's result and the best score."""
        raise NotImplementedError
