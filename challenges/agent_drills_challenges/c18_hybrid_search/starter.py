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
    query: list[str],
    documents: list[list[str]],
    k1: float = 1.2,
    b: float = 0.75,
) -> list[float]:
    """Each document's BM25 score for the query."""
    raise NotImplementedError


def fuse_rankings(
    rankings: list[list[str]],
    constant: int = 60,
) -> list[tuple[str, float]]:
    """Reciprocal rank fusion: each id with its score, best first."""
    raise NotImplementedError


class HybridIndex:
    def __init__(
        self,
        records: Sequence[SearchRecord],
        embed: Embedder,
        tokenize: Tokenizer = simple_words,
    ) -> None:
        """Index the records, whose ids all differ."""
        raise NotImplementedError

    def search(
        self,
        query: str,
        k: int = 5,
        where: Mapping[str, object] | None = None,
        depth: int = 50,
    ) -> list[tuple[str, float]]:
        """The ids and fused scores of the best `k` that match `where`."""
        raise NotImplementedError
