"""Model-written answer: look each relevant id up in the ranking, with infinity for a miss.

Repeats and misses need no case of their own, but the ranking is searched once for each relevant id.
"""

from math import inf, log2
from statistics import mean


def ranks(ranking: list[str], grades: dict[str, int], k: int) -> dict[str, float]:
    if k < 1:
        raise ValueError("k < 1")
    top = ranking[:k]
    return {
        name: top.index(name) + 1 if name in top else inf for name in grades if grades[name] > 0
    }


def ranking_recall(ranking: list[str], grades: dict[str, int], k: int) -> float:
    return mean([float(rank < inf) for rank in ranks(ranking, grades, k).values()] or [0.0])


def ranking_reciprocal_rank(ranking: list[str], grades: dict[str, int], k: int) -> float:
    return 1 / min(ranks(ranking, grades, k).values(), default=inf)


def ranking_ndcg(ranking: list[str], grades: dict[str, int], k: int) -> float:
    actual, ideal = (
        sum(grades[name] / log2(1 + rank) for name, rank in ranks(order, grades, k).items())
        for order in (ranking, sorted(grades, key=lambda name: -grades[name]))
    )
    return actual / ideal if ideal else 0.0


def evaluate_rankings(
    rankings: dict[str, list[str]], judgments: dict[str, dict[str, int]], k: int
) -> dict[str, float]:
    pairs = [(rankings.get(query) or [], grades) for query, grades in judgments.items()]
    return {
        "recall": mean(ranking_recall(*pair, k) for pair in pairs),
        "mrr": mean(ranking_reciprocal_rank(*pair, k) for pair in pairs),
        "ndcg": mean(ranking_ndcg(*pair, k) for pair in pairs),
    }
