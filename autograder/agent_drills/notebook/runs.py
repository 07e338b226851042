"""The last run of each cell, which is what a Check cell grades.

JupyterLab, VS Code and Colab say which cell they run. nbgrader does not, and runs each just once.
"""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import ExecutionInfo

from agent_drills.grading.submission import Cell, Submission


@dataclass(frozen=True)
class CellRun:
    number: int
    source: str
    at: float
    """For one that came before the recording, the time when that began."""
    cell_id: str | None = None
    before_recording: bool = False
    metadata: dict[str, Any] = field(default_factory=dict, compare=False)
    """JupyterLab sends the cell's own."""

    @property
    def place(self) -> str:
        return f"cell [{self.number}]"


@dataclass(frozen=True)
class Saved:
    """The notebook's file."""

    submission: Submission
    at: float


_runs: list[CellRun] = []


def begin_recording() -> None:
    """IPython's history has the runs before this one, but not which cells they were."""
    if (shell := get_ipython()) is None:
        return
    history = shell.history_manager.input_hist_raw if shell.history_manager else []

    def record(info: ExecutionInfo) -> None:
        metadata = _request_metadata()
        deleted = metadata.get("deletedCells") or ()
        _runs[:] = [run for run in _runs if run.cell_id not in deleted]
        if info.store_history and info.raw_cell:  # Else a magic or a front end's helper ran it.
            _add(CellRun(len(history), info.raw_cell, time.time(), _cell_id(), metadata=metadata))

    *earlier, (number, present) = list(enumerate(history)) or [(0, "")]
    _runs[:] = [CellRun(n, source, time.time(), before_recording=True) for n, source in earlier]
    _runs.append(CellRun(number, present, time.time(), _cell_id()))
    shell.events.register("pre_run_cell", record)


def last_runs(names: Sequence[str], saved: Saved | None, replaced_at: float = 0) -> list[CellRun]:
    """`names` are those that the answer defines. It was reset or restored at `replaced_at`.

    A cell that was run again stands both where it first ran and where it last did, as it is now:
    the cells in between may need its names, and it may need theirs.
    """
    defining = re.compile(rf"\b(?:class|def)\s+(?:{'|'.join(names)})\b", re.IGNORECASE)
    runs = [run for run in _runs if run.at > replaced_at or not defining.search(run.source)]
    if any(run.cell_id for run in runs):
        runs = [run for run in runs if not _is_outdated(run, runs, defining, saved)]
    last = {run.cell_id: run for run in runs if run.cell_id}
    first = {run.cell_id: run for run in reversed(runs) if run.cell_id}
    ordered: list[CellRun] = []
    for run in runs:
        if not run.cell_id:
            ordered.append(run)
        elif run in (first[run.cell_id], last[run.cell_id]) and ordered[-1:] != [last[run.cell_id]]:
            ordered.append(last[run.cell_id])
    return ordered


def answer_metadata(replaced_at: float) -> dict[str, Any]:
    """Of the answer's cell when it was last run, unless it has been replaced since."""
    runs = (run for run in reversed(_runs) if run.cell_id == "answer" and run.at > replaced_at)
    return next((run.metadata for run in runs), {})


def filenames() -> dict[str, str]:
    """What IPython and JupyterLab's debugger call each cell that was run, by its place."""
    if (shell := get_ipython()) is None:
        return {}
    return {run.place: shell.compile.cache(run.source, run.number, run.source) for run in _runs}


def as_submission(runs: Sequence[CellRun]) -> Submission:
    return Submission("", tuple(Cell(run.source, run.place) for run in runs))


def _add(run: CellRun) -> None:
    """A run from before the recording that has the same text was of the same cell."""
    for index, earlier in enumerate(_runs):
        if earlier.before_recording and earlier.source == run.source and run.cell_id:
            _runs[index] = replace(earlier, cell_id=run.cell_id, before_recording=False)
    _runs.append(run)


def _is_outdated(
    run: CellRun, runs: list[CellRun], defining: re.Pattern[str], saved: Saved | None
) -> bool:
    """Whether a run from before the recording was of a cell that has changed since."""
    if not run.before_recording:
        return False
    if saved and saved.at > run.at:
        return all(cell.source.strip() != run.source.strip() for cell in saved.submission.cells)
    # With no newer file to tell, a later try at the answer is taken for the same cell.
    later = (other.source for other in runs if other.number > run.number)
    return bool(defining.search(run.source)) and any(map(defining.search, later))


def _cell_id() -> str | None:
    metadata = _request_metadata()
    cell_id: str | None = metadata.get("cellId") or (metadata.get("colab") or {}).get("cell_id")
    return cell_id


def _request_metadata() -> dict[str, Any]:
    request = getattr(get_ipython(), "parent_header", None) or {}
    return request.get("metadata") or {}
