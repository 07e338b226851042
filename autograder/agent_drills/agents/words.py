"""Rules of thumb about English text, for search and for the offline model."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache

import snowballstemmer

from agent_drills_solutions.c17_chunker import ABBREVIATIONS

_COMMON = """
    a about all also an and any are as at be been being but by can could d did do does for from
    give had has have he her his how i if in into is it its ll long m many me much my no not of on
    or our please re s say says she should so some t tell than that the their them then there these
    they this those to us ve was we were what when where which who whom whose why will with would
    you your compare explain find investigate report research summarise summarize
"""
_COMMON_WORDS = frozenset(_COMMON.split())
_WORD = re.compile(r"[^\W_]+(?:(?<=\d)[.,]\d[^\W_]*)*")  # "4.2" is one word, not a 4 and a 2.
_THOUSANDS_COMMA = re.compile(r"(?<=\d),(?=\d{3}\b)")
# The space after a stop that ends no sentence: "Dr. Smith", "J. Smith" or "approx. five".
_AFTER_ABBREVIATION = "|".join(rf"(?<=\b{re.escape(word)}\.)" for word in ABBREVIATIONS)
MID_SENTENCE = re.compile(rf"(?<=[.!?])(?:{_AFTER_ABBREVIATION}|(?<=\b[A-Z]\.)|(?=\s+[a-z]))\s")
# After a stop, a blank line or a heading, and before a list item, a table row or a heading.
_SENTENCE_BREAK = re.compile(
    rf"(?<=[.!?])(?!{MID_SENTENCE.pattern})\s|\n[ \t]*\n|^#+ .*|^[ \t]*(?:[-*+>]|\d+\.) |\n(?=\|)",
    re.M,
)
_NEXT_QUESTION = re.compile(
    r"(?<=[?;])\s+|,?\s+and\s+(?=(?:what|why|how|who|when|where|which)\b)", re.I
)
_ASKING = re.compile(
    r"^(?:(?:please|and|can you|what is|what's|what does|how much is|calculate|compute|work out"
    r"|evaluate)[,:]? )+(?:the )?|(?:,? please| equal)?[ ?.!;=]{0,4}$"
)
_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_FIGURE_WITH_SCALE = re.compile(rf"(?<![\d.])(\d*\.\d+|\d+) ({'|'.join(_SCALES)})\b")
_CURRENCIES = (r"\$| dollars?\b", r"\u20ac| euros?\b", r"\u00a3| pounds?\b")
_OPERATORS = {
    r"\bplus\b": "+",
    r"\bminus\b|(?<=\d)-(?=\d)": " - ",
    r"\b(times|multiplied by)\b|(?<=[\d)] )x(?= [\d(])|\u00d7": "*",
    r"\bdivided by\b|\u00f7": "/",
    r"\bto the power of\b|\^": "**",
    r"\b(?:the )?square root of ([\d.]*\d)": r"sqrt(\1)",
    # After a division or a power, a percentage needs brackets to stay one number.
    r"(/|\*\*) ?([\d.]+) ?(?:%|per ?cent) of ([\d.]+)": r"\1 (\2 / 100 * \3)",
    r" ?(%|per ?cent) of\b": " / 100 *",
}
# "7 % 3" and "7%3" ask for a remainder. In "200 * 15% - 5" the sign means a percentage.
_REMAINDER = r"(?<= )%(?= ?[\d(])|%(?=\d)"
_ARITHMETIC = re.compile(
    rf"(?:[\d.+\-*/() ]|{_REMAINDER}|abs|round|sqrt|log|sin|cos|pi)+(?<![-+*/(])"
)
_OPERATION = re.compile(r"[\d)i] ?(?:[-+*/]|% ?\d)|[a-z]\(")
_OPERATOR_HINT = re.compile(r"[+*%^\u00d7\u00f7]|\b(plus|minus|times|divided|per ?cent)\b", re.I)


def keywords(text: str) -> list[str]:
    """The words that say what `text` is about, in lower case, each once."""
    words = _WORD.findall(unicodedata.normalize("NFC", text).lower())
    return list(dict.fromkeys(word for word in words if word not in _COMMON_WORDS))


def terms(text: str) -> list[str]:
    """What a search compares: each keyword, as often as it occurs, without accents or ending."""
    words = _WORD.findall(unicodedata.normalize("NFC", text).lower())
    return [_stem(word) for word in words if word not in _COMMON_WORDS]


def stems(text: str) -> set[str]:
    """The different terms of `text`, so that "prices" meets "priced"."""
    return set(terms(text))


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """By Porter's algorithm, as in FTS5. A stemmer has state, so threads cannot share one."""
    bare = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    return str(snowballstemmer.stemmer("porter").stemWord(_THOUSANDS_COMMA.sub("", bare)))


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence, list item and table row starts and ends. Headings are left out."""
    start = 0
    breaks = (found.span() for found in _SENTENCE_BREAK.finditer(text))
    for end, next_start in [*breaks, (len(text), len(text))]:
        if _WORD.search(text, start, end):
            yield start, end
        start = next_start


def sentences(text: str) -> list[str]:
    """The sentences, list items and table rows of `text`, each on one line."""
    return [" ".join(text[start:end].split()) for start, end in sentence_spans(text)]


def split_question(text: str) -> list[str]:
    """The separate things that `text` asks."""
    return [part.strip() for part in _NEXT_QUESTION.split(" ".join(text.split())) if part.strip()]


def arithmetic_in(text: str) -> str | None:
    """The sum that `text` asks for, as an expression: "15% of 80" gives "15 / 100 * 80".

    Every word must be understood. To drop one, such as "lakh" or "half", would give a wrong result.
    """
    text = _ASKING.sub("", " ".join(text.lower().split()))
    text = _FIGURE_WITH_SCALE.sub(_in_full, _THOUSANDS_COMMA.sub("", text))
    if currency := next((signs for signs in _CURRENCIES if re.search(signs, text)), None):
        text = re.sub(currency, "", text)  # A second currency stays, and so makes it no sum.
    for words, symbol in _OPERATORS.items():
        text = re.sub(words, symbol, text)
    expression = " ".join(text.split())
    is_sum = _ARITHMETIC.fullmatch(expression) and _OPERATION.search(expression)
    return expression if is_sum else None


def hints_at_a_sum(text: str) -> bool:
    """Whether `text` has a figure and an operator, as "20% off 80" has."""
    return bool(re.search(r"\d", text) and _OPERATOR_HINT.search(text))


def _in_full(scaled: re.Match[str]) -> str:
    return f"{Decimal(scaled[1]).scaleb(_SCALES[scaled[2]]):f}"
