"""A view as plain data: a list of blocks. `html` and `text`, beside this, are its two renderers."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from agent_drills.grading.results import CheckResult, Result


@dataclass(frozen=True)
class Span:
    """A piece of a line. A plain `str` is one too."""

    text: str
    _: KW_ONLY
    tone: str = ""
    """"strong", "quiet" or "code", or a status or state, which gives its colour."""
    markdown: bool = False
    opens: str = ""
    """A file in the workspace, or "#" and a section's name, which makes it a link."""
    in_terminal: str | None = None
    """What a terminal says in its place, such as a command."""


@dataclass(frozen=True)
class Button:
    """Pressing it sends its action and value. A terminal has no buttons."""

    label: str
    action: str
    value: object = ""
    _: KW_ONLY
    confirm: str = ""
    """A question to ask first, which `consent` says yes to."""
    consent: str = ""
    name: str = ""
    """For a screen reader, if the label is not enough."""
    enabled: bool = True
    chosen: bool | None = None
    """For one of several choices."""


@dataclass(frozen=True)
class Bar:
    share: float
    label: str
    tone: str


@dataclass(frozen=True)
class Bars:
    """A small chart within a line. With a `mark`, the name of a share of 1, it is a large one."""

    bars: Sequence[Bar]
    mark: str = ""


@dataclass(frozen=True)
class Meter:
    done: int
    total: int


Piece = str | Span | Button | Bars | Meter
Line = Piece | Sequence[Piece]


@dataclass(frozen=True)
class Text:
    line: Line
    style: Literal[
        "", "quiet", "heading", "subject", "note", "buttons", "day", "today", "until-checked"
    ] = ""


@dataclass(frozen=True)
class Banner:
    tone: str
    title: Line
    detail: Line = ""


@dataclass(frozen=True)
class Prose:
    """An author's Markdown."""

    markdown: str


Language = Literal["python", "diff", "text"]


@dataclass(frozen=True)
class Code:
    text: str
    language: Language = "python"


@dataclass(frozen=True)
class Rules:
    """A result, rule by rule. With `cell_ids`, by place, it has links and Debug buttons."""

    result: Result
    cell_ids: Mapping[str, str] = field(default_factory=dict)
    debugs: bool = True


@dataclass(frozen=True)
class FailedCheck:
    check: CheckResult
    debugs: str | None = None
    """The challenge's id, where a button can add a cell to debug it."""


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Line]]
    """In a grid, a row of two cells heads those below it."""
    _: KW_ONLY
    layout: Literal["grid", "list"] = "grid"
    """In a panel. A list has the first two cells in front, and a last one with no title aside."""
    minor: Sequence[str] = ()
    """The columns of a grid that a narrow panel leaves out."""


@dataclass(frozen=True)
class Box:
    """Blocks that belong together. With a `summary` it is folded, and `key` keeps it unfolded."""

    style: Literal["question", "level", "sides", "side", "debrief", "hints", "answer"]
    body: "View"
    summary: Line = ""
    key: str = ""


Block = Text | Banner | Prose | Code | Rules | FailedCheck | Table | Box
View = Sequence[Block]


def buttons(*pieces: Piece | None) -> Text:
    return Text([piece for piece in pieces if piece], "buttons")


def notes(*texts: str | None) -> list[Text]:
    return [Text(text, "note") for text in texts if text]


def pieces_of(line: Line) -> Sequence[Piece]:
    return [line] if isinstance(line, Piece) else line
