"""The checks of semantic-router."""

import json
import math

from agent_drills.checking import call, expect, expect_raises, for_all, forget_calls, rule
from agent_drills_challenges.scripted import RecordedFunction

DECLINED = "I cannot handle that request."
SHARED = "The routes are shared. Create them in __init__, not on the class."
KEYWORDS = ["invoice", "payment", "refund", "charge", "error", "crash", "bug", "slow"]


def read_as_vector(text):
    """Embeds the text "[1, 0]" as [1.0, 0.0], so that a failure shows the vectors at work."""
    return [float(number) for number in json.loads(text)]


def find_keywords(text):
    return [float(word in text.lower()) for word in KEYWORDS]


def handler(name):
    return RecordedFunction(f"handler that says {name!r}", lambda query: name, "handler")


def keyword_embedding():
    return RecordedFunction("keyword embedding", find_keywords, "embed_fn")


def embedding_of(vectors):
    label = f"embedding that gives {vectors}"
    return RecordedFunction(label, lambda text: list(vectors[text]), "embed_fn")


def router_with(answer, routes, embed=read_as_vector, **options):
    """A router whose routes, {name: examples}, each have a handler that says "to <name>"."""
    router = call(answer.SemanticRouter, embed, **options)
    for name, examples in routes.items():
        call(router.add_route, name, [str(example) for example in examples], handler(f"to {name}"))
    return router


def route(router, query):
    got = call(router.route, str(query))
    expect(got).to(
        "be a tuple of the route's name, its handler's result and the score",
        lambda got: isinstance(got, tuple) and len(got) == 3,
    )
    return got


def cosine(a, b):
    lengths = math.hypot(*a) * math.hypot(*b)
    return sum(x * y for x, y in zip(a, b, strict=True)) / lengths if lengths else 0.0


def mean(vectors):
    return [sum(column) / len(vectors) for column in zip(*vectors, strict=True)]


def some_vector(rng, length, lowest=-9):
    return [float(rng.randint(lowest, 9)) for _ in range(length)]


@rule("cosine")
def test_known_angles(answer):
    """The same direction gives 1, a right angle 0, and others lie between."""
    for a, b in [([1.0, 0.0], [1.0, 0.0]), ([1.0, 0.0], [0.0, 1.0]), ([3, 4], [5, 1])]:
        got = call(answer.cosine_similarity, list(a), list(b))
        hint = "That is the dot product. Divide it by both lengths." if got == 19 else ""
        expect(got).close_to(cosine(a, b), hint)


@rule("cosine")
def test_negative_cosine(answer):
    """Vectors that point apart have a negative cosine."""
    for a, b in [([1.0, 0.0], [-2.0, 0.0]), ([3.0, -4.0], [0.0, 5.0])]:
        got = call(answer.cosine_similarity, list(a), list(b))
        expect(got).close_to(cosine(a, b), "The sign was lost." if got in (0, 1, 0.8) else "")


@rule("cosine")
def test_zero_vector(answer):
    """Only a vector of all zeros, on either side, counts as having no length."""
    for a, b in [([0.0, 0.0], [1.0, 2.0]), ([1.0, 2.0], [0.0, 0.0]), ([0.0], [0.0])]:
        expect(call(answer.cosine_similarity, a, b)).close_to(0.0)
    for a, b in [([1.0, -1.0], [2.0, 0.0]), ([2.0, 0.0], [1.0, -1.0])]:
        forget_calls()
        got = call(answer.cosine_similarity, a, b)
        hint = "A vector may hold a zero, or sum to zero, and still have a length."
        expect(got).close_to(math.sqrt(0.5), hint if got == 0 else "")


@rule("cosine")
def test_length_is_irrelevant(answer):
    """Very short and very long vectors have the same cosine as any others."""
    for scale in (1e6, 1e-3, 1e-15):
        forget_calls()
        got = call(answer.cosine_similarity, [scale, scale], [2 * scale, 0.0])
        hint = "Test for exactly zero: a small cut-off, or an epsilon in the divisor, bends this."
        expect(got).close_to(math.sqrt(0.5), hint if scale < 1 else "")


@rule("cosine")
def test_any_two_vectors(answer):
    """Generated pairs of vectors get their cosine, unrounded."""

    def check(case):
        a, b = case
        expect(call(answer.cosine_similarity, list(a), list(b))).close_to(cosine(a, b))

    for_all(lambda rng, size: (some_vector(rng, size), some_vector(rng, size)), check, cases=12)


def centroid_hint(score, examples, query):
    """Names the other way of scoring a route that gives this score, if there is one."""
    each = [cosine(query, example) for example in examples]
    units = [[x / (math.hypot(*example) or 1) for x in example] for example in examples]
    mistakes = [
        *((one, "That is the score of one example alone. Average their vectors.") for one in each),
        (sum(each) / len(each), "That is the mean of the scores. Average the vectors instead."),
        (cosine(query, mean(units)), "The examples were scaled to length 1 before the mean."),
    ]
    if not isinstance(score, float):
        return ""
    return next((hint for wrong, hint in mistakes if math.isclose(score, wrong)), "")


def expect_score(answer, examples, query):
    # So low a threshold that the route matches: what happens below it is another rule.
    forget_calls()
    router, own = router_with(answer, {}, threshold=-0.5), handler("to only")
    call(router.add_route, "only", [str(example) for example in examples], own)
    _, reply, score = route(router, query)
    borrowed = reply == "to only" and not own.calls  # An earlier router's handler ran.
    hint = SHARED if borrowed else centroid_hint(score, examples, query)
    expect(score, "the score").close_to(cosine(query, mean(examples)), hint)


@rule("centroid")
def test_one_example(answer):
    """With one example, the score is its cosine with the query."""
    expect_score(answer, [[3.0, 4.0]], [8.0, 6.0])


@rule("centroid")
def test_plain_mean(answer):
    """With several examples, the score is the cosine with their plain mean."""
    expect_score(answer, [[8.0, 0.0], [0.0, 6.0]], [2.0, 1.0])
    expect_score(answer, [[9.0, 0.0], [0.0, 3.0], [3.0, 6.0]], [1.0, 1.0])
    expect_score(answer, [[float(n), 1.0] for n in range(60)], [1.0, 1.0])


@rule("centroid")
def test_repeated_and_zero_examples(answer):
    """A repeated example counts each time, and examples may be zeros or cancel out."""
    expect_score(answer, [[3.0, 0.0], [3.0, 0.0], [0.0, 3.0]], [1.0, 0.0])
    expect_score(answer, [[0.0, 0.0], [3.0, 4.0]], [0.0, 1.0])
    expect_score(answer, [[1.0, 2.0], [-1.0, -2.0]], [1.0, 0.0])


@rule("centroid")
def test_every_example_counts(answer):
    """An empty example counts, and so do two that differ only in case."""
    vectors = {"": [0.0, 6.0], "us": [6.0, 0.0], "US": [3.0, 3.0], "where": [1.0, 0.0]}
    router = router_with(answer, {"only": ["", "us", "US"]}, embedding_of(vectors), threshold=-0.5)
    expect(route(router, "where")[2], "the score").close_to(math.sqrt(0.5))


@rule("centroid")
def test_any_examples(answer):
    """Generated routes score by the mean of their examples."""

    def make_case(rng, size):
        length = rng.randint(2, 4)
        return [some_vector(rng, length, 0) for _ in range(size)], some_vector(rng, length, 1)

    for_all(make_case, lambda case: expect_score(answer, *case), cases=7)


@rule("centroid")
def test_vectors_unchanged(answer):
    """The vectors that embed_fn returned are left as they were."""
    cache = {}

    def read_and_cache(text):
        return cache.setdefault(text, read_as_vector(text))

    routes = {"two": [[3, 4], [6, 2]], "one": [[0, 5]]}
    route(router_with(answer, routes, read_and_cache), [8, 6])
    for text, vector in cache.items():
        expect(vector, f"the vector that embed_fn returned for {text!r}").equals(
            read_as_vector(text), hint="embed_fn may keep its vectors in a cache. Build a new list."
        )


@rule("embed-once")
def test_examples_embedded_up_front(answer):
    """Every example is embedded by the time that add_route returns."""
    embed = keyword_embedding()
    examples = ["A Refund, please", "My invoice "]
    router_with(answer, {"billing": examples}, embed)
    expect(sorted(set(embed.calls)), "the texts embedded so far").equals(
        examples, hint="" if embed.calls else "Embed the examples in add_route, not in route."
    )


@rule("embed-once")
def test_query_embedded_once(answer):
    """Routing embeds the query once, and nothing else."""
    embed = keyword_embedding()
    router = router_with(answer, {"billing": ["invoice", "refund"], "technical": ["bug"]}, embed)
    for query in (" My Invoice? ", "The weather", "A bug. " + "It is slow. " * 800):
        embed.calls.clear()
        route(router, query)
        hint = "Embed the query before the loop over the routes."
        expect(embed.calls, "the texts that route embedded").equals(
            [query], hint if embed.calls.count(query) > 1 else ""
        )


@rule("best-route")
def test_keyword_example(answer):
    """An invoice goes to billing, and a crash to technical."""
    routes = {
        "billing": ["invoice or payment", "refund a charge"],
        "technical": ["error or crash", "a slow bug"],
    }
    router = router_with(answer, routes, find_keywords, threshold=0.3)
    for query, name in [("Where is my invoice?", "billing"), ("Another crash", "technical")]:
        expect(route(router, query)[:2], "the name and the result").equals((name, f"to {name}"))


@rule("best-route")
def test_routers_share_nothing(answer):
    """Two routers have their own routes and their own embed_fn."""

    def read_backwards(text):
        return read_as_vector(text)[::-1]

    first = router_with(answer, {"first": [[1, 0]]})
    second = router_with(answer, {"second": [[4, 3]]}, read_backwards)
    for router, query, name in [(second, [1, 0], "second"), (first, [4, 3], "first")]:
        got = route(router, query)[0]
        expect(got, "the route's name").equals(name, SHARED if got in ("first", "second") else "")
    expect(route(first, [4, 3])[2], "the first router's score").close_to(0.8)
    score = route(second, [4, 3])[2]
    hint = "That query's vector came from the other router's embed_fn. Share no cache."
    stale = isinstance(score, float) and math.isclose(score, 0.96)
    expect(score, "the second router's score").close_to(1.0, hint if stale else "")


@rule("best-route")
def test_highest_wins(answer):
    """Of several routes above the threshold, the highest wins, with its own score."""
    vectors = {"fair": [30, 40], "good": [4, 3], "best": [1, 0]}
    for order in (["fair", "good", "best"], ["best", "fair", "good"], ["good", "best", "fair"]):
        got = route(router_with(answer, {name: [vectors[name]] for name in order}), [1, 0])
        hint = "The first route to pass the threshold won. Score them all, and then choose."
        expect(got).close_to(("best", "to best", 1.0), hint if got[0] == order[0] != "best" else "")


@rule("best-route")
def test_letter_case(answer):
    """Names, and queries, that differ only in case are different."""
    vectors = {"us": [1.0, 0.0], "US": [0.0, 1.0]}
    router = router_with(answer, {name: [name] for name in vectors}, embedding_of(vectors))
    for name in vectors:
        expect(route(router, name)[:2], "the name and the result").equals((name, f"to {name}"))


@rule("best-route")
def test_narrow_win(answer):
    """A narrow lead is enough to win."""
    router = router_with(answer, {"near": [[1000, 2]], "nearer": [[1000, 1]]})
    expect(route(router, [1, 0])[0], "the route's name").equals("nearer")


@rule("best-route")
def test_tie(answer):
    """The route added first wins a tie."""
    for names in (["m", "z", "a"], ["b", "n"]):
        got = route(router_with(answer, {name: [[1, 0]] for name in names}), [1, 0])[0]
        hint = "A later route may take the lead only with a higher score, not an equal one."
        expect(got, "the route's name").equals(names[0], hint if got in names else "")


@rule("best-route")
def test_only_the_winner_runs(answer):
    """Only the winner's handler runs, once for each query, and its result is returned."""
    handlers = {"default": handler("no"), "loser": handler("no"), "winner": handler("")}
    router = call(answer.SemanticRouter, find_keywords, default_handler=handlers["default"])
    call(router.add_route, "loser", ["invoice refund"], handlers["loser"])
    call(router.add_route, "winner", ["invoice"], handlers["winner"])
    query = " My Invoice? "
    for times in (1, 2):
        got = route(router, query)
        ran = {name: recorded.calls for name, recorded in handlers.items()}
        expect(ran, "the queries that each handler got").equals(
            {"default": [], "loser": [], "winner": [query] * times}
        )
        expect(got[:2], "the name and the result").equals(("winner", ""))
    forget_calls()
    router, text = router_with(answer, {}), "Error: that is what your log says."
    call(router.add_route, "logs", ["[1, 0]"], handler(text))
    expect(route(router, [1, 0])[:2], "the name and the result").equals(("logs", text))


@rule("best-route")
def test_later_queries(answer):
    """Each query is scored afresh, against routes added since too."""
    router = router_with(answer, {"east": [[1, 0]], "north": [[0, 1]]})
    for query, name in [([1, 0], "east"), ([3, 4], "north")]:
        expect(route(router, query)[0], "the route's name").equals(name)
    call(router.add_route, "between", ["[3, 4]"], handler("to between"))
    expect(route(router, [3, 4])[0], "the route's name").equals("between")


@rule("threshold")
def test_below_threshold(answer):
    """Below the threshold, only the default handler runs, and the best score is reported."""
    fallback, closest = handler("Sorry."), handler("to closest")
    router = router_with(answer, {"far": [[3, 4]]}, threshold=0.9, default_handler=fallback)
    call(router.add_route, "closest", ["[4, 3]"], closest)
    call(router.add_route, "farthest", ["[0, 1]"], handler("to farthest"))
    got = route(router, " [1, 0] ")
    hint = "Report the best score even when it falls short." if got[2] == 0 else ""
    expect(got).close_to(("default", "Sorry.", 0.8), hint)
    expect(fallback.calls, "the queries that the default handler got").equals([" [1, 0] "])
    expect(closest.calls, "the queries that the closest route's handler got").equals([])


@rule("threshold")
def test_own_settings(answer):
    """Each router keeps its own threshold and default handler, whose result may be empty."""
    strict = call(answer.SemanticRouter, read_as_vector, 0.9, handler(""))
    call(answer.SemanticRouter, read_as_vector, 0.1, handler("another router's"))
    call(strict.add_route, "east", ["[1, 0]"], handler("to east"))
    expect(route(strict, [1, 1])).close_to(("default", "", math.sqrt(0.5)))


@rule("threshold")
def test_at_threshold(answer):
    """A score equal to the threshold matches, at 0 and 1 too."""
    for threshold, example in [(0.5, [1, 1, 1, 1]), (1.0, [1, 0, 0, 0]), (0.0, [0, 1, 0, 0])]:
        forget_calls()
        got = route(router_with(answer, {"edge": [example]}, threshold=threshold), [1, 0, 0, 0])
        hint = "At the threshold counts: use >=."
        if threshold == 0:
            hint = "A threshold or a score of 0 was treated as none."
        expect(got).close_to(("edge", "to edge", threshold), hint if got[2] == threshold else "")


@rule("threshold")
def test_default_threshold(answer):
    """The threshold is 0.5 unless another is given."""
    for example, name in [([1, 1, 1, 1], "edge"), ([1, 1, 1, 1.00001], "default")]:
        got = route(router_with(answer, {"edge": [example]}), [1, 0, 0, 0])
        expect(got[0], f"the route's name, at a score of {got[2]},").equals(name)


@rule("threshold")
def test_negative_scores(answer):
    """A negative best score is reported, and matches a threshold below it."""
    routes = {"worse": [[-4, 3]], "better": [[-3, 4]]}
    for threshold, name in [(0.5, "default"), (-0.5, "default"), (-0.7, "better")]:
        got = route(router_with(answer, routes, threshold=threshold), [1, 0])
        hint = "Did the search for the best score start at 0? Scores go down to -1."
        expect((got[0], got[2]), "the name and the score").close_to(
            (name, -0.6), hint if got[2] == 0 else ""
        )
    got = route(router_with(answer, {"opposite": [[-1, 0]]}), [1, 0])
    expect((got[0], got[2]), "the name and the score").close_to(("default", -1.0))


@rule("threshold")
def test_query_of_zeros(answer):
    """A query that embeds as zeros, as the weather does, scores 0.0."""
    weather = "How is the weather?"
    for query, threshold, name in [
        (weather, 0.3, "default"),
        (weather, 0, "billing"),
        ("", 0, "billing"),
    ]:
        router = router_with(answer, {"billing": ["invoice"]}, find_keywords, threshold=threshold)
        got = route(router, query)
        expect((got[0], got[2]), "the name and the score").close_to((name, 0.0))


@rule("default")
def test_stock_reply(answer):
    """With no default handler, an unmatched query is declined in the set words."""
    call(answer.SemanticRouter, read_as_vector, default_handler=handler("another router's"))
    got = route(router_with(answer, {"east": [[1, 0]]}), [0, 1])
    expect(got[:2], "the name and the result").equals(("default", DECLINED))


@rule("default")
def test_no_routes(answer):
    """A router with no routes answers with the default, whatever the threshold."""
    got = route(router_with(answer, {}), [1, 0])
    expect(got[:2], "the name and the result").equals(("default", DECLINED))
    for threshold, query in [(0.5, "A refund"), (0.0, "A bug"), (-0.5, "")]:
        fallback = handler("")
        router = router_with(
            answer, {}, find_keywords, threshold=threshold, default_handler=fallback
        )
        got = route(router, query)
        expect(got[:2], "the name and the result").equals(("default", ""))
        expect(fallback.calls, "the queries that the default handler got").equals([query])


CUT_TO_FIT = "Plain zip cuts the longer vector to fit. Compare the lengths before anything else."


@rule("bad-input")
def test_cosine_lengths(answer):
    """cosine_similarity refuses vectors of different lengths, even of zeros."""
    for a, b in [([1.0, 2.0], [1.0]), ([1.0], [1.0, 2.0]), ([0.0], [1.0, 2.0]), ([], [1.0])]:
        with expect_raises(ValueError, CUT_TO_FIT):
            call(answer.cosine_similarity, a, b)


@rule("bad-input")
def test_example_lengths(answer):
    """add_route refuses examples whose vectors differ in length."""
    for examples in ([[1, 0], [1, 0, 0]], [[1, 0], [0, 1], [1]]):
        router = router_with(answer, {})
        with expect_raises(ValueError, CUT_TO_FIT):
            call(router.add_route, "mixed", [str(e) for e in examples], handler("to mixed"))


@rule("bad-input")
def test_query_length(answer):
    """route refuses a query whose vector has another length than a route's."""
    for query in ([1, 0, 0], [1], [0, 0, 0]):
        router = router_with(answer, {"east": [[1, 0]]})
        with expect_raises(ValueError, CUT_TO_FIT):
            call(router.route, str(query))
    with expect_raises(ValueError, CUT_TO_FIT):  # As early as add_route, or only in route.
        route(router_with(answer, {"flat": [[1, 0]], "deep": [[0, 1, 0]]}), [1, 0])


@rule("bad-input")
def test_no_examples(answer):
    """A route with no examples is refused, and the router stays as it was."""
    router = router_with(answer, {"east": [[1, 0]]}, threshold=-0.9)
    for name in ("empty", "east"):
        with expect_raises(ValueError):
            call(router.add_route, name, [], handler("refused"))
        expect(route(router, [-3, 4])[:2], "the name and the result").equals(("east", "to east"))


# Between them, these round both ways under the usual ways of writing a cosine.
AWKWARD = [[1.0, 1.0], [1.0, 1.0, 1.0], [2.0, 3.0], [1.0, 5.0], [0.1, 0.7], [0.1, 0.2, 0.3]]


@rule("rounding")
def test_score_in_range(answer):
    """Rounding never takes a score above 1 or below -1."""
    for vector in AWKWARD:
        router = router_with(answer, {"only": [vector]})
        for factor in (1, -1, 0.1, -0.1):
            other = [factor * x for x in vector]
            hint = "Rounding overshot. Clamp the cosine."
            score = call(answer.cosine_similarity, list(vector), list(other))
            expect(score).to("be from -1 to 1", lambda score: -1 <= score <= 1, hint)
            score = route(router, other)[2]
            expect(score, "the score").to("be from -1 to 1", lambda score: -1 <= score <= 1, hint)


@rule("rounding")
def test_tolerance(answer):
    """A score within 1e-9 of the threshold reaches it, and one further off does not."""
    for example, score in [([0, 1, 0, 0], 0.0), ([1, 1, 1, 1], 0.5)]:
        for gap, name in [(0.9e-9, "edge"), (1.1e-9, "default")]:
            router = router_with(answer, {"edge": [example]}, threshold=score + gap)
            got = route(router, [1, 0, 0, 0])[0]
            expect(got, f"the route's name, at a score of {score},").equals(name)


@rule("rounding")
def test_threshold_of_one(answer):
    """A threshold of 1.0 matches an identical vector."""
    for vector in AWKWARD:
        got = route(router_with(answer, {"same": [vector]}, threshold=1.0), vector)
        expect(got[0], f"the route's name, at a score of {got[2]},").equals("same")


@rule("rounding")
def test_threshold_of_minus_one(answer):
    """A threshold of -1.0 matches even the opposite vector, if there is a route."""
    for vector in ([1.0, 0.0], *AWKWARD[:3]):
        got = route(router_with(answer, {"only": [vector]}, threshold=-1.0), [-x for x in vector])
        hint = "Did the search for the best score start at -1? A score of -1 never beats that."
        expect(got[:2], "the name and the result").equals(
            ("only", "to only"), hint if got[2] == -1 else ""
        )
    got = route(router_with(answer, {}, threshold=-1.0), [1, 0])
    expect(got[0], "the route's name, with no routes,").equals("default")


@rule("replace")
def test_replace_handler(answer):
    """Adding a name again replaces its handler."""
    router = router_with(answer, {"east": [[1, 0]]})
    route(router, [1, 0])
    call(router.add_route, "east", ["[1, 0]"], handler("new"))
    expect(route(router, [1, 0])[:2], "the name and the result").equals(("east", "new"))


@rule("replace")
def test_replace_examples(answer):
    """Adding a name again forgets its old examples, and leaves other routes alone."""
    router = router_with(answer, {"moved": [[1, 0, 0]], "other": [[0, 0, 1]]})
    call(router.add_route, "moved", ["[0, 1, 0]"], handler("new"))
    expect(route(router, [1, 0, 0])[0], "the route for the old example").equals("default")
    expect(route(router, [0, 1, 0])).close_to(("moved", "new", 1.0))
    expect(route(router, [0, 0, 1])).close_to(("other", "to other", 1.0))
