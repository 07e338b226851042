"""Checks for the chunker. Core checks use no abbreviations, and their overlaps leave room."""

import re
from itertools import pairwise

from agent_drills.checking import call, expect, expect_raises, for_all, forget_calls, rule

EXAMPLE = "Refunds\n\nAsk within 30 days. We pay in a week."
WORDS = ("a", "to", "to", "cat", "café", "мир", "go.", "why?", "no!", "3.14")
GAPS = (" ", " ", " ", " ", "  ", "\t", "\n", "\n\n", "\r\n", " \n \n")


def cut(answer, text, *args, **kwargs):
    forget_calls()
    got = call(answer.cut_into_passages, text, *args, **kwargs)
    expect(got).is_a(list).to(
        "hold only Passage objects",
        lambda _: all(
            isinstance(p.text, str) and isinstance(p.start, int) and isinstance(p.end, int)
            for p in got
        ),
    )
    return got


def expect_texts(answer, text, max_chars, wanted, overlap=0, hint=""):
    """Whitespace at a passage's ends is left for the rule `offsets` to judge."""
    options = {"overlap": overlap} if overlap else {}
    got = [p.text.strip() for p in cut(answer, text, max_chars=max_chars, **options)]
    expect(got, "the passages' texts").equals(wanted, hint)


def random_text(rng, size, words=WORDS):
    return "".join(rng.choice(words) + rng.choice(GAPS) for _ in range(size + 1))


def any_case(rng, size):
    text = rng.choice(("", " ", "\n\n")) + random_text(rng, size, (*WORDS, "unbreakable"))
    return text, rng.randint(1, 20)


def roomy_case(rng, size):
    overlap = rng.randint(1, 12)
    return random_text(rng, size + 4), overlap + rng.randint(8, 14), overlap


def wanted_texts(text, max_chars, overlap):
    """The core rules, word by word, for a text in which a whole word always fits."""
    words = list(re.finditer(r"(\S+)(\s*)", text))

    def quality(word):
        lines = word[2].count("\n")
        kind = 3 if lines > 1 else 2 if word[1][-1] in ".!?" else lines
        return word is words[-1], kind, word.start()

    texts, start, end = [], words[0].start(), 0
    while end < words[-1].end(1):
        end = max((w for w in words if end < w.end(1) <= start + max_chars), key=quality).end(1)
        texts.append(text[start:end])
        start = min(
            (w.start() for w in words if w.start() >= max(start + 1, end - overlap)), default=0
        )
    return texts


def expect_slices(answer, text, *limits):
    got = cut(answer, text, *limits)
    expect(got).to("hold a passage", bool)
    for passage in got:
        expect(passage.text, f"the text at {passage.start}:{passage.end}").equals(
            text[passage.start : passage.end], "Offsets count characters of the text as given."
        )
        expect(passage).to(
            "have text, with no whitespace at either end",
            lambda p: p.text and p.text == p.text.strip(),
        )
        expect(passage).to(
            "have end - start equal to its length", lambda p: p.end - p.start == len(p.text)
        )


@rule("offsets")
def test_short_text(answer):
    """A short text is one passage, without the whitespace around it."""
    for text, wanted in [("Hello", ("Hello", 0, 5)), ("\n  Hi there \n", ("Hi there", 3, 11))]:
        got = [(p.text, p.start, p.end) for p in cut(answer, text)]
        expect(got, "the passages, as (text, start, end),").equals([wanted])


@rule("offsets")
def test_blank(answer):
    """A blank text has no passages."""
    for text in ("", " ", " \n\n\t\u00a0 \r\n"):
        expect(cut(answer, text, 3)).equals([])


@rule("offsets")
def test_repeated_text(answer):
    """Equal passages each have offsets of their own."""
    got = [(p.start, p.end) for p in cut(answer, "Yes. Yes. Yes.", 4)]
    hint = "text.find gives the first copy." if len(set(got)) < len(got) else ""
    expect(got, "the offsets").equals([(0, 4), (5, 9), (10, 14)], hint)


@rule("offsets")
def test_exact_slices(answer):
    """Every passage is an exact slice, whatever the whitespace or the script."""
    expect_slices(answer, "one\r\ntwo\u00a0 cafe\u0301  🙂 six\r\n\r\nten", 9)
    for_all(any_case, lambda case: expect_slices(answer, *case))


@rule("size")
def test_long_word(answer):
    """A word longer than max_chars is cut at exactly that size."""
    expect_texts(answer, "abcdefghij", 4, ["abcd", "efgh", "ij"])
    expect_texts(answer, "to abcdefg it", 5, ["to", "abcde", "fg it"])
    expect_texts(answer, "ab c", 1, ["a", "b", "c"])


@rule("size")
def test_default_size(answer):
    """The default size is 800 characters, not bytes."""
    got = [len(p.text) for p in cut(answer, "é" * 801)]
    expect(got, "the passages' lengths").equals([800, 1])


@rule("size")
def test_never_too_long(answer):
    """No passage is longer than max_chars."""

    def check(case):
        got = [p.text for p in cut(answer, *case)]
        expect(got, "the passages' texts").to(
            f"have at most {case[1]} characters each", lambda _: max(map(len, got)) <= case[1]
        )

    for_all(any_case, check)


def expect_whole(answer, text, *limits):
    got = "".join("".join(p.text.split()) for p in cut(answer, text, *limits))
    expect(got, "the passages, joined and without whitespace,").equals("".join(text.split()))


@rule("nothing-lost")
def test_nothing_lost(answer):
    """Stops, long words and a short last passage all come through, once and in order."""
    expect_whole(answer, "It works. Does it? Yes! A", 9)
    expect_whole(answer, "see abcdefghijklm now", 5)
    expect_whole(answer, "one" + " " * 12 + "two", 4)
    expect_whole(answer, "one\n\n---\n\ntwo", 4)
    for_all(any_case, lambda case: expect_whole(answer, *case))


@rule("nothing-lost")
def test_many_passages(answer):
    """A text of 1,100 passages comes through whole, and the default repeats nothing."""
    expect_whole(answer, "ab " * 1100, 2)
    expect_whole(answer, "a b c d e f", 5)


@rule("breaks")
def test_example(answer):
    """The first example: a paragraph, then sentences."""
    expect_texts(answer, EXAMPLE, 30, ["Refunds", "Ask within 30 days.", "We pay in a week."])


@rule("breaks")
def test_rest_fits(answer):
    """What fits is not cut, even at a paragraph."""
    expect_texts(answer, "One.\n\nTwo", 9, ["One.\n\nTwo"])
    expect_texts(answer, "  One.\n\nTwo \n", 9, ["One.\n\nTwo"])
    page = "word " * 2000 + "end"
    expect_texts(answer, page, 20_000, [page])


@rule("breaks")
def test_words(answer):
    """A passage takes as many words as fit, even if they fit exactly."""
    expect_texts(answer, "one two six ten", 9, ["one two", "six ten"])
    hint = "The space that shows the end of a word may lie just past the limit."
    expect_texts(answer, "one two six ten", 7, ["one two", "six ten"], hint=hint)
    expect_texts(answer, "one\ttwo\u00a0seven", 9, ["one\ttwo", "seven"])


@rule("breaks")
def test_lines(answer):
    """The end of a line is better than the end of a word."""
    for gap in ("\n", " \r\n", "\n  "):
        expect_texts(answer, f"- tea{gap}- oat milk", 12, ["- tea", "- oat milk"])
    hint = "A carriage return alone ends no line."
    expect_texts(answer, "tea\roat milk", 9, ["tea\roat", "milk"], hint=hint)


@rule("breaks")
def test_sentences(answer):
    """The last sentence that fits is better than a line or a word."""
    for stop in ".!?":
        expect_texts(answer, f"Go{stop} We are\nall here", 15, [f"Go{stop}", "We are\nall here"])
    expect_texts(answer, "Go. Run! Why? So be it", 16, ["Go. Run! Why?", "So be it"])
    hint = "A stop ends a sentence only at the end of a word."
    expect_texts(answer, "Pay 3.50 or so now", 11, ["Pay 3.50 or", "so now"], hint=hint)
    hint = "Only a full stop, an exclamation mark or a question mark ends a sentence."
    expect_texts(answer, "To: A, B; or me too", 15, ["To: A, B; or me", "too"], hint=hint)


@rule("breaks")
def test_paragraphs(answer):
    """The last paragraph that fits is best of all, however its blank line is written."""
    expect_texts(answer, "A\n\nB\n\nGo on. Run", 13, ["A\n\nB", "Go on. Run"])
    for gap in ("\r\n\r\n", " \n \t\n", "\n\n\n"):
        expect_texts(answer, f"Tea{gap}Go. We are here", 15, ["Tea", "Go. We are here"])
    hint = "The blank line may lie past the limit, while the word before it fits."
    expect_texts(answer, "Go. Tea  \n\nMilk", 7, ["Go. Tea", "Milk"], hint=hint)
    hint = "Only \\n counts toward a blank line."
    expect_texts(answer, "Tea\r\r\nGo. We are here", 15, ["Tea\r\r\nGo.", "We are here"], hint=hint)
    hint = "A Markdown heading is ordinary text."
    expect_texts(answer, "Tea\n# Go. We are here", 15, ["Tea\n# Go.", "We are here"], hint=hint)
    hint = "The best kind of break wins, however short the passage then is."
    body = "word " * 159 + "end"
    expect_texts(answer, f"Tea\n\n{body}", 800, ["Tea", body], hint=hint)


@rule("breaks")
def test_any_breaks(answer):
    """Mixed texts are cut at the right breaks."""
    for_all(
        lambda rng, size: (random_text(rng, size), rng.randint(4, 24)),
        lambda case: expect_texts(answer, *case, wanted_texts(*case, overlap=0)),
    )


@rule("overlap")
def test_whole_words(answer):
    """The overlap is the whole words that begin in the last `overlap` characters."""
    text = "one two six ten red"
    expect_texts(answer, text, 15, ["one two six ten", "six ten red"], overlap=7)
    expect_texts(answer, text, 15, ["one two six ten", "ten red"], overlap=6)
    expect_texts(answer, text, 15, ["one two six ten", "red"], overlap=2)
    first, second = "a" * 900, "b" * 600
    wanted = [f"{first} {second}", f"{second} red"]
    expect_texts(answer, f"{first} {second} red", 1501, wanted, overlap=600)


@rule("overlap")
def test_overlap_counts(answer):
    """Repeated text counts toward the size."""
    expect_texts(answer, "one two six ten", 7, ["one two", "two six", "six ten"], overlap=3)


@rule("overlap")
def test_overlap_example(answer):
    """The second example: a short passage is never repeated from its start."""
    wanted = ["Refunds", "Ask within 30 days.", "30 days. We pay in a week."]
    expect_texts(answer, EXAMPLE, 30, wanted, overlap=8)
    expect_texts(answer, " A b\n\none two six", 10, ["A b", "b\n\none two", "two six"], overlap=5)


@rule("overlap")
def test_moves_on(answer):
    """A break in the repeated text is not used again."""
    wanted = ["We can go.", "go. one two", "two six"]
    expect_texts(answer, "We can go. one two six", 12, wanted, overlap=4)


@rule("overlap")
def test_any_overlap(answer):
    """Mixed texts overlap as they should, and their offsets stay exact."""

    def check(case):
        text, max_chars, overlap = case
        expect_texts(answer, text, max_chars, wanted_texts(*case), overlap)
        expect_slices(answer, *case)

    for_all(roomy_case, check, cases=15)


@rule("arguments")
def test_bad_arguments(answer):
    """Limits that make no sense raise ValueError, whatever the text."""
    for text in ("Hi", ""):
        for max_chars, overlap in [(5, 5), (5, 6), (5, -1), (0, 0), (-1, 0)]:
            with expect_raises(ValueError):
                cut(answer, text, max_chars=max_chars, overlap=overlap)


@rule("arguments")
def test_largest_overlap(answer):
    """An overlap of max_chars - 1 is allowed."""
    expect_texts(answer, "Hi", 5, ["Hi"], overlap=4)


@rule("room")
def test_overlap_gives_way(answer):
    """The overlap is dropped where it would cut a word, or add nothing new."""
    wanted = ["one two", "elephant", "is a cat", "cat too"]
    expect_texts(answer, "one two elephant is a cat too", 8, wanted, overlap=3)
    expect_texts(answer, "one two elephant a b", 10, ["one two", "elephant a", "a b"], overlap=3)
    expect_texts(answer, "one two" + " " * 9 + "six", 8, ["one two", "six"], overlap=3)
    expect_texts(answer, "a b abcdefgh", 5, ["a b", "abcde", "fgh"], overlap=2)


@rule("room")
def test_always_moves_on(answer):
    """With any overlap, each passage starts and ends later than the one before."""

    def check(case):
        text, max_chars = case
        got = cut(answer, text, max_chars, max_chars - 1)
        expect(got).to(
            "start and end later each time, up to the end of the text",
            lambda _: (
                all(a.start < b.start and a.end < b.end for a, b in pairwise(got))
                and got[-1].end == len(text.rstrip())
            ),
        )

    for_all(any_case, check)


@rule("sentences")
def test_abbreviations(answer):
    """The full stop of an abbreviation ends no sentence."""
    wanted = ["It rose.", "Dr. Lee saw it on Jan. 5."]
    expect_texts(answer, " ".join(wanted), 32, wanted)
    for word in ("Prof", "e.g", "Dec"):
        expect_texts(answer, f"Go. {word}. abcde", 11, ["Go.", f"{word}. abcde"])


@rule("sentences")
def test_not_abbreviations(answer):
    """A word that only looks like an abbreviation does end a sentence."""
    for first in ("Two devs.", "It is 5 ms.", "An egg.", "Is it Jan?", "A fix: ice."):
        expect_texts(answer, f"{first} We go home", len(first) + 4, [first, "We go home"])


@rule("sentences")
def test_closers(answer):
    """Closing quotes and brackets stay with their sentence, and end none by themselves."""
    for first in ('Say "go."', "(Is it “on?”)"):
        expect_texts(answer, f"{first} We go home", len(first) + 4, [first, "We go home"])
    expect_texts(answer, "(a) to be it", 9, ["(a) to be", "it"])
    hint = "A closer does not turn an abbreviation into the end of a sentence."
    expect_texts(answer, "Go. (in Jan.) we", 14, ["Go.", "(in Jan.) we"], hint=hint)


@rule("scripts")
def test_other_stops(answer):
    """Hindi and Arabic stops end sentences, at the end of a word."""
    expect_texts(answer, "वह आया। हम घर गए", 12, ["वह आया।", "हम घर गए"])
    expect_texts(answer, "Why؟ We go home", 12, ["Why؟", "We go home"])
    expect_texts(answer, "a।b؟c to be", 8, ["a।b؟c to", "be"])


@rule("scripts")
def test_wide_stops(answer):
    """Chinese and Japanese sentences end with no space after them."""
    for stop in "。\uff01\uff1f":
        expect_texts(answer, f"下雨了{stop}我们回家吧", 6, [f"下雨了{stop}", "我们回家吧"])
    expect_texts(answer, "好。下雨了。走", 6, ["好。下雨了。", "走"])
    expect_texts(answer, "好。下雨了。走", 5, ["好。", "下雨了。走"])
    expect_texts(answer, "「好。」下雨了", 6, ["「好。」", "下雨了"])
    expect_texts(answer, "「『好。』」下雨了", 7, ["「『好。』」", "下雨了"])
    hint = "A paragraph is still a better break than a sentence."
    expect_texts(answer, "好。\n\n雨。走吧", 7, ["好。", "雨。走吧"], hint=hint)
