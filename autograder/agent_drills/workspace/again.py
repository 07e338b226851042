"""Replaces an answer, with the starter or an earlier attempt, after keeping it in the history."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agent_drills.basics.files import write_atomically
from agent_drills.errors import DrillsError
from agent_drills.grading.answers import BETWEEN_CELLS, find_answers
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.submission import Cell, Submission, read_submission
from agent_drills.practice.record import Attempt
from agent_drills.practice.sitting import Sitting
from agent_drills.practice.store import Store
from agent_drills.workspace.merge import find_cell, give_ids, read_notebook, source_of
from agent_drills.workspace.notebooks import (
    FORMAT,
    KEY,
    Notebook,
    NotebookCell,
    build_notebook,
    notebook_text,
)
from agent_drills.workspace.pages import plain_starter


@dataclass(frozen=True)
class Edit:
    """How a notebook is to change, in a file or in an open tab. Cells are counted from 0."""

    rewritten: dict[int, str]
    """The answer cell, unless it has gone, with its new source."""
    added: list[NotebookCell]
    add_at: int
    removed: list[int]
    cleared: list[int]
    """The cells whose outputs were about the old answer."""
    metadata: dict[str, object]
    """The notebook's new `agent_drills` metadata."""


def reset(store: Store, challenge: Challenge, paths: Sequence[Path]) -> None:
    """Bring back the starter in these files, and begin a new round."""
    replace_in_files(store, challenge, paths, None)
    Sitting(store, challenge.id).begin_again()


def restore(store: Store, challenge: Challenge, paths: Sequence[Path], attempt: Attempt) -> None:
    replace_in_files(store, challenge, paths, attempt)
    Sitting(store, challenge.id).begin_again(attempt)


def replace_in_files(
    store: Store, challenge: Challenge, paths: Sequence[Path], attempt: Attempt | None
) -> None:
    """Put the attempt's code, or else the starter, in place of the answer."""
    for path in paths:
        try:
            if path.suffix == ".py":
                present = "".join(cell.source for cell in read_submission(path).cells)
                if "\ufffd" in present:
                    raise DrillsError("It could not be kept letter for letter. Save it as UTF-8.")
                if present.strip() != plain_starter(challenge).strip():
                    Sitting(store, challenge.id).keep(challenge, present)
                write_atomically(path, attempt.code if attempt else plain_starter(challenge))
            else:
                notebook = read_notebook(path)
                _apply(plan_edit(store, challenge, notebook, attempt), notebook)
                write_atomically(path, notebook_text(notebook))
        except DrillsError as error:
            raise DrillsError(f"{path} is left as it is. {error}") from None


def plan_edit(
    store: Store, challenge: Challenge, notebook: Notebook, attempt: Attempt | None
) -> Edit:
    """Keeps the notebook's answer, and says how to put the attempt or the starter in its place."""
    cells: list[NotebookCell] = notebook["cells"]
    answer, check = (_index(notebook, name) for name in ("answer", "check"))
    old = sorted({*answer, *_answer_cells(cells, challenge)})
    present = BETWEEN_CELLS.join(source_of(cells[index]) for index in old) + "\n"
    Sitting(store, challenge.id).keep(challenge, present)

    first, *more = (attempt.code if attempt else challenge.starter).strip().split(BETWEEN_CELLS)
    fresh = find_cell(build_notebook(challenge), "answer") or {}
    added = [fresh | {"id": secrets.token_hex(4), "metadata": {}, "source": part} for part in more]
    ours = notebook["metadata"].get(KEY) or {"format": FORMAT}
    return Edit(
        rewritten=dict.fromkeys(answer, first),
        added=added if answer else [fresh | {"source": first}, *added],
        add_at=answer[0] + 1 if answer else check[0] if check else len(cells),
        removed=[index for index in old if index not in answer],
        cleared=[*answer, *check],
        metadata=ours | {"replaced_at": time.time()},
    )


def replaced_at(notebook: Notebook) -> float:
    """When its answer was last replaced. A tab with an earlier time than its file is outdated."""
    match notebook["metadata"].get(KEY):
        case {"replaced_at": float(at) | int(at)}:
            return at
    return 0


def _apply(edit: Edit, notebook: Notebook) -> None:
    cells: list[NotebookCell] = notebook["cells"]
    for index, source in edit.rewritten.items():
        cells[index]["source"] = source.splitlines(keepends=True)
    for index in edit.cleared:
        cells[index].update(outputs=[], execution_count=None)
    before, after = (
        [cell for index, cell in part if index not in edit.removed]
        for part in (enumerate(cells[: edit.add_at]), enumerate(cells[edit.add_at :], edit.add_at))
    )
    notebook["cells"] = [*before, *edit.added, *after]
    notebook["metadata"][KEY] = edit.metadata
    give_ids(notebook)


def _index(notebook: Notebook, name: str) -> list[int]:
    """Of our code cell with this name: a list of one, or of none if it has gone."""
    found = find_cell(notebook, name)
    if found is None or found.get("cell_type") != "code":
        return []
    return [index for index, cell in enumerate(notebook["cells"]) if cell is found]


def _answer_cells(cells: list[NotebookCell], challenge: Challenge) -> set[int]:
    """Each cell that holds a try at the answer, or a part of the answer."""
    code = tuple(
        Cell(source_of(cell), str(index))
        for index, cell in enumerate(cells)
        if cell.get("cell_type") == "code"
    )
    places = {cell.place for cell in code if _is_a_try(cell, challenge)}
    for answer in find_answers(Submission("", code), [challenge]):
        used = (statement.cell for statement in answer.statements if not statement.is_import)
        # Every file that a notebook writes comes along with an answer, whether it is used or not.
        places |= {cell.place for cell in used if not cell.source.startswith("%%writefile")}
    return set(map(int, places))


def _is_a_try(cell: Cell, challenge: Challenge) -> bool:
    return any(
        answer.broken or any(s.binds.intersection(challenge.defines) for s in answer.statements)
        for answer in find_answers(Submission("", (cell,)), [challenge])
    )
