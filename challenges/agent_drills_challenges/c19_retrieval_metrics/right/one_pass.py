"""Model-written answer: one pass works out all three metrics, and each function picks its own.

The three metrics cannot disagree on what a hit is, but asking for one works out all three.
"""

import heapq
import math


def measure(ranking: list[str], grades: dict[str, int], k: int) -> dict[str, float]:
    if k <= 0:
        raise ValueError("k must be at least 1")
    relevant = {name: grade for name, grade in grades.items() if grade > 0}
    best = heapq.nlargest(k, relevant.values())
    # The logarithm's base cancels out when the gain is divided by the ideal.
    ideal = sum(grade / math.log(place + 2) for place, grade in enumerate(best))
    result = dict.fromkeys(("ndcg", "mrr", "recall"), 0.0)
    for place, name in enumerate(ranking[:k]):
        if name in relevant and name not in ranking[:place]:
            result["recall"] += 1 / len(relevant)
            result["mrr"] = max(result["mrr"], 1 / (place + 1))
            result["ndcg"] += relevant[name] / math.log(place + 2) / ideal
    return result


def ranking_recall(ranking: list[str], grades: dict[str, int], k: int) -> float:
    return measure(ranking, grades, k)["recall"]


def ranking_reciprocal_rank(ranking: list[str], grades: dict[str, int], k: int) -> float:
    return measure(ranking, grades, k)["mrr"]


def ranking_ndcg(ranking: list[str], grades: dict[str, int], k: int) -> float:
    return measure(ranking, grades, k)["ndcg"]


def evaluate_rankings(
    rankings: dict[str, list[str]], judgments: dict[str, dict[str, int]], k: int
) -> dict[str, float]:
    rows = [measure(rankings.get(query, []), judgments[query], k) for query in judgments]
    if not rows:
        raise ValueError("no queries")
    return {name: sum(row[name] for row in rows) / len(rows) for name in rows[0]}
