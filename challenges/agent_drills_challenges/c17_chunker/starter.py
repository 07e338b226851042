from typing import NamedTuple


class Passage(NamedTuple):
    text: str
    start: int
    end: int


# Only the stretch rules need these three.
ABBREVIATIONS = (
    *("Dr", "Mr", "Mrs", "Ms", "Prof", "St", "Fig", "vs", "e.g", "i.e"),
    *("Jan", "Feb", "Mar", "Apr", "Jun", "Jul"),
    *("Aug", "Sep", "Sept", "Oct", "Nov", "Dec"),
)
CLOSERS = "\"')”»」』"
WIDE_STOPS = "。\N{FULLWIDTH EXCLAMATION MARK}\N{FULLWIDTH QUESTION MARK}"


def cut_into_passages(
    text: str,
    max_chars: int = 800,
    overlap: int = 0,
) -> list[Passage]:
    """The passages of `text` in order, each as an exact slice of it."""
    raise NotImplementedError
