"""Checks for the retrieval metrics. Core checks have no repeated ids and no negative grades."""

from copy import deepcopy
from math import log2

from agent_drills.checking import call, expect, expect_raises, forget_calls, rule

GRADES = {"refunds": 3, "returns": 1, "hours": 0}
RANKING = ["hours", "returns", "jobs", "refunds"]
LONG_RANKING = [f"p{rank}" for rank in range(1, 1002)]


def metrics_of(answer):
    return answer.ranking_recall, answer.ranking_reciprocal_rank, answer.ranking_ndcg


def expect_score(metric, ranking, grades, k, wanted, hint="", when=None):
    """`hint` is shown only if the score is `when`."""
    forget_calls()
    got = call(metric, list(ranking), dict(grades), k)
    mistaken = when is not None and isinstance(got, int | float) and abs(got - when) < 1e-9
    expect(got).close_to(float(wanted), hint if mistaken else "")


@rule("recall")
def test_recall_share(answer):
    """Recall divides by the number of relevant ids, whether that is more or less than k."""
    grades = {"a": 1, "b": 1, "c": 1}
    hint = "Divide by the number of all relevant ids, not by k."
    expect_score(answer.ranking_recall, "ab", grades, 2, 2 / 3, hint, when=1)
    expect_score(answer.ranking_recall, "xb", grades, 10, 1 / 3, hint, when=1 / 10)


@rule("recall")
def test_recall_cut(answer):
    """Recall reads exactly the first k places."""
    for k, wanted in [(1, 0), (2, 0.5), (3, 1)]:
        expect_score(answer.ranking_recall, "xab", {"a": 1, "b": 1}, k, wanted)
    expect_score(answer.ranking_recall, LONG_RANKING, {"p1001": 1}, 1001, 1)


@rule("recall")
def test_recall_grades(answer):
    """Each id graded above 0 counts once, and an id graded 0 does not count."""
    hint = "An id graded 0 is not relevant."
    expect_score(answer.ranking_recall, RANKING, GRADES, 3, 0.5, hint, when=1 / 3)
    expect_score(answer.ranking_recall, ["refunds"], GRADES, 3, 0.5)


@rule("recall")
def test_exact_ids(answer):
    """An id that only looks like a graded one has no grade."""
    expect_score(answer.ranking_recall, ["A", "a#2", "b"], {"a": 1, "b": 1}, 3, 0.5)


@rule("reciprocal-rank")
def test_first_relevant(answer):
    """Only the first relevant id counts, whatever its grade."""
    for ranking, wanted in [("ab", 1), ("ba", 1), ("xab", 1 / 2), ("xAba", 1 / 3)]:
        expect_score(answer.ranking_reciprocal_rank, ranking, {"a": 1, "b": 3}, 5, wanted)


@rule("reciprocal-rank")
def test_rank_of_grade_zero(answer):
    """An id graded 0 takes a place, but is no hit."""
    hint = "An id graded 0 is not relevant."
    expect_score(answer.ranking_reciprocal_rank, RANKING, GRADES, 3, 0.5, hint, when=1)


@rule("reciprocal-rank")
def test_rank_cut(answer):
    """A hit in place k counts, and one after it does not."""
    expect_score(answer.ranking_reciprocal_rank, "xya", {"a": 1}, 3, 1 / 3)
    expect_score(answer.ranking_reciprocal_rank, "xya", {"a": 1}, 2, 0)
    expect_score(answer.ranking_reciprocal_rank, LONG_RANKING, {"p1001": 1}, 1001, 1 / 1001)


@rule("ndcg")
def test_discount(answer):
    """A hit is worth less the later it comes, and nothing after place k."""
    for ranking, wanted in [("a", 1), ("xa", 1 / log2(3)), ("xAa", 0.5), ("xyza", 0)]:
        expect_score(answer.ranking_ndcg, ranking, {"a": 1}, 3, wanted)


@rule("ndcg")
def test_gain(answer):
    """The gain is the grade, and the ideal ranking has the highest grade first."""
    grades = {"a": 1, "b": 3}
    expect_score(answer.ranking_ndcg, "ba", grades, 2, 1)
    wanted = (1 + 3 / log2(3)) / (3 + 1 / log2(3))
    exponential = (1 + 7 / log2(3)) / (7 + 1 / log2(3))
    hint = "The gain here is the grade itself, not 2 ** grade - 1."
    expect_score(answer.ranking_ndcg, "ab", grades, 2, wanted, hint, when=exponential)
    expect_score(answer.ranking_ndcg, "a", {"a": 1, "b": 200}, 1, 0.005)


@rule("ndcg")
def test_ideal_has_what_was_missed(answer):
    """The ideal ranking holds the relevant ids that the search missed."""
    hint = "Make the ideal ranking from all the grades, and cut it at k alone."
    wanted = 1 / (1 + 1 / log2(3))
    expect_score(answer.ranking_ndcg, "a", {"a": 1, "b": 1}, 5, wanted, hint, when=1)
    expect_score(answer.ranking_ndcg, RANKING, GRADES, 3, 1 / log2(3) / (3 + 1 / log2(3)))


@rule("ndcg")
def test_ideal_is_cut(answer):
    """The best k ids score 1, though there are more relevant ones."""
    expect_score(answer.ranking_ndcg, "cb", {"a": 1, "b": 2, "c": 2}, 2, 1)
    expect_score(answer.ranking_ndcg, LONG_RANKING, dict.fromkeys(LONG_RANKING, 1), 101, 1)


@rule("nothing")
def test_empty_ranking(answer):
    """An empty ranking scores 0."""
    for metric in metrics_of(answer):
        expect_score(metric, [], {"a": 1}, 3, 0)


@rule("nothing")
def test_nothing_relevant(answer):
    """With no relevant id, the score is 0."""
    for metric in metrics_of(answer):
        for ranking, grades in [("a", {}), ("a", {"a": 0}), ("", {})]:
            expect_score(metric, ranking, grades, 3, 0)


def expect_means(answer, rankings, judgments, k, wanted, hint=""):
    forget_calls()
    got = call(answer.evaluate_rankings, rankings, judgments, k)
    expect(got).close_to(dict(zip(("recall", "mrr", "ndcg"), wanted, strict=True)), hint)


@rule("means")
def test_means(answer):
    """Each query weighs the same in the means, and is scored at k."""
    rankings = {"q3": ["x", "y", "a"], "q1": ["a"], "q2": ["x", "b"]}
    judgments = {"q1": {"a": 1}, "q2": {"a": 1, "b": 1, "c": 1}, "q3": {"a": 1}}
    ndcg = (1 + 1 / (log2(3) + 1)) / 3
    expect_means(answer, rankings, judgments, 2, (4 / 9, 0.5, ndcg))


@rule("means")
def test_missing_ranking(answer):
    """A judged query with no ranking, or an empty one, scores 0."""
    judgments = {"q1": {"a": 1}, "q2": {"a": 1}}
    expect_means(answer, {"q1": ["a"]}, judgments, 3, (0.5, 0.5, 0.5))
    expect_means(answer, {"q1": ["a"], "q2": []}, judgments, 3, (0.5, 0.5, 0.5))
    expect_means(answer, {}, judgments, 3, (0.0, 0.0, 0.0))


@rule("means")
def test_unjudged_query(answer):
    """A ranking of a query that was not judged is ignored."""
    expect_means(answer, {"q1": ["a"], "Q1": ["x"]}, {"q1": {"a": 1}}, 3, (1.0, 1.0, 1.0))


@rule("means")
def test_query_with_nothing_relevant(answer):
    """A judged query with no relevant id still counts."""
    judgments = {"q1": {"a": 1}, "q2": {"a": 0}, "q3": {}, "q4": {"a": 1}}
    expect_means(answer, {query: ["a"] for query in judgments}, judgments, 3, (0.5, 0.5, 0.5))


def expect_kept(answer, *given):
    passed = deepcopy(given)
    expect(call(answer.evaluate_rankings, *passed, 2)).is_a(dict)
    forget_calls()  # The call would be shown with its arguments as they are now.
    expect(passed, "the rankings and judgments, after evaluate_rankings,").equals(given)


@rule("means")
def test_arguments_kept(answer):
    """The rankings and judgments are left as they were."""
    expect_kept(answer, {"q1": ["x", "a", "b"]}, {"q1": {"a": 1, "z": 0}, "q2": {"b": 1}})


@rule("repeats")
def test_repeat_earns_nothing(answer):
    """A relevant id earns its score only the first time."""
    expect_score(answer.ranking_recall, "aa", {"a": 1, "b": 1}, 2, 0.5)
    expect_score(answer.ranking_ndcg, "aa", {"a": 2}, 2, 1)
    expect_score(answer.ranking_ndcg, "axa", {"a": 2}, 3, 1)


@rule("repeats")
def test_repeat_takes_a_place(answer):
    """The ids after a repeat do not move up."""
    expect_score(answer.ranking_recall, "xxa", {"a": 1}, 2, 0)
    expect_score(answer.ranking_reciprocal_rank, "xxa", {"a": 1}, 3, 1 / 3)
    expect_score(answer.ranking_ndcg, "xxa", {"a": 1}, 3, 0.5)
    expect_means(answer, {"q1": ["x", "x", "a"]}, {"q1": {"a": 1}}, 3, (1.0, 1 / 3, 0.5))


@rule("negative")
def test_negative_grade(answer):
    """A negative grade is not relevant, and lowers neither DCG."""
    for metric, wanted in zip(metrics_of(answer), (1, 0.5, 1 / log2(3)), strict=True):
        expect_score(metric, ["spam", "a"], {"a": 1, "spam": -2}, 3, wanted)


@rule("negative")
def test_negative_grade_kept(answer):
    """A negative grade counts as 0, but stays as it was in the judgments."""
    expect_kept(answer, {"q1": ["spam", "a"]}, {"q1": {"a": 1, "spam": -2}})


@rule("arguments")
def test_bad_k(answer):
    """A k below 1 raises ValueError, even when there is nothing to find."""
    for k in (0, -1):
        for metric in metrics_of(answer):
            for ranking, grades in [(["a"], {"a": 1}), (["a"], {}), ([], {"a": 1})]:
                forget_calls()
                with expect_raises(ValueError):
                    call(metric, ranking, grades, k)
        with expect_raises(ValueError):
            call(answer.evaluate_rankings, {}, {"q1": {"a": 1}}, k)


@rule("arguments")
def test_no_judgments(answer):
    """With no judged query there is no mean."""
    with expect_raises(ValueError):
        call(answer.evaluate_rankings, {"q1": ["a"]}, {}, 3)
