"""What to quote for a question, when nothing can read: the best passage, and what it lacks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from agent_drills.agents.sources.search import Hit
from agent_drills.agents.words import keywords, sentence_spans, stems, terms
from agent_drills_solutions.c17_chunker import cut_into_passages
from agent_drills_solutions.c18_hybrid_search import score_bm25

ROOM = 700  # Characters for the quotes on one question, with their sources.

_LONGEST_SENTENCE = 600
_NAME = re.compile(r"(?<= )[A-Z]\w+")
_FIGURE = re.compile(r"\d|^(fourth|fifth|sixth|seventh|eighth|ninth|tenth)$")
_WRAPPED_LINE = re.compile(r"(?<=[^\n]{60})\n(?=[^\W\d]|\d+[^\d.])")


@dataclass(frozen=True)
class Fit:
    """How well quotes fit a question, by its words. Even a full fit may be no answer."""

    missing: list[str]
    doubtful: bool  # They lack a name or a figure of the question, or half of its words.
    off_topic: bool  # They lack all of its figures, or have just one of its many words.


def best_quotes(question: str, hits: Sequence[Hit], room: int = ROOM) -> list[Hit]:
    """Part of the first hit and, while there is room, of any that fits as well or adds a word."""
    wanted = stems(question)
    quotes: list[Hit] = []
    covered: set[str] = set()
    for hit in hits:
        room_for_text = room - len(f" [{hit.source}]\n\n")
        text = _best_stretch(wanted, hit.text, room_for_text)
        shared = wanted & stems(f"{hit.title} {text}")
        is_new = not any(text in quote.text or quote.text in text for quote in quotes)
        helps = bool(shared - covered) or len(shared) >= max(len(covered), 1)
        if text and (not quotes or (is_new and helps and len(text) <= room_for_text)):
            quotes.append(replace(hit, text=text))
            covered |= shared
            room = room_for_text - len(text)
    return quotes


def fit_of(question: str, quotes: Sequence[Hit], hits: Sequence[Hit]) -> Fit:
    """A word counts as found if any hit from a quoted source has it, as in a heading."""
    quoted = {quote.source for quote in quotes}
    read = stems(" ".join(f"{h.source} {h.title} {h.text}" for h in hits if h.source in quoted))
    asked = keywords(question)
    missing = [word for word in asked if not stems(word) <= read]
    figures = set(filter(_FIGURE.search, asked))
    names = {name.lower() for name in _NAME.findall(question)}
    found = len(asked) - len(missing)
    return Fit(
        missing,
        doubtful=bool(missing) and (found <= len(missing) or bool((figures | names) & {*missing})),
        off_topic=bool(figures and figures <= {*missing}) or found < min(2, len(missing)),
    )


def _best_stretch(wanted: set[str], text: str, room: int) -> str:
    """The sentence that best matches `wanted`, with as many of its neighbours as fit."""
    if not (spans := list(_short_spans(text))):
        return ""
    scores = score_bm25(sorted(wanted), [terms(text[start:end]) for start, end in spans])
    best = scores.index(max(scores))

    def fits(first: int, last: int) -> bool:
        return first >= 0 and last < len(spans) and spans[last][1] - spans[first][0] <= room

    stretches, first = [(best, best)], best
    while fits(first, last := best):
        while fits(first, last + 1):
            last += 1
        stretches.append((first, last))
        first -= 1
    # The most matches, then the most sentences, and then what follows before what precedes.
    first, last = max(stretches, key=lambda s: (sum(scores[s[0] : s[1] + 1]), s[1] - s[0], s[0]))
    line_start = text.rfind("\n", 0, start := spans[first][0]) + 1
    if text[line_start:start].strip() in ("-", "*"):  # A list's first item keeps its mark too.
        start = line_start
    return _tidy(text[start : spans[last][1]])


def _short_spans(text: str) -> Iterator[tuple[int, int]]:
    """Sentences, except that a very long one, such as a block of code, comes in pieces."""
    for start, end in sentence_spans(text):
        if end - start <= _LONGEST_SENTENCE:
            yield start, end
        else:
            for piece in cut_into_passages(text[start:end], _LONGEST_SENTENCE // 4):
                yield start + piece.start, start + piece.end


def _tidy(text: str) -> str:
    """Joins the lines of wrapped prose. Paragraphs, lists and code keep their breaks."""
    return _WRAPPED_LINE.sub(" ", text.strip())
