"""What a view is made of. No text in a block is markup, except a report's Markdown."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

# A terminal sends a warning to standard error. A problem is part of the result.
Tone = Literal["plain", "quiet", "strong", "command", "problem", "warning"]


class Paragraph(NamedTuple):
    text: str
    tone: Tone = "plain"


class Answer(NamedTuple):
    text: str


class Report(NamedTuple):
    markdown: str


class Picture(NamedTuple):
    """`name` is that of an SVG template, and `sketch` stands in for it in plain text."""

    name: str
    sketch: str
    mine: Collection[str]


class Stretch(NamedTuple):
    """A cell that is drawn as a bar. Both figures are shares of its column."""

    left: float
    width: float


class Row(NamedTuple):
    """An `inner` row belongs to the last row above it that is not."""

    cells: Sequence[str | Stretch]
    tone: Tone = "plain"
    inner: bool = False


class Table(NamedTuple):
    """`numbers` are the heads of columns to align right. HTML folds a table under its `title`."""

    rows: Sequence[Row]
    heads: Sequence[str] = ()
    numbers: Collection[str] = ()
    title: str = ""
    folded: bool = False


View = list[Paragraph | Answer | Report | Picture | Table]
