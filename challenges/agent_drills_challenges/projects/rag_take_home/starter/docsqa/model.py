"""A deterministic stand-in for a language model. Import from it, but do not change it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

Reply = tuple[str, int]
"""The answer, and the index of the passage that it was taken from."""
Model = Callable[[str, Sequence[str]], Reply | None]

LONGEST_REPLY = 160
_STOP_WORDS = """a am an and any are as at be by can could did do does for from get happen happens
has have how i if in is it its long many me much my of often on or our s should so that the their
there they this to was we what when where which while who why will with would you your"""
STOP_WORDS = frozenset(_STOP_WORDS.split())


def read(question: str, passages: Sequence[str]) -> Reply | None:
    """The sentence or table cell that shares most keywords with the question, or the first such.

    Like a real model, it is eager: a third of the question's keywords is enough for a reply.
    """
    asked = set(keywords(question))
    reply, most = None, 0
    for index, passage in enumerate(passages):
        for statement, context in _statements(passage):
            shared = len(asked.intersection(keywords(f"{context} {statement}")))
            if shared > most:
                reply, most = (statement[:LONGEST_REPLY], index), shared
    return reply if 3 * most >= len(asked) else None


def keywords(text: str) -> list[str]:
    """The stems of the words that carry meaning, in order."""
    words = re.findall(r"[a-z0-9]+", text.lower())
    return [_stem(word) for word in words if word not in STOP_WORDS]


@cache
def _stem(word: str) -> str:
    word = re.sub(r"(?<=..)ie[sd]$", "y", word)
    word = re.sub(r"(?<=..[^s])s$", "", word)
    word = re.sub(r"(?<=...)(ing|ed|e)$", "", word)
    return re.sub(r"([a-z])\1$", r"\1", word)


def _statements(passage: str) -> Iterator[tuple[str, str]]:
    """Each sentence and table cell, with the headings, row name and column name that it has."""
    headings: dict[int, str] = {}
    previous_row: list[str] = []
    columns: list[str] = []
    for line in map(str.strip, passage.splitlines()):
        if heading := re.match(r"(#+) (.*)", line):
            level = len(heading[1])
            headings = {n: text for n, text in headings.items() if n < level} | {level: heading[2]}
            continue
        context = " ".join(headings.values())
        if not line.startswith("|"):
            columns = []
            yield from ((sentence, context) for sentence in re.split(r"(?<=[.?!]) +", line) if line)
        elif set(line) <= set("|-: "):
            columns = previous_row
        else:
            row = previous_row = [cell.strip() for cell in line.strip("|").split("|")]
            for column, cell in zip(columns[1:], row[1:], strict=False):
                yield cell, f"{context} {columns[0]} {row[0]} {column}"
