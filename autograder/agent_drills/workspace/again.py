"""Replaces an answer, with the starter or an earlier attempt, after keeping it in the history.

From then on the answer's cell names its round. So whatever brings old code back, such as Undo or
an old copy of the file, brings its round back too, and that code never passes as a review.
"""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
    KEY,
    Notebook,
    NotebookCell,
    build_notebook,
    notebook_text,
)
from agent_drills.workspace.pages import plain_starter


@dataclass(frozen=True)
class Rewrite:
    index: int
    source: str
    metadata: dict[str, Any]


@dataclass(frozen=True)
class Edit:
    """How a notebook is to change, in a file or in an open tab. Cells are counted from 0."""

    rewritten: list[Rewrite]
    """The answer cell, unless it has gone."""
    added: list[NotebookCell]
    add_at: int
    removed: list[int]
    cleared: list[int]
    """The cells whose outputs were about the old answer."""


def reset(store: Store, challenge: Challenge, paths: Sequence[Path]) -> None:
    """Bring back the starter in these files, and begin a new round."""
    restore(store, challenge, paths, None)


def restore(
    store: Store, challenge: Challenge, paths: Sequence[Path], attempt: Attempt | None
) -> None:
    """Put the attempt's code, or else the starter, in place of the answer in these files."""
    sitting = Sitting(store, challenge.id)
    notebooks = {path: _keep_file(sitting, challenge, path) for path in paths}
    before = sitting.round.id
    sitting.begin_again(attempt)
    try:
        for path, notebook in notebooks.items():
            if notebook is None:
                write_atomically(path, attempt.code if attempt else plain_starter(challenge))
            else:
                _apply(_plan_edit(challenge, notebook, attempt, sitting.round.id), notebook)
                write_atomically(path, notebook_text(notebook))
    except (DrillsError, OSError):
        sitting.return_to(before)
        raise


def restore_in_page(
    sitting: Sitting, challenge: Challenge, notebook: Notebook, attempt: Attempt | None
) -> Edit:
    """If the page never makes this edit, its answer still names the old round."""
    keep_answer(sitting, challenge, notebook)
    sitting.begin_again(attempt)
    return _plan_edit(challenge, notebook, attempt, sitting.round.id)


def keep_answer(sitting: Sitting, challenge: Challenge, notebook: Notebook) -> None:
    sources = (source_of(notebook["cells"][index]) for index in _to_replace(notebook, challenge))
    round_id = round_of(sitting, answer_metadata(notebook))
    sitting.keep(challenge, BETWEEN_CELLS.join(sources) + "\n", round_id)


def answer_metadata(notebook: Notebook) -> dict[str, Any]:
    metadata: dict[str, Any] = (find_cell(notebook, "answer") or {}).get("metadata", {})
    return metadata


def round_of(sitting: Sitting, metadata: Mapping[str, Any]) -> str:
    """Of the answer whose cell has this metadata. If that cannot tell, the present one."""
    match metadata.get(KEY):
        case {"round": str(named)}:
            return named if named in sitting.round_ids else sitting.round.id
        case {"written": _}:  # As `drills init` wrote it.
            return sitting.first_round_id
    return sitting.round.id


def _keep_file(sitting: Sitting, challenge: Challenge, path: Path) -> Notebook | None:
    """Gives what it holds, if it is a notebook."""
    try:
        if path.suffix != ".py":
            keep_answer(sitting, challenge, notebook := read_notebook(path))
            return notebook
        present = "".join(cell.source for cell in read_submission(path).cells)
        if "\ufffd" in present:
            raise DrillsError("It could not be kept letter for letter. Save it as UTF-8.")
        if present.strip() != plain_starter(challenge).strip():
            sitting.keep(challenge, present)
        return None
    except DrillsError as error:
        raise DrillsError(f"{path} is left as it is. {error}") from None


def _plan_edit(
    challenge: Challenge, notebook: Notebook, attempt: Attempt | None, round_id: str
) -> Edit:
    answer, example, check = (_index(notebook, name) for name in ("answer", "example", "check"))
    first, *more = (attempt.code if attempt else challenge.starter).strip().split(BETWEEN_CELLS)
    fresh = find_cell(build_notebook(challenge), "answer") or {}
    ours = {KEY: fresh["metadata"][KEY] | {"round": round_id}}
    added = [fresh | {"id": secrets.token_hex(4), "metadata": {}, "source": part} for part in more]
    if not answer:
        added.insert(0, fresh | {"source": first, "metadata": fresh["metadata"] | ours})
    return Edit(
        rewritten=[Rewrite(index, first, answer_metadata(notebook) | ours) for index in answer],
        added=added,
        add_at=answer[0] + 1 if answer else [*example, *check, len(notebook["cells"])][0],
        removed=[index for index in _to_replace(notebook, challenge) if index not in answer],
        cleared=[*answer, *example, *check],
    )


def _apply(edit: Edit, notebook: Notebook) -> None:
    cells: list[NotebookCell] = notebook["cells"]
    for new in edit.rewritten:
        cells[new.index].update(source=new.source.splitlines(keepends=True), metadata=new.metadata)
    for index in edit.cleared:
        cells[index].update(outputs=[], execution_count=None)
    before, after = (
        [cell for index, cell in part if index not in edit.removed]
        for part in (enumerate(cells[: edit.add_at]), enumerate(cells[edit.add_at :], edit.add_at))
    )
    notebook["cells"] = [*before, *edit.added, *after]
    give_ids(notebook)


def _to_replace(notebook: Notebook, challenge: Challenge) -> list[int]:
    return sorted({*_index(notebook, "answer"), *_answer_cells(notebook["cells"], challenge)})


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
