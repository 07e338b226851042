def ranking_recall(ranking: list[str], grades: dict[str, int], k: int) -> float:
    """The share of the relevant ids that are in the first `k` places."""
    raise NotImplementedError


def ranking_reciprocal_rank(
    ranking: list[str],
    grades: dict[str, int],
    k: int,
) -> float:
    """One over the rank of the first relevant id in the first `k` places."""
    raise NotImplementedError


def ranking_ndcg(ranking: list[str], grades: dict[str, int], k: int) -> float:
    """The gain of the first `k` places, as a share of the best possible."""
    raise NotImplementedError


def evaluate_rankings(
    rankings: dict[str, list[str]],
    judgments: dict[str, dict[str, int]],
    k: int,
) -> dict[str, float]:
    """The mean of each metric over the judged queries."""
    raise NotImplementedError
