"""What the browser and a panel say to each other. `workbench/src/panel/messages.ts` mirrors it."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agent_drills.grading.submission import Submission, parse_submission
from agent_drills.practice.records import Clock
from agent_drills.workspace.again import Edit
from agent_drills.workspace.notebooks import Notebook


class PageCell(BaseModel):
    id: str
    cell_type: str
    source: str
    metadata: dict[str, Any] = {}


class Page(BaseModel):
    """A notebook as it is in the browser, saved or not."""

    cells: list[PageCell]
    metadata: dict[str, Any] = {}

    @property
    def notebook(self) -> Notebook:
        return self.model_dump() | {"nbformat": 4, "nbformat_minor": 5}

    @cached_property
    def submission(self) -> Submission:
        """Read just as `drills grade` would read it from a file."""
        return parse_submission(json.dumps(self.notebook).encode(), "")

    @property
    def cell_ids(self) -> dict[str, str]:
        """By `Cell.place`."""
        cells = zip(self.submission.cells, self.cells, strict=True)
        return {graded.place: cell.id for graded, cell in cells}


class Request(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    action: Literal[
        "view",
        "clock",
        "edit",
        "check",
        "hint",
        "reveal",
        "show",
        "again",
        "restore",
        "end",
        "mock",
        "hunt",
        "missed",
        "partly",
        "knew",
    ]
    round: str = ""
    """The round that the browser shows. If another has begun, what it asks may no longer apply."""
    page: Page | None = None
    clock: Clock | None = None
    section: str = ""
    """In a mock interview, the question that is edited or checked."""
    number: int = Field(default=0, ge=0, le=10**6)
    """Of a hint, an attempt or a quiz question, or of a mock interview's minutes."""
    level: int = Field(default=1, ge=1)


@dataclass(frozen=True)
class Timer:
    round: str
    clock: Clock
    par: int
    limit: int
    state: Literal["open", "passed", "ended"]
    resettable: bool


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    html: str
    checkable: bool = False
    """Check applies while this is shown."""
    cells: tuple[str, ...] = ()
    """The ids of the cells that belong to it, with the one to go to first."""
    in_widget: bool = False
    """A notebook's widget leaves out what its cells already show."""


@dataclass(frozen=True)
class View:
    title: str
    sections: list[Section]
    now: float
    timer: Timer | None = None
    notes: list[str] = field(default_factory=list)
    questions: bool = False
    """Its sections are an interview's questions, and the active cell chooses among them."""


@dataclass(frozen=True)
class Shown:
    """A verdict, for the top of a section."""

    section: str
    html: str
    summary: str


@dataclass(frozen=True)
class Reply:
    """The view after a request, and whatever else came of it."""

    view: View | None = None
    message: str | None = None
    verdict: Shown | None = None
    comparison: str | None = None
    """Code to read beside one's own. It is no part of the view, which a widget may save."""
    edit: Edit | None = None
    open: str | None = None
    """A new notebook, relative to this one's folder."""
