"""Checks for hybrid search. No core check depends on the order of equal scores."""

import math

from agent_drills.checking import call, expect, expect_raises, for_all, forget_calls, rule, trace


class Embed:
    """Looks each text up in `vectors`. Any other text has the zero vector."""

    def __init__(self, vectors=None):
        self.vectors = vectors or {}
        self.batches = []

    def __repr__(self):
        return f"<embed: {self.vectors}>" if self.vectors else "<embed: all zeros>"

    def __call__(self, texts):
        expect(texts, "the argument of embed").to(
            "be a list of texts", lambda _: not isinstance(texts, str)
        )
        texts = list(texts)
        self.batches.append(texts)
        vectors = [list(self.vectors.get(text, (0.0, 0.0))) for text in texts]
        trace.called("embed", texts)
        trace.returned("embed", vectors)
        return vectors


class Records(list):
    """Shown without the fields that say nothing, and with only the first few."""

    def __repr__(self):
        shown = [repr(tuple(record if record.metadata else record[:2])) for record in self[:6]]
        return f"[{', '.join(shown)}{', ...' if len(self) > 6 else ''}]"


def index_of(answer, rows, embed=None, **options):
    forget_calls()
    records = Records(answer.SearchRecord(*row) for row in rows)
    return call(answer.HybridIndex, records, embed or Embed(), **options)


def ids(got):
    expect(got).is_a(list).to(
        "hold (id, score) tuples",
        lambda _: all(isinstance(pair, tuple) and len(pair) == 2 for pair in got),
    )
    return [record_id for record_id, _ in got]


def expect_found(index, query, wanted, hint="", **options):
    got = ids(call(index.search, query, **options))
    expect(got, "the ids found").equals(wanted, hint)


def bm25(query, documents, k1=1.2, b=0.75):
    def term(word, document):
        if not (tf := document.count(word)):
            return 0.0
        having = sum(word in other for other in documents)
        idf = math.log((len(documents) + 1) / (having + 0.5))
        length = len(document) * len(documents) / sum(map(len, documents))
        return idf * tf * (k1 + 1) / (tf + k1 * (1 - b + b * length))

    return [sum((term(word, document) for word in query), 0.0) for document in documents]


def expect_bm25(answer, query, texts, hint="", **settings):
    forget_calls()
    got = call(answer.score_bm25, query.split(), [text.split() for text in texts], **settings)
    wanted = bm25(query.split(), [text.split() for text in texts], **settings)
    expect(got).close_to(wanted, hint, tolerance=1e-6)


@rule("bm25")
def test_one_word(answer):
    """One use of a word, in a document of average length, scores its idf."""
    expect_bm25(answer, "cat", ["cat", "dog"], "Here idf is ln(1 + 1.5 / 1.5), the natural log.")


@rule("bm25")
def test_uses_and_lengths(answer):
    """More uses raise a score, and more length lowers it."""
    expect_bm25(
        answer, "cat", ["cat cat", "cat dog", "dog dog"], "Here n is 2: it counts documents."
    )
    expect_bm25(answer, "cat", ["cat", "cat dog dog dog", "cats"])
    expect_bm25(answer, "cat", ["cat " * 12, "dog"])


@rule("bm25")
def test_query_words(answer):
    """Every word of the query adds its term, a repeated one too."""
    expect_bm25(answer, "cat dog eel", ["cat dog", "dog"])
    expect_bm25(answer, "cat cat", ["cat", "dog"])


@rule("bm25")
def test_settings(answer):
    """k1 and b are used, also when they are 0."""
    for settings in ({"k1": 2.0, "b": 0.3}, {"b": 0.0}, {"b": 1.0}, {"k1": 0.0}):
        expect_bm25(answer, "cat", ["cat cat dog", "cat", "dog", ""], **settings)


@rule("bm25")
def test_empty_bm25(answer):
    """An empty query, no documents and empty documents raise nothing."""
    for query, texts in [("", ["cat"]), ("cat", []), ("cat", ["", "cat"]), ("cat", ["", ""])]:
        expect_bm25(answer, query, texts)


@rule("bm25")
def test_any_documents(answer):
    """Mixed documents score as the formula says."""

    def make(rng, size):
        texts = [" ".join(rng.choices("aabcD", k=rng.randint(1, 6))) for _ in range(size + 1)]
        return texts[0], texts[1:]

    for_all(make, lambda case: expect_bm25(answer, *case), cases=8)


@rule("fusion")
def test_one_ranking(answer):
    """The best rank is 1, and the constant is 60."""
    got = call(answer.fuse_rankings, [["b", "a"]])
    hint = "Ranks start at 1." if got == [("b", 1 / 60), ("a", 1 / 61)] else ""
    expect(got).close_to([("b", 1 / 61), ("a", 1 / 62)], hint)


@rule("fusion")
def test_agreement(answer):
    """Scores add up over the rankings, and a ranking that lacks an id adds nothing."""
    got = call(answer.fuse_rankings, [["a", "b"], ["c", "d", "b"], ["c"]])
    wanted = [("c", 2 / 61), ("b", 1 / 62 + 1 / 63), ("a", 1 / 61), ("d", 1 / 62)]
    expect(got).close_to(wanted)


@rule("fusion")
def test_constant(answer):
    """The constant is used, also when it is 0."""
    got = call(answer.fuse_rankings, [["a", "b"], ["b"]], constant=0)
    expect(got).close_to([("b", 1.5), ("a", 1.0)])


@rule("fusion")
def test_empty_rankings(answer):
    """There may be no rankings, and a ranking may be empty."""
    expect(call(answer.fuse_rankings, [])).equals([])
    expect(call(answer.fuse_rankings, [[], ["a"]])).close_to([("a", 1 / 61)])


@rule("search")
def test_keywords_alone(answer):
    """With zero vectors, a search finds the records that share a word, best first."""
    index = index_of(answer, [("a", "A cat and a dog"), ("b", "No pets"), ("c", "Cat!")])
    expect_found(index, "CAT?", ["c", "a"])
    expect_found(index, "eel", [])
    expect_found(index, "", [])


@rule("search")
def test_repeated_words(answer):
    """In a search too, a word counts each time that a record or the query has it."""
    index = index_of(answer, [("a", "cat dog dog"), ("b", "cat cat dog")])
    expect_found(index, "cat", ["b", "a"])
    index = index_of(answer, [("a", "cat"), ("b", "dog")])
    expect_found(index, "cat dog dog", ["b", "a"])


@rule("search")
def test_meaning_alone(answer):
    """With no shared word, a search finds the cosines above 0, best first."""
    vectors = {"q": (2, 0), "far": (1, 9e6), "near": (0.2, 0.1), "side": (0, 1), "back": (-1, 0)}
    rows = [(text, text) for text in ("far", "side", "near", "back", "zero")]
    expect_found(index_of(answer, rows, Embed(vectors)), "q", ["near", "far"])


@rule("search")
def test_query_without_words(answer):
    """A query with no words in it is still searched by meaning."""
    index = index_of(answer, [("a", "cat")], Embed({"🐈": (1, 0), "cat": (1, 0)}))
    expect_found(index, "🐈", ["a"])


@rule("search")
def test_vector_lengths(answer):
    """Only a vector's direction counts, in all its dimensions."""
    vectors = {"q": (1, 2, 2), "long": (30, 0, 40), "short": (0.1, 0, 0), "same": (1, 2, 2)}
    rows = [(text, text) for text in ("short", "long", "same")]
    expect_found(index_of(answer, rows, Embed(vectors)), "q", ["same", "long", "short"])


@rule("search")
def test_close_cosines(answer):
    """A vector may have negative numbers, and the smallest difference in cosine decides."""
    vectors = {"q": (1, -1), "near": (1, -0.99), "same": (2, -2)}
    rows = [(text, text) for text in ("near", "same")]
    expect_found(index_of(answer, rows, Embed(vectors)), "q", ["same", "near"])


@rule("search")
def test_both_sides(answer):
    """The result is the fusion of the two rankings, with its scores."""
    embed = Embed({"refund": (1, 0), "money back": (1, 0), "refund crash": (1, 1)})
    index = index_of(answer, [("policy", "money back"), ("bug", "refund crash")], embed)
    wanted = [("bug", 1 / 61 + 1 / 62), ("policy", 1 / 61)]
    expect(call(index.search, "refund")).close_to(wanted)


@rule("search")
def test_equal_texts(answer):
    """Two records with the same text are both found."""
    got = ids(call(index_of(answer, [("a", "cat"), ("b", "cat")]).search, "cat"))
    expect(sorted(got), "the ids found, sorted,").equals(["a", "b"])


@rule("search")
def test_own_tokenizer(answer):
    """The given tokenize is used for the records and for the query."""

    def first_three_letters(text):
        return [word[:3] for word in text.split()]

    index = index_of(answer, [("a", "pricing"), ("b", "Prices")], tokenize=first_three_letters)
    expect_found(index, "priced", ["a"])


def ladder(count):
    """Records that all have the word "cat", each scoring less than the one before."""
    return [(f"r{n}", "cat" + " x" * n) for n in range(count)]


@rule("cuts")
def test_k(answer):
    """At most k records are returned: 5 by default."""
    index = index_of(answer, ladder(7))
    for options, count in [({}, 5), ({"k": 2}, 2), ({"k": 9}, 7), ({"k": 0}, 0)]:
        expect_found(index, "cat", [f"r{n}" for n in range(count)], **options)


def second_on_both_sides(answer):
    embed = Embed({"cat?": (1, 0), "kitten": (1, 0), "a cat": (1, 1)})
    return index_of(answer, [("words", "cat"), ("both", "a cat"), ("meaning", "kitten")], embed)


@rule("cuts")
def test_deeper_than_k(answer):
    """A record that is second on both sides wins, even when k is 1."""
    hint = "Cut the two rankings at depth, and only their fusion at k."
    expect_found(second_on_both_sides(answer), "cat?", ["both"], hint, k=1)


@rule("cuts")
def test_depth(answer):
    """Each ranking is cut at depth before the fusion: 50 by default."""
    got = ids(call(second_on_both_sides(answer).search, "cat?", depth=1))
    expect(sorted(got), "the ids found, sorted,").equals(["meaning", "words"])
    got = ids(call(index_of(answer, ladder(52)).search, "cat", k=60))
    expect(len(got), "the number of records found").equals(50)
    got = ids(call(index_of(answer, ladder(102)).search, "cat", k=200, depth=101))
    expect(len(got), "the number of records found").equals(101)


@rule("filters")
def test_every_key(answer):
    """A record must match every key of where, and may have others."""
    rows = [
        ("a", "cat", {"team": "app", "year": 2025}),
        ("b", "cat x", {"team": "app", "year": 2026, "tags": ["new"]}),
        ("c", "cat x x", {"team": "apps", "year": 2026}),
        ("d", "cat x x x"),
    ]
    index = index_of(answer, rows)
    expect_found(index, "cat", ["a", "b"], where={"team": "app"})
    expect_found(index, "cat", ["b"], where={"team": "app", "year": 2026})
    expect_found(index, "cat", ["b"], where={"tags": ["new"]})
    expect_found(index, "cat", [], where={"tags": "new"})
    expect_found(index, "cat", [], where={"team": "web"})
    expect_found(index, "cat", [], where={"team": "App"})
    expect_found(index, "cat", [], where={"year": "2026"})
    expect_found(index, "cat", ["a"], where={"year": 2025.0})
    expect_found(index, "cat", [], where={"team": "*"})
    expect_found(index, "cat", [], "Only the metadata is looked at.", where={"id": "a"})
    expect_found(index, "cat", ["a", "b", "c", "d"], where={})


@rule("filters")
def test_falsy_values(answer):
    """False and None are values like any other, and a missing key matches neither."""
    rows = [("a", "cat", {"secret": True}), ("b", "cat", {"secret": False}), ("c", "cat")]
    index = index_of(answer, [*rows, ("d", "cat", {"secret": None})])
    expect_found(index, "cat", ["b"], where={"secret": False})
    expect_found(index, "cat", ["d"], where={"secret": None})


@rule("filters")
def test_before_the_cuts(answer):
    """On both sides, a record that is filtered out takes no place and no rank."""
    rows = [("theirs", "cat", {"owner": "B"}), ("mine", "a cat", {"owner": "A"})]
    index = index_of(answer, rows, Embed({"cat": (1, 0), "a cat": (1, 1)}))
    for options in ({"k": 1}, {"depth": 1}):
        got = call(index.search, "cat", where={"owner": "A"}, **options)
        expect(got).close_to([("mine", 2 / 61)], "Filter first. Then rank, and then cut.")


@rule("filters")
def test_statistics(answer):
    """A word's rarity is judged over all the records."""
    rows = [("a", "cat", {"ok": 1}), ("b", "dog", {"ok": 1}), ("c", "dog x", {"ok": 1})]
    index = index_of(answer, [*rows, *((name, "cat") for name in "def")])
    hint = "Among all six records, 'dog' is the rarer word."
    expect_found(index, "cat dog", ["b", "c", "a"], hint, where={"ok": 1})


@rule("embed-once")
def test_one_batch(answer):
    """The records are embedded in one call, and a search embeds only its query."""
    texts = ["The dog\n", "A cat.", "A cat.", ""]
    embed = Embed()
    index = index_of(answer, zip("abcd", texts, strict=True), embed)
    expect(embed.batches, "the calls of embed").equals([texts])
    for query in ("Cat?", " My dog\n"):
        embed.batches.clear()
        call(index.search, query)
        expect(embed.batches, "the search's calls of embed").equals([[query]])
    embed.batches.clear()
    index_of(answer, [(f"r{number}", f"Page {number}") for number in range(301)], embed)
    expect(list(map(len, embed.batches)), "the number of texts in each call").equals([301])
    embed.batches.clear()
    page = "A long page. " * 1000
    index_of(answer, [("a", page)], embed)
    expect(embed.batches, "the calls of embed").equals([[page]], "A long text is embedded whole.")


@rule("embed-once")
def test_later_searches(answer):
    """Neither an earlier search nor another index changes a result."""
    rows = [("a", "cat", {"team": "app"}), ("b", "a cat", {"team": "web"})]
    embed = Embed({"cat": (1, 0), "a cat": (1, 1)})
    wanted = list(index_of(answer, rows, embed).search("cat"))
    expect(wanted, "the first result").to("not be empty", bool)
    index = index_of(answer, rows, embed)
    call(index.search, "cat", k=1, where={"team": "web"})
    call(answer.HybridIndex, Records([answer.SearchRecord("c", "cat")]), Embed())
    expect(call(index.search, "cat")).close_to(wanted)


@rule("ties")
def test_tied_records(answer):
    """Records with equal scores keep their order, on either side."""
    index = index_of(answer, [(name, "cat") for name in "bca"], Embed({"cat": (1, 0), "q": (1, 0)}))
    expect_found(index, "cat!", ["b", "c", "a"])
    expect_found(index, "q", ["b", "c", "a"])


@rule("ties")
def test_tied_fusion(answer):
    """Equal fused scores keep the order in which the ids were first met."""
    got = ids(call(answer.fuse_rankings, [["b"], ["c"], ["a"]]))
    expect(got, "the ids").equals(["b", "c", "a"])
    embed = Embed({"cat?": (1, 0), "kitten": (1, 0)})
    index = index_of(answer, [("meaning", "kitten"), ("words", "cat")], embed)
    expect_found(index, "cat?", ["words", "meaning"])


@rule("repeats")
def test_repeats(answer):
    """A repeated id counts once, and pushes no other down."""
    got = call(answer.fuse_rankings, [["b", "b", "a", "b"]])
    expect(got).close_to([("b", 1 / 61), ("a", 1 / 62)])


@rule("bad-input")
def test_no_records(answer):
    """An empty index finds nothing, and embed gets no empty list."""
    embed = Embed()
    expect_found(index_of(answer, [], embed), "cat", [])
    expect(embed.batches, "the calls of embed").to("hold no empty list", all)


@rule("bad-input")
def test_bad_vectors(answer):
    """Too few vectors, or vectors of different lengths, raise ValueError."""

    def always_one_vector(texts):
        return [[1.0, 0.0]]

    vectors = {"cat": (1, 0), "dog": (0, 1)}
    zip_hint = "zip stops at the shorter list, unless strict=True."
    for embed, hint in [
        (always_one_vector, zip_hint),
        (Embed({"q": (1, 0, 0), **vectors}), zip_hint),
        (Embed({"q": (0, 0, 0), **vectors}), "A vector of zeros can have the wrong length too."),
    ]:
        with expect_raises(ValueError, hint):
            call(index_of(answer, [("a", "cat"), ("b", "dog")], embed).search, "q")
