"""Model-written answer: list the breaks of each kind once, and bisect the lists.

Each cut takes only a few binary searches, but every break of the text is held in memory.
"""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple


class Passage(NamedTuple):
    text: str
    start: int
    end: int


def cut_into_passages(text: str, max_chars: int = 800, overlap: int = 0) -> list[Passage]:
    if overlap not in range(max_chars):
        raise ValueError(f"overlap {overlap} does not suit max_chars {max_chars}")
    size = len(text.rstrip())
    starts = [word.start() for word in re.finditer(r"\S+", text)]
    patterns = (r"\S(?=\s*\n\s*\n)", r"[.!?](?=\s)|。", r"\S(?=\s*\n)", r"\S(?=\s)")
    # Best first: the end of the text, then paragraphs, sentences, lines and words.
    kinds = [[size], *([m.end() for m in re.finditer(p, text)] for p in patterns)]

    def last_break(after: int, limit: int) -> int:
        """The last break of the best kind in that range, or 0 if there is none."""
        for ends in kinds:
            index = bisect_right(ends, limit)
            if index and ends[index - 1] > after:
                return ends[index - 1]
        return 0

    passages: list[Passage] = []
    end = 0
    while end < size:
        fresh = starts[bisect_left(starts, end)] if text[end].isspace() else end
        start = fresh
        if passages:
            index = bisect_left(starts, max(passages[-1].start + 1, end - overlap))
            if index < len(starts) and last_break(end, starts[index] + max_chars):
                start = min(fresh, starts[index])
        end = last_break(fresh, start + max_chars) or start + max_chars
        passages.append(Passage(text[start:end], start, end))
    return passages
