"""`adjustments.csv`: the instructor's decisions about single students. No run writes it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from fractions import Fraction
from pathlib import Path

from agent_drills.course.course_file import Course
from agent_drills.course.downloads.spreadsheet import Sheet, column_name, read_sheet, tidy_id
from agent_drills.course.hand_marks import HandMarks
from agent_drills.course.people import Directory, Person, name_key
from agent_drills.course.rounding import exact
from agent_drills.errors import DrillsError

FILE_NAME = "adjustments.csv"
COLUMNS = ("student", "assignment", "points", "extension_days", "group", "reason", "comment")
_ALL_COLUMNS = (*COLUMNS, "extra")
LONGEST_EXTENSION = 3650
_EXCUSED = "ex"


@dataclass(frozen=True)
class Adjustment:
    """What holds for one student in one assignment."""

    points: Fraction | None = None
    excused: bool = False
    extension_days: Fraction | None = None
    group: str = ""
    reason: str = ""
    """For the instructor alone."""
    comment: str = ""
    """For the student."""
    extra: Fraction | None = None
    """Points that are added, or taken away."""
    by_hand: HandMarks = field(default_factory=HandMarks)
    """From the sheets for marking."""


@dataclass(frozen=True)
class Row:
    number: int
    student: str
    """Empty for a row that is about all of its group."""
    assignment: str
    """Empty for a row that is about every assignment."""
    adjustment: Adjustment


@dataclass(frozen=True)
class Adjustments:
    path: Path
    rows: Sequence[Row] = ()
    warnings: Sequence[str] = ()

    def about(self, assignment: str) -> "Adjustments":
        return replace(self, rows=[row for row in self.rows if row.assignment in ("", assignment)])

    def matched(self, people: Iterable[Person]) -> tuple[dict[str, Adjustment], list[Row]]:
        """Each person's adjustment by their id, and the rows that match nobody, or several."""
        directory = Directory(people)
        rows_of: dict[str, list[Row]] = defaultdict(list)
        unmatched = []
        for row in (row for row in self.rows if row.student):
            if student := directory.find(row.student):
                rows_of[student].append(row)
            else:
                unmatched.append(row)
        members = defaultdict(list)
        for person in directory.people:
            group = self._combined(rows_of[person.id]).group or person.group
            members[name_key(group)].append(person.id)
        for row in (row for row in self.rows if not row.student):
            for student in members.get(name_key(row.adjustment.group), ()):
                rows_of[student].append(row)
            unmatched += [row] * (name_key(row.adjustment.group) not in members)
        return {s: self._combined(rows) for s, rows in rows_of.items() if rows}, unmatched

    def complaint(self, row: Row) -> str:
        where = f"{self.path}, row {row.number}"
        if not row.student:
            return f"{where}: nobody is in the group {row.adjustment.group!r}."
        return f"{where}: {row.student!r} matches no single student in the download or the roster."

    def _combined(self, rows: Sequence[Row]) -> Adjustment:
        """A row for the student beats one for their group, and one for the assignment beats one
        for the whole term. Rows of equal rank must agree."""
        values: dict[str, object] = {}
        setters: dict[tuple[str, bool, bool], Row] = {}
        for row in sorted(rows, key=lambda row: (bool(row.student), bool(row.assignment))):
            for column, fields in _settings(row.adjustment).items():
                first = setters.setdefault((column, bool(row.student), bool(row.assignment)), row)
                if _settings(first.adjustment)[column] != fields:
                    raise DrillsError(
                        f"{self.path}: rows {first.number} and {row.number} give "
                        f"{row.student or row.adjustment.group} different {column}. Keep one."
                    )
                values |= fields
        for column in ("reason", "comment"):
            texts = (getattr(row.adjustment, column) for row in rows)
            values[column] = " ".join(dict.fromkeys(filter(None, texts)))
        return Adjustment(**values)  # type: ignore[arg-type]


def _settings(adjustment: Adjustment) -> dict[str, dict[str, object]]:
    """For each column that is filled in, the fields that it sets."""
    settings: dict[str, dict[str, object]] = {}
    if adjustment.points is not None or adjustment.excused:
        settings["points"] = {"points": adjustment.points, "excused": adjustment.excused}
    if adjustment.extension_days is not None:
        settings["extension_days"] = {"extension_days": adjustment.extension_days}
    if adjustment.extra is not None:
        settings["extra"] = {"extra": adjustment.extra}
    if adjustment.group:
        settings["group"] = {"group": adjustment.group}
    return settings


def read_adjustments(course: Course) -> Adjustments:
    """The file beside the course file. There need not be one."""
    path = course.file.with_name(FILE_NAME)
    if not path.exists():
        others = (p for p in path.parent.iterdir() if p.name.casefold().startswith(path.stem))
        advice = f"is not read. Save it as {FILE_NAME}."
        return Adjustments(path, warnings=[f"{other} {advice}" for other in others])
    if not path.stat().st_size:
        return Adjustments(path)
    sheet = read_sheet(path)
    header_row, columns = _columns(sheet)
    names = {name.casefold(): name for name in course.assignments}
    rows, warnings = [], []
    for number in range(header_row + 1, len(sheet.rows)):
        if "".join(sheet.rows[number][len(sheet.rows[header_row]) :]).strip():
            raise DrillsError(
                f"{path}, row {number + 1}: there are more cells than columns. Put quotation marks "
                f"around text that has a {sheet.delimiter!r} in it."
            )
        if sheet.rows[number] == sheet.rows[header_row] or not (
            row := _row(sheet, number, columns)
        ):
            continue
        name = row.assignment if row.assignment in course.assignments else None
        if name := name or names.get(row.assignment.casefold()):
            rows.append(replace(row, assignment=name))
        elif not row.assignment:
            rows.append(row)
        else:
            warnings.append(
                f"{path}, row {row.number}: {course.file.name} has no assignment "
                f"{row.assignment!r}, so the row for {row.student!r} changes nothing."
            )
    return Adjustments(path, rows, warnings)


def _columns(sheet: Sheet) -> tuple[int, dict[str, int]]:
    """The header's row, which may be below a title, and where each of our columns is."""
    for number, cells in enumerate(sheet.rows):
        headers = list(map(column_name, cells))
        if "student" not in headers:
            continue
        for index, header in enumerate(headers):
            if header in _ALL_COLUMNS and header in headers[:index]:
                raise DrillsError(f"{sheet.path} has two columns called {header}.")
            lacking = [column for column in COLUMNS if column not in headers]
            if header not in _ALL_COLUMNS and (close := get_close_matches(header, lacking, 1, 0.7)):
                raise DrillsError(f"{sheet.path}: is the column {header!r} meant as {close[0]}?")
        if {"points", "extension_days", "group", "comment", "extra"}.intersection(headers):
            return number, {header: n for n, header in enumerate(headers) if header in _ALL_COLUMNS}
    raise DrillsError(f"{sheet.path} needs this header: {','.join(COLUMNS)}")


def _row(sheet: Sheet, number: int, columns: dict[str, int]) -> Row | None:
    cells = dict.fromkeys(_ALL_COLUMNS, "") | {n: sheet.cell(number, c) for n, c in columns.items()}
    if not any(cells.values()):
        return None

    def amount(column: str) -> Fraction | None:
        return exact(sheet.number(number, columns[column], column)[0]) if cells[column] else None

    where = f"{sheet.path}, row {number + 1}"
    if not (cells["student"] or cells["group"]):
        raise DrillsError(f"{where}: name a student, or a group.")
    if cells["points"] and cells["extra"]:
        raise DrillsError(f"{where}: points are final, so give either those or extra.")
    if (cells["points"] or cells["extra"]) and not cells["assignment"]:
        raise DrillsError(f"{where}: name the assignment that these points are for.")
    excused = cells["points"].casefold() == _EXCUSED
    points, days = None if excused else amount("points"), amount("extension_days")
    if days and days > LONGEST_EXTENSION:
        raise DrillsError(f"{where}: an extension can be {LONGEST_EXTENSION:,} days at most.")
    group = tidy_id(cells["group"])
    extra = sheet.signed_number(number, columns["extra"], "extra") if cells["extra"] else None
    texts = cells["reason"], cells["comment"]
    adjustment = Adjustment(
        points, excused, days, group, *texts, None if extra is None else exact(extra)
    )
    return Row(number + 1, cells["student"], cells["assignment"], adjustment)
