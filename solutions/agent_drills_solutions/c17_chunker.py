"""Cut a text into passages that fit a size, end at natural breaks and know where they came from."""

import re
from typing import NamedTuple


class Passage(NamedTuple):
    text: str
    start: int
    end: int


ABBREVIATIONS = (
    *("Dr", "Mr", "Mrs", "Ms", "Prof", "St", "Fig", "vs", "e.g", "i.e"),
    *("Jan", "Feb", "Mar", "Apr", "Jun", "Jul"),
    *("Aug", "Sep", "Sept", "Oct", "Nov", "Dec"),
)
CLOSERS = "\"')”»」』"
WIDE_STOPS = "。\N{FULLWIDTH EXCLAMATION MARK}\N{FULLWIDTH QUESTION MARK}"

# A match of each pattern ends at a break. [^\S\n] is any whitespace but a line end.
_PARAGRAPH = r"\S(?=[^\S\n]*\n[^\S\n]*\n)"
_LINE = r"\S(?=[^\S\n]*\n)"
_WORD = r"\S(?=\s)"
_NO_ABBREVIATION = "".join(rf"(?<!\b{re.escape(word)}\.)" for word in ABBREVIATIONS)
# A stop at the end of a word, with any closers after it.
_STOP = rf"[.!?।؟](?=[{CLOSERS}]*\s){_NO_ABBREVIATION}[{CLOSERS}]*"
# A wide stop anywhere, with all the closers after it.
_WIDE_STOP = f"[{WIDE_STOPS}][{CLOSERS}]*(?=[^{CLOSERS}])"
_SENTENCE = f"{_STOP}|{_WIDE_STOP}"

_BEST_FIRST = (_PARAGRAPH, _SENTENCE, _LINE, _WORD)
_UP_TO_BREAK = [re.compile(f".*(?:{pattern})", re.DOTALL) for pattern in _BEST_FIRST]
_SPACE = re.compile(r"\s*")
_WORD_START = re.compile(r"(?<=\s)\S")


def cut_into_passages(text: str, max_chars: int = 800, overlap: int = 0) -> list[Passage]:
    """The passages of `text` in order, each as an exact slice of it."""
    if not 0 <= overlap < max_chars:
        raise ValueError("overlap must be at least 0, and less than max_chars.")

    text = text.rstrip()
    passages = []
    # `fresh` is the first character that no passage holds yet.
    start = fresh = _skip_space(text, 0)
    while fresh < len(text):
        end = _best_break(text, fresh, start + max_chars)
        if end is None:  # No room for a whole word: give up the overlap before cutting the word.
            start = fresh
            end = _best_break(text, fresh, start + max_chars) or start + max_chars
        passages.append(Passage(text[start:end], start, end))

        fresh = _skip_space(text, end)
        repeated = _WORD_START.search(text, max(start + 1, end - overlap), end)
        start = repeated.start() if repeated else fresh
    return passages


def _best_break(text: str, fresh: int, limit: int) -> int | None:
    """The last break of the best kind that lies after `fresh`, and no later than `limit`."""
    if len(text) <= limit:
        return len(text)
    # What follows a break decides its kind, so look as far as the next visible character.
    horizon = _skip_space(text, limit) + 1
    for pattern in _UP_TO_BREAK:
        if match := pattern.match(text, fresh, horizon):
            return match.end()
    return None


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    assert space  # The pattern matches even where there is no whitespace.
    return space.end()
