# agent-drills tests in chunker. The task and its rules: README.md
# Model-written, from the statement alone.
# ruff: noqa: F821

import pytest


def cut(text, *args, **kwargs):
    passages = cut_into_passages(text, *args, **kwargs)
    assert isinstance(passages, list)
    for p in passages:
        assert isinstance(p, Passage)
        assert p.text == text[p.start : p.end] == p.text.strip() != ""
    return [p.text for p in passages]


def test_blank():
    assert cut("") == cut(" \n\t ") == []


def test_offsets_of_repeats():
    assert cut_into_passages("  ab ab\tab ", 3) == [
        ("ab", 2, 4),
        ("ab", 5, 7),
        ("ab", 8, 10),
    ]


def test_defaults():
    assert cut("x" * 801) == ["x" * 800, "x"]
    assert sum(len(text.split()) for text in cut("word " * 400)) == 400


@pytest.mark.parametrize(
    ("text", "size", "expected"),
    [
        ("abcdefghij k", 4, ["abcd", "efgh", "ij k"]),
        ("a bcdefgh", 4, ["a", "bcde", "fgh"]),
        ("ab", 1, ["a", "b"]),
        ("aa bb cc", 5, ["aa bb", "cc"]),
        ("aa bb cc", 4, ["aa", "bb", "cc"]),
        ("a.\n\nb c  \n", 7, ["a.\n\nb c"]),
        ("a\n\nb. c dddd", 9, ["a", "b. c dddd"]),
        ("a\r\n \r\nb. c dddd", 9, ["a", "b. c dddd"]),
        ("a\n\nb\n\nc ddd", 8, ["a\n\nb", "c ddd"]),
        ("a. bb\n\ncc", 5, ["a. bb", "cc"]),
        ("a. b\nc ddd", 8, ["a.", "b\nc ddd"]),
        ("a! b c ddd", 8, ["a!", "b c ddd"]),
        ("a. b? c ddd", 8, ["a. b?", "c ddd"]),
        ("a.\nb\nc ddd", 8, ["a.", "b\nc ddd"]),
        ("a\nb c dddd", 8, ["a", "b c dddd"]),
        ("a\nb\nc dddd", 8, ["a\nb", "c dddd"]),
        ("a\n\n\nb. c dddd", 9, ["a", "b. c dddd"]),
        ("a.\n\nb\n\nc ddd", 9, ["a.\n\nb", "c ddd"]),
        ("a \nb c dddd", 8, ["a", "b c dddd"]),
        ("a\rb c dddd", 8, ["a\rb c", "dddd"]),
        ("a\r\nb. c dddd", 8, ["a\r\nb.", "c dddd"]),
        ("a; b: c ddd", 8, ["a; b: c", "ddd"]),
        ("a. b. c ddd", 8, ["a. b.", "c ddd"]),
        ("a bb.c d", 5, ["a", "bb.c", "d"]),
        ("aa\u00a0bb\u3000cc", 4, ["aa", "bb", "cc"]),
        ("a. bb   \n\ncc", 5, ["a. bb", "cc"]),
        ("a\n\n" + "b " * 20 + "c", 42, ["a", "b " * 20 + "c"]),
        ("abcde", 4, ["abcd", "e"]),
        ("3.5 b, c ddd", 9, ["3.5 b, c", "ddd"]),
    ],
)
def test_breaks(text, size, expected):
    assert cut(text, size) == expected


@pytest.mark.parametrize(
    ("text", "size", "overlap", "expected"),
    [
        ("aa bb cc dd ee", 8, 5, ["aa bb cc", "bb cc dd", "cc dd ee"]),
        ("aa bb cc dd ee", 8, 4, ["aa bb cc", "cc dd ee"]),
        ("aa bb cc dd ee", 8, 1, ["aa bb cc", "dd ee"]),
        ("aa\n\nbb cc dd", 8, 6, ["aa", "bb cc dd"]),
        ("aa bb. cc dd ee", 9, 3, ["aa bb.", "bb. cc dd", "dd ee"]),
        ("abcdefgh", 4, 2, ["abcd", "efgh"]),
        ("a b c d e f", 7, 6, ["a b c d", "b c d e", "c d e f"]),
        ("aa\nbb\ncc dd", 8, 2, ["aa\nbb", "bb\ncc dd"]),
        ("a b.\n\nc d e f g", 10, 2, ["a b.", "b.\n\nc d e", "e f g"]),
    ],
)
def test_overlap(text, size, overlap, expected):
    assert cut(text, size, overlap) == expected


@pytest.mark.parametrize("text", ["", "abc"])
@pytest.mark.parametrize(("size", "overlap"), [(5, 5), (5, 6), (5, -1), (0, 0)])
def test_arguments(text, size, overlap):
    with pytest.raises(ValueError):
        cut_into_passages(text, size, overlap)
