"""Writes an assignment's folder for students: one for all, or one for each."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from agent_drills.course.downloads.spreadsheet import column_name, read_sheet, tidy_id
from agent_drills.course.reports.feedback import page_names
from agent_drills.course.student_copies import copy_for_students
from agent_drills.errors import DrillsError
from agent_drills.exercises.assigned import write_handout
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.tasks import Task
from agent_drills.workspace.scaffold import Changes


def folders_for(challenges: Sequence[Challenge], out: Path, listed: Path | None) -> dict[str, Path]:
    """By each student's id, or by "" if all get the same."""
    if listed is None:
        for varied in varying(challenges):
            raise DrillsError(
                f"{varied.id} differs by student. Name them with --students FILE: a list of their "
                "ids, or a CSV file with a column called student."
            )
        return {"": out}
    sheet = read_sheet(listed)
    headers = list(map(column_name, sheet.rows[0]))
    if "student" not in headers and headers[1:]:
        raise DrillsError(f"{listed} has no column called student.")
    column, first = (headers.index("student"), 1) if "student" in headers else (0, 0)
    cells = (sheet.cell(row, column) for row in range(first, len(sheet.rows)))
    names = page_names(dict.fromkeys(map(tidy_id, filter(None, cells))))
    return {student: out / name.removesuffix(".html") for student, name in names.items()}


def varying(challenges: Sequence[Challenge]) -> Iterator[Challenge]:
    return (c for c in challenges if isinstance(c, Task) and c.variant_for(""))


def hand_out(
    challenges: Sequence[Challenge], folder: Path, student: str, install: str | None
) -> Changes:
    return write_handout(folder, copy_for_students(challenges, folder), student, install)
