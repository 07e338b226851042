"""`marks/NAME.csv`: marks that are given by hand. No run changes one."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

from agent_drills.basics.files import replacing
from agent_drills.course.course_file import Course
from agent_drills.course.downloads.spreadsheet import Sheet, column_name, read_sheet
from agent_drills.course.people import Directory, Person
from agent_drills.course.rounding import exact, shown
from agent_drills.errors import DrillsError


@dataclass(frozen=True)
class HandMarks:
    """One student's. A criterion that has no usable mark is absent from `points`."""

    points: Mapping[str, Fraction] = field(default_factory=dict, hash=False)
    comment: str = ""
    versions: frozenset[str] = frozenset()
    """Of the work, when it was marked."""
    is_flagged: bool = False
    """The sheet says that the work has changed, and no marker has cleared that."""
    faults: tuple[str, ...] = ()


@dataclass
class MarkSheet:
    """As it was saved, with any other rows and columns, so that it can be written back."""

    path: Path
    rows: list[list[str]] = field(default_factory=lambda: [[]])
    header_row: int = 0
    delimiter: str = ","

    @classmethod
    def read(cls, path: Path) -> "MarkSheet":
        sheet = read_sheet(path)
        for number, cells in enumerate(sheet.rows):
            if "student" in (headers := list(map(column_name, cells))):
                if twice := next((h for h in headers if h and headers.count(h) > 1), None):
                    raise DrillsError(f"{path} has two columns called {twice}.")
                return cls(path, sheet.rows, number, sheet.delimiter)
        raise DrillsError(f"{path} has no column called student.")

    @property
    def student_rows(self) -> list[int]:
        below = range(self.header_row + 1, len(self.rows))
        return [n for n in below if column_name(self.cell(n, "student")) not in ("", "student")]

    def column(self, name: str) -> int | None:
        headers = list(map(column_name, self.rows[self.header_row]))
        return headers.index(column_name(name)) if column_name(name) in headers else None

    def cell(self, row: int, name: str) -> str:
        column = self.column(name)
        return "" if column is None else "".join(self.rows[row][column : column + 1]).strip()

    def put(self, row: int, name: str, text: str) -> None:
        """A column that is missing is added after all that is there."""
        if (column := self.column(name)) is None:
            column = max(map(len, self.rows))
            self._put(self.header_row, column, name)
        self._put(row, column, text)

    def student_in(self, row: int, directory: Directory) -> str | None:
        cell = self.cell(row, "student")
        return directory.find(cell) or directory.find(cell.removeprefix("'"))

    def write(self) -> None:
        csv.writer(text := io.StringIO(), delimiter=self.delimiter).writerows(self.rows)
        self.path.parent.mkdir(exist_ok=True)
        with replacing(self.path) as file:
            file.write(text.getvalue().encode("utf-8-sig", errors="replace"))

    def _put(self, row: int, column: int, text: str) -> None:
        cells = self.rows[row]
        cells += [""] * (column + 1 - len(cells))
        cells[column] = text


def sheet_path(course: Course, assignment: str, marker: int | None = None) -> Path:
    name = f"{assignment}-marker{marker}" if marker else assignment
    return course.file.parent / "marks" / f"{name}.csv"


def read_sheets(course: Course, assignment: str) -> list[MarkSheet]:
    """The one for all, and those for each marker."""
    if not course.assignment(assignment).manual:
        return []
    ours = re.compile(rf"{re.escape(assignment)}(-marker\d+)?\.csv", re.IGNORECASE)
    paths = sheet_path(course, assignment).parent.glob("*")
    return [MarkSheet.read(path) for path in sorted(paths) if ours.fullmatch(path.name)]


def marks_of(
    sheets: Sequence[MarkSheet], criteria: Mapping[str, float], people: Sequence[Person]
) -> tuple[dict[str, HandMarks], list[str]]:
    """By each student's id, and a warning for each marked row that matches nobody."""
    directory = Directory(people)
    found: dict[str, list[HandMarks]] = {}
    warnings = []
    for sheet in sheets:
        for row in (row for row in sheet.student_rows if is_marked(sheet, row, criteria)):
            if student := sheet.student_in(row, directory):
                found.setdefault(student, []).append(_marks_in(sheet, row, criteria))
            else:
                cell = sheet.cell(row, "student")
                warnings.append(f"{sheet.path}, row {row + 1}: {cell!r} matches no single student.")
    return {student: _together(rows) for student, rows in found.items()}, warnings


def is_marked(sheet: MarkSheet, row: int, criteria: Mapping[str, float]) -> bool:
    return any(sheet.cell(row, name) for name in (*criteria, "comment"))


def _marks_in(sheet: MarkSheet, row: int, criteria: Mapping[str, float]) -> HandMarks:
    where, cells = f"{sheet.path}, row {row + 1}", Sheet(str(sheet.path), b"", sheet.rows, ",")
    if "".join(sheet.rows[row][len(sheet.rows[sheet.header_row]) :]).strip():
        fault = f"{where} has more cells than columns. Put text with a comma in quotation marks."
        return HandMarks(faults=(fault,))
    points, faults = {}, []
    for name, most in criteria.items():
        if (column := sheet.column(name)) is None or not sheet.cell(row, name):
            continue
        try:
            mark = exact(cells.number(row, column, name)[0])
        except DrillsError as error:
            faults.append(str(error))
            continue
        if mark > exact(most):
            faults.append(f"{where}: {name} is {shown(mark)}, and the most is {most:g}.")
        else:
            points[name] = mark
    versions = frozenset(filter(None, [sheet.cell(row, "version")]))
    is_flagged = bool(sheet.cell(row, "changed"))
    return HandMarks(points, sheet.cell(row, "comment"), versions, is_flagged, tuple(faults))


def _together(rows: Sequence[HandMarks]) -> HandMarks:
    """Markers may share a student. A mark on which they differ is no mark."""
    given = {(name, mark) for row in rows for name, mark in row.points.items()}
    points = dict(sorted(given))
    disputed = sorted({name for name, mark in given if points[name] != mark})
    marks = HandMarks(
        {name: mark for name, mark in points.items() if name not in disputed},
        "\n".join(dict.fromkeys(row.comment for row in rows if row.comment)),
        frozenset().union(*(row.versions for row in rows)),
        any(row.is_flagged for row in rows),
        tuple(fault for row in rows for fault in row.faults),
    )
    disputes = (f"Two rows give different marks for {name}. Keep one." for name in disputed)
    return replace(marks, faults=(*marks.faults, *disputes))


def doubts_about(marks: HandMarks, version: str) -> Iterator[str]:
    """`version` is that of the work as it is now."""
    yield from marks.faults
    if marks.points and (marks.is_flagged or marks.versions - {version}):
        yield (
            "Their work has changed since it was marked. Run `drills course marking`, look at it "
            "again, and empty their cell under `changed`."
        )
