"""Brings a learner's notebook up to date with a newly built one, and loses nothing of theirs."""

import copy
import json
import re
import secrets
from pathlib import Path

from agent_drills.errors import DrillsError
from agent_drills.grading.submission import read_submission
from agent_drills.workspace.notebooks import FORMAT, KEY, Notebook, NotebookCell, digest

_OLD_TOURS = re.compile(r"\bagent_drills\.tours\b")


def read_notebook(path: Path) -> Notebook:
    """Raises `DrillsError`, with a message that does not name the file, unless we can edit it."""
    read_submission(path)  # For its limits, and its words for a file that is no notebook.
    try:
        notebook: Notebook = json.loads(path.read_bytes())
        newer = notebook.setdefault("metadata", {}).get(KEY, {}).get("format", 0) > FORMAT
        editable = notebook["nbformat"] == 4 and all(
            isinstance(cell.setdefault("metadata", {}), dict) for cell in notebook["cells"]
        )
    except (ValueError, TypeError, KeyError, AttributeError):
        newer = editable = False
    if newer:
        raise DrillsError("It is from a newer agent-drills.")
    if not editable:
        raise DrillsError("It is not a valid notebook of format 4. Open it, and save it again.")
    return notebook


def source_of(cell: NotebookCell) -> str:
    return "".join(cell.get("source") or "")


def find_cell(notebook: Notebook, name: str) -> NotebookCell | None:
    """By its id or, since Colab drops those, by nbgrader's. Of copies, the first."""
    cells: list[NotebookCell] = notebook["cells"]
    by_id = (cell for cell in cells if cell.get("id") == name)
    graded = (c for c in cells if (c["metadata"].get("nbgrader") or {}).get("grade_id") == name)
    return next(by_id, None) or next(graded, None)


def refreshed(theirs: Notebook, fresh: Notebook, keep_edited_text: bool = False) -> Notebook:
    """A cell that is as we wrote it is renewed. One that the learner changed or added is kept.

    With `keep_edited_text`, a statement that an instructor reworded gets no new one beside it.
    """
    notebook = copy.deepcopy(theirs)
    cells: list[NotebookCell] = notebook["cells"]
    if not any(find_cell(notebook, new["id"]) for new in fresh["cells"]):
        raise DrillsError("It has none of the cells that agent-drills writes.")
    position = 0
    for new in copy.deepcopy(fresh["cells"]):
        is_answer = new["metadata"]["nbgrader"]["solution"]
        old = find_cell(notebook, new["id"])
        if old is None:
            if is_answer:  # A new starter could replace an answer that was moved elsewhere.
                position = len(cells)
            else:
                cells.insert(position, new)
                position += 1
            continue
        index = next(i for i, cell in enumerate(cells) if cell is old)
        position = index + 1
        if source_of(old) == source_of(new):
            continue
        if _is_as_written(old):
            # An answer's cell goes on naming its round.
            new["metadata"][KEY] = old["metadata"][KEY] | new["metadata"][KEY]
            cells[index] = new
        elif keep_edited_text and new["cell_type"] == "markdown":
            continue
        elif not new["metadata"]["editable"]:  # Not every editor keeps a locked cell locked.
            cells[index : index + 1] = [new, old | {"id": secrets.token_hex(4), "metadata": {}}]
            position += 1
    if cells != theirs["cells"]:
        give_ids(notebook)
    return notebook


def migrate_imports(notebook: Notebook) -> bool:
    """The first release's tours were in `agent_drills.tours`. Gives whether any cell named it."""
    cells = [c for c in notebook["cells"] if c.get("cell_type") == "code"]
    outdated = [cell for cell in cells if _OLD_TOURS.search(source_of(cell))]
    for cell in outdated:
        source = _OLD_TOURS.sub("agent_drills.agents.notebook", source_of(cell))
        if _is_as_written(cell):
            cell["metadata"][KEY]["written"] = digest(source)
        cell["source"] = source.splitlines(keepends=True)
    return bool(outdated)


def _is_as_written(cell: NotebookCell) -> bool:
    return (cell["metadata"].get(KEY) or {}).get("written") == digest(source_of(cell))


def give_ids(notebook: Notebook) -> None:
    """A cell with an id needs format 4.5, in which every cell needs one."""
    notebook["nbformat_minor"] = max(notebook.get("nbformat_minor", 0), 5)
    for cell in notebook["cells"]:
        cell.setdefault("id", secrets.token_hex(4))
