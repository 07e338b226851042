"""Model-written answer: rate every position in the window, for the core rules only.

One small function says what a good break is, but it is called for nearly every character.
"""

from typing import NamedTuple


class Passage(NamedTuple):
    text: str
    start: int
    end: int


def rate(text: str, position: int) -> int:
    """4 for a paragraph, 3 for a sentence, 2 for a line, 1 for a word and 0 for no break."""
    if text[position - 1].isspace() or not text[position].isspace():
        return 0
    after = position
    while text[after].isspace():
        after += 1
    lines = text.count("\n", position, after)
    if lines >= 2:
        return 4
    return 3 if text[position - 1] in ".!?" else 1 + lines


def cut_into_passages(text: str, max_chars: int = 800, overlap: int = 0) -> list[Passage]:
    if overlap < 0 or overlap >= max_chars:
        raise ValueError("bad limits")
    text = text.rstrip()
    result = []
    start = end = len(text) - len(text.lstrip())
    while end < len(text):
        while text[start].isspace():
            start += 1
        limit = start + max_chars
        if limit >= len(text):
            end = len(text)
        else:
            places = range(max(start, end) + 1, limit + 1)
            end = max(places, key=lambda i: (rate(text, i), i), default=limit)
        result.append(Passage(text[start:end], start, end))
        tail = range(max(start + 1, end - overlap), end)
        start = next((i for i in tail if text[i - 1].isspace() and not text[i].isspace()), end)
    return result
