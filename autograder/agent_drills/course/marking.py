"""Writes the sheets for marking by hand. It adds students and columns, and changes no mark."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from urllib.parse import quote

from agent_drills.course.downloads.spreadsheet import as_text
from agent_drills.course.grades import ClassGrades, Student
from agent_drills.course.hand_marks import MarkSheet, is_marked, sheet_path
from agent_drills.course.marks import Scheme
from agent_drills.course.people import Directory, name_key
from agent_drills.course.reports.feedback import page_names
from agent_drills.course.reports.work import FOLDER

_OURS = ("student", "name", "work", "version", "changed")


def write_sheets(grades: ClassGrades, scheme: Scheme, split: int | None) -> dict[Path, int]:
    """Gives how many students each sheet has."""
    sheets = {sheet.path: deepcopy(sheet) for sheet in scheme.sheets}
    wanted = [sheet_path(scheme.course, scheme.name, n + 1) for n in range(split or 0)]
    if wanted and wanted != sorted(sheets, key=lambda path: (len(path.name), path)):
        for sheet in sheets.values():
            _drop_untouched_rows(sheet)
    for path in wanted or ([] if sheets else [sheet_path(scheme.course, scheme.name)]):
        sheets.setdefault(path, MarkSheet(path))
    _fill(list(sheets.values()), [sheets[path] for path in wanted or sheets], grades, scheme)
    before = {sheet.path: sheet.rows for sheet in scheme.sheets}
    # Those that gain rows first, so that a run that is stopped loses no student.
    for sheet in sorted(sheets.values(), key=lambda sheet: not sheet.student_rows):
        if not sheet.student_rows and len(sheet.rows) == 1:
            sheet.path.unlink(missing_ok=True)
        elif sheet.rows != before.get(sheet.path):
            sheet.write()
    return {path: len(sheet.student_rows) for path, sheet in sheets.items() if sheet.student_rows}


def _drop_untouched_rows(sheet: MarkSheet) -> None:
    ours = {sheet.column(name) for name in _OURS}
    for row in reversed(sheet.student_rows):
        if not any(cell.strip() for n, cell in enumerate(sheet.rows[row]) if n not in ours):
            del sheet.rows[row]


def _fill(
    sheets: Sequence[MarkSheet], open_ones: Sequence[MarkSheet], grades: ClassGrades, scheme: Scheme
) -> None:
    students = {student.id: student for student in grades.students}
    directory = Directory(student.standing.person for student in grades.students)
    places = [
        (found, sheet, row)
        for sheet in sheets
        for row in sheet.student_rows
        if (found := sheet.student_in(row, directory))
    ]
    listed = {student for student, _, _ in places}
    sizes = {sheet.path: len(sheet.student_rows) for sheet in open_ones}
    by_group = {name_key(students[s].group): sheet for s, sheet, _ in places if students[s].group}
    for student in (student for student in grades.students if student.id not in listed):
        sheet = min(open_ones, key=lambda sheet: sizes[sheet.path])
        if student.group:  # One marker has all of a group.
            sheet = by_group.setdefault(name_key(student.group), sheet)
        sizes[sheet.path] = sizes.get(sheet.path, 0) + 1
        sheet.rows.append([])
        sheet.put(row := len(sheet.rows) - 1, "student", as_text(student.id))
        sheet.put(row, "name", as_text(student.name))
        places.append((student.id, sheet, row))
    pages = page_names(students)
    for found, sheet, row in places:
        _renew(sheet, row, students[found], pages[found], scheme)


def _renew(sheet: MarkSheet, row: int, student: Student, page: str, scheme: Scheme) -> None:
    criteria = scheme.assignment.manual
    link = quote(f"../results/{scheme.name}/{FOLDER}/{page}")  # No quotation mark is left in it.
    sheet.put(row, "work", f'=HYPERLINK("{link}")' if student.handed_in else "not handed in")
    for name in (*criteria, "comment"):
        if sheet.column(name) is None:
            sheet.put(row, name, "")
    has_changed = sheet.cell(row, "version") not in ("", student.version)
    flag = "yes" if has_changed and is_marked(sheet, row, criteria) else sheet.cell(row, "changed")
    sheet.put(row, "changed", flag)
    sheet.put(row, "version", student.version)
