"""The notebook that the formgrader shows: the released one, with a student's work in it."""

import json
import stat
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from agent_drills.course.attempts import Work
from agent_drills.course.keeping.readings import Readings
from agent_drills.course.nbgrader_course import ANSWER_CELL, CHECK_CELL
from agent_drills.course.nbgrader_course.course import Released, grade_id
from agent_drills.course.rounding import exact, rounded, share_met
from agent_drills.grading.results import Result
from agent_drills.grading.submission import LARGEST_FILE, MOST_CELLS
from agent_drills.views.html import render_html, stylesheet
from agent_drills.views.text import render_plain
from agent_drills.workspace.notebooks import POINTS, notebook_text


@dataclass(frozen=True)
class Marked:
    """One student's notebook, graded."""

    result: Result
    text: str
    """For `autograded/`."""
    unanswered: set[str]
    """The grade ids of the solution cells that are as they were released."""


class _Cell(NamedTuple):
    grade_id: str
    is_markdown: bool
    source: str


def mark(
    released: Released, work: Work, readings: Readings, folder: Path, publish_hidden: bool
) -> Marked:
    """It starts from the released notebook, so a damaged copy cannot break the formgrader."""
    challenge = released.challenge
    causes = (f"{Path(r.source).name}: {r.notes[0]}" for r in work.unreadable)
    notes = ("No answer was found.", *causes)
    result = Result(str(folder), challenge.id, "not_started", notes=notes)
    theirs = _cells_in(folder / f"{released.name}.ipynb")
    code = ""
    if choice := work.choices.get(challenge.id):
        result, found = choice.result, choice.attempt.found
        code = readings.code(found).strip("\n") if found.started else ""
        theirs = theirs or _cells_in(folder / found.path)
    # An instructor may have added questions that are graded by hand.
    sources = {cell.grade_id: cell.source for cell in theirs}
    if code.strip():
        sources[ANSWER_CELL] = code
    notebook = json.loads(released.text)
    own_notes = _own_notes(theirs, notebook["cells"])
    cells, unanswered = list(own_notes[""]), set()
    for cell in notebook["cells"]:
        if grade_id(cell) == CHECK_CELL:
            shown = result if publish_hidden else result.concealed()
            cell["outputs"] = _outputs(shown, cell["metadata"]["nbgrader"]["points"])
        elif cell["metadata"].get("nbgrader", {}).get("solution"):
            given = "".join(cell["source"])
            source = sources.get(grade_id(cell), given).encode(errors="replace").decode()
            cell["source"] = source.splitlines(keepends=True)
            if source == given:
                unanswered.add(grade_id(cell))
        cells += [cell, *(own_notes[grade_id(cell)] if grade_id(cell) else ())]
    return Marked(result, notebook_text(notebook | {"cells": cells}), unanswered)


def points_earned(result: Result, points: float) -> float:
    """Out of 100 it has one decimal, as the Check cell gives it to stock `nbgrader autograde`."""
    return rounded(share_met(result, stretch=False) * exact(points), 1 if points == POINTS else 2)


def _cells_in(path: Path) -> list[_Cell]:
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        status = path.lstat()
        if stat.S_ISREG(status.st_mode) and status.st_size <= LARGEST_FILE:
            cells = from_json(path.read_text(encoding="utf-8-sig"))["cells"][:MOST_CELLS]
            return [
                _Cell(grade_id(cell), cell.get("cell_type") == "markdown", "".join(cell["source"]))
                for cell in cells
            ]
    return []


def _own_notes(theirs: list[_Cell], released: list[Any]) -> dict[str, list[dict[str, Any]]]:
    """The Markdown cells that a student added, by the grade id of the cell that they follow."""
    ids = {grade_id(cell) for cell in released} - {""}
    # An editor may drop the metadata. A released cell is then known by its text.
    by_text = {"".join(cell["source"]).strip(): grade_id(cell) for cell in released}
    notes = defaultdict(list)
    after = ""
    for number, cell in enumerate(theirs):
        if cell.grade_id in ids or cell.source.strip() in by_text:
            after = cell.grade_id if cell.grade_id in ids else by_text[cell.source.strip()] or after
        elif cell.is_markdown and cell.source.strip():
            note = {"cell_type": "markdown", "id": f"student-note-{number}", "metadata": {}}
            notes[after].append(note | {"source": cell.source})
    return notes


def _outputs(result: Result, points: float) -> list[dict[str, Any]]:
    html = f'<style>{stylesheet()}</style><div class="drills">{render_html(result)}</div>'
    verdict = {"text/html": html, "text/plain": render_plain(result)}
    earned = {"text/plain": str(points_earned(result, points))}
    return [
        {"output_type": "display_data", "metadata": {}, "data": verdict},
        {"output_type": "execute_result", "metadata": {}, "data": earned, "execution_count": None},
    ]
