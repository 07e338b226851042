"""Model-written answer: each formula on its own, for the core rules only.

Each function can be read alone, but a repeated id or a negative grade gives a wrong score.
"""

import math


def ranking_recall(ranking: list[str], grades: dict[str, int], k: int) -> float:
    relevant = {name for name, grade in grades.items() if grade}
    return len(relevant & set(ranking[:k])) / len(relevant) if relevant else 0


def ranking_reciprocal_rank(ranking: list[str], grades: dict[str, int], k: int) -> float:
    for index, name in enumerate(ranking[:k]):
        if grades.get(name):
            return 1 / (index + 1)
    return 0


def ranking_ndcg(ranking: list[str], grades: dict[str, int], k: int) -> float:
    def dcg(gains: list[int]) -> float:
        return sum(gain / math.log2(index + 2) for index, gain in enumerate(gains[:k]))

    ideal = dcg(sorted(grades.values(), reverse=True))
    return dcg([grades.get(name, 0) for name in ranking]) / ideal if ideal else 0


def evaluate_rankings(
    rankings: dict[str, list[str]], judgments: dict[str, dict[str, int]], k: int
) -> dict[str, float]:
    totals = {"recall": 0.0, "mrr": 0.0, "ndcg": 0.0}
    for query in judgments.keys() & rankings.keys():
        totals["recall"] += ranking_recall(rankings[query], judgments[query], k)
        totals["mrr"] += ranking_reciprocal_rank(rankings[query], judgments[query], k)
        totals["ndcg"] += ranking_ndcg(rankings[query], judgments[query], k)
    return {name: total / len(judgments) for name, total in totals.items()}
