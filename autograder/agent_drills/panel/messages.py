"""What the browser and a panel say to each other. `make workbench` makes its TypeScript."""

import json
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, Field

from agent_drills.exercises.debugging import Scratch
from agent_drills.grading.submission import Submission, parse_submission
from agent_drills.workspace.again import Edit
from agent_drills.workspace.files import FileVersion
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
    file: FileVersion | None = None

    @property
    def notebook(self) -> Notebook:
        return self.model_dump(exclude={"file"}) | {"nbformat": 4, "nbformat_minor": 5}

    @cached_property
    def submission(self) -> Submission:
        """As `drills grade` would read it from a file, but with places that can be seen."""
        read = parse_submission(json.dumps(self.notebook).encode(), "")
        places = _places([cell.id for cell in self.cells])
        cells = (
            replace(cell, place=places.get(n, cell.place)) for n, cell in enumerate(read.cells)
        )
        return replace(read, cells=tuple(cells))

    @property
    def cell_ids(self) -> dict[str, str]:
        """By `Cell.place`."""
        cells = zip(self.submission.cells, self.cells, strict=True)
        return {graded.place: cell.id for graded, cell in cells}


def _places(ids: list[str]) -> dict[int, str]:
    """By index, counted from the nearest answer. The cells at the top are out of sight."""
    found = ((n, re.fullmatch(r"answer(?:-(\d+))?", cell_id)) for n, cell_id in enumerate(ids))
    answers = {n: f"your answer {m[1] or ''}".strip() for n, m in found if m}
    places = {}
    for index in range(len(ids)) if answers else ():
        nearest = min(answers, key=lambda at: abs(index - at))
        side, distance = "below" if index > nearest else "above", abs(index - nearest)
        cell = f"the cell {side}" if distance == 1 else f"the cell {distance} {side}"
        places[index] = f"{cell} {answers[nearest]}" if distance else answers[nearest]
    return places


class Request(BaseModel):
    action: str = Field(max_length=100)
    """open, view, typed, start, pause, reset or check. Any other is a button's."""
    round: str = ""
    """The round that the browser shows. If another has begun, what it asks no longer applies."""
    page: Page | None = None
    present: bool = False
    """With `view`: the learner is at this notebook. Any other action says so by itself."""
    cell: str = ""
    """With `typed`: the id of the cell."""
    section: str = ""
    """With `check`: the one that is shown."""
    value: str = Field(default="", max_length=2000)
    """A button's."""


@dataclass(frozen=True)
class Timer:
    round: str
    seconds: float
    """When the view was made. The page counts on from there, while it is `running`."""
    running: bool
    par: int
    limit: int
    state: Literal["open", "passed", "ended"]
    resettable: bool
    label: str = ""
    """In place of the page's own words for the clock's phase."""


@dataclass(frozen=True)
class Shown:
    """The round's last verdict, for the top of a section."""

    html: str
    summary: str
    outdated: bool
    """The page's answer is no longer the one that was checked."""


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
    verdict: Shown | None = None
    aside: bool = False
    """On a wide page, it is in the second column."""


@dataclass(frozen=True)
class View:
    title: str
    sections: list[Section]
    timer: Timer | None = None
    notes: list[str] = field(default_factory=list)
    questions: bool = False
    """Its sections are an exercise's questions, and the active cell chooses among them."""
    home: str | None = None
    """The folder whose home page it belongs to, relative to the notebook's."""
    folder: str | None = None
    """For an exercise in plain files: their folder, within the server's root."""


@dataclass(frozen=True)
class Reply:
    """The view after a request, and whatever else came of it."""

    view: View | None = None
    message: str | None = None
    checked: str | None = None
    """The section that has a new verdict."""
    comparison: str | None = None
    """Code to read beside one's own. It is no part of the view, which a widget may save."""
    edit: Edit | None = None
    scratch: Scratch | None = None
    open: str | None = None
    """A new notebook, relative to this one's folder."""
