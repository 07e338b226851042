"""Model-written answer: cut long words first, then group the pieces by their index.

A long word needs no case of its own in the main loop, but every word becomes an object first.
"""

import re
from enum import IntEnum
from typing import NamedTuple


class Passage(NamedTuple):
    text: str
    start: int
    end: int


class Break(IntEnum):
    WORD = 1
    LINE = 2
    SENTENCE = 3
    PARAGRAPH = 4
    END = 5


class Piece(NamedTuple):
    start: int
    end: int
    kind: Break


def pieces_of(text: str, max_chars: int) -> list[Piece]:
    pieces = []
    for match in re.finditer(rf"(\S{{1,{max_chars}}})(\s*)", text):
        word, gap = match.groups()
        if match.end() == len(text):
            kind = Break.END
        elif gap.count("\n") > 1:
            kind = Break.PARAGRAPH
        elif word[-1] in ".!?":
            kind = Break.SENTENCE
        else:
            kind = Break.LINE if "\n" in gap else Break.WORD
        pieces.append(Piece(match.start(), match.end(1), kind))
    return pieces


def cut_into_passages(text: str, max_chars: int = 800, overlap: int = 0) -> list[Passage]:
    if max_chars < 1 or not 0 <= overlap <= max_chars - 1:
        raise ValueError("Need 0 <= overlap < max_chars")
    pieces = pieces_of(text, max_chars)
    passages = []
    first = new = 0  # The next passage's first piece, and the first that no passage holds yet.
    while new < len(pieces):
        if pieces[new].end - pieces[first].start > max_chars:
            first = new
        start, last = pieces[first].start, new
        for index in range(new, len(pieces)):
            if pieces[index].end - start > max_chars:
                break
            if pieces[index].kind >= pieces[last].kind:
                last = index
        end = pieces[last].end
        passages.append(Passage(text[start:end], start, end))
        new = last + 1
        first = next((i for i in range(first + 1, new) if pieces[i].start >= end - overlap), new)
    return passages
