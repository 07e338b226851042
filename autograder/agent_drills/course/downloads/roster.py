"""A site's gradebook export: who is in the class, and where their grades go."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from unicodedata import normalize

from agent_drills.course.downloads.sites import ANONYMOUS
from agent_drills.course.downloads.spreadsheet import (
    Sheet,
    as_number,
    loose_id,
    tidy_id,
)
from agent_drills.course.downloads.times import looks_like_a_time
from agent_drills.course.people import Person, name_key
from agent_drills.course.rounding import exact, rounded
from agent_drills.errors import DrillsError

_HEADER_WITHIN = 30
_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)", re.DOTALL)
_PARTICIPANT = re.compile(r"\D+(\d+)")
_SPOILED_ID = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_CANVAS_IDS = ("id", "sis user id", "sis login id", "integration id")
_NAME_HEADERS = (("student",), ("fullname",), ("name",), ("firstname", "lastname"))
_OTHER_ID = re.compile(r"(\b|_|defined)id\b|user ?name|identifier")
_EMAIL = re.compile(r"[^@\s]{1,64}@[^@\s]+")
_EXCUSED = ("EX", "N/A")


@dataclass(frozen=True)
class _GradeCell:
    row: int
    column: int
    points: float
    decimal_mark: str


@dataclass(frozen=True)
class Roster:
    sheet: Sheet
    people: dict[str, Person]
    """Everyone on it, by their id as the download spells it."""
    grade_cells: Sequence[tuple[str, _GradeCell]] = ()
    """Empty unless this is a file that Canvas or Moodle takes back."""
    takes_extra_credit: bool = True
    """Moodle skips a grade that is above the maximum."""

    @property
    def names(self) -> dict[str, str]:
        return {student: person.name for student, person in self.people.items()}

    def filled_in(
        self, totals: Mapping[str, float | Fraction], held: Collection[str] = ()
    ) -> tuple[bytes, dict[str, str]]:
        """The file to upload, and how each existing grade changes in it: "19.00 becomes 20.00".

        `totals` are percentages. A student who has none gets 0, but only in an empty cell. The
        cells of those who are `held` or excused stay as they are.
        """
        cells, changes = {}, {}
        for student, cell in self.grade_cells:
            before = self.sheet.cell(cell.row, cell.column)
            if student in held or before.upper() in _EXCUSED or (before and student not in totals):
                continue
            share = exact(totals.get(student, 0)) / 100
            share = share if self.takes_extra_credit else min(share, Fraction(1))
            grade = f"{rounded(share * exact(cell.points)):.2f}".replace(".", cell.decimal_mark)
            if as_number(before) != as_number(grade):
                cells[cell.row, cell.column] = grade
                if before:
                    changes[student] = f"{before} becomes {grade}"
        return self.sheet.saved_with(cells), changes


def read_roster(
    sheet: Sheet, students: Collection[str], column: str | None = None, groups: Collection[str] = ()
) -> Roster:
    """`students` are the ids in the download, and `groups` its names that may be a group's.

    `column` names the assignment.
    """
    table = _Table(sheet, students)
    if roster := _canvas(table, column) or _moodle(table, column, groups):
        return roster
    if column:
        raise DrillsError(f"{sheet.path} is not Canvas's or Moodle's, so --column has no use.")
    return Roster(table.sheet, table.people(table.ids_in(range(len(table.headers)))))


class _Table:
    """A sheet's header and the rows below it, without a title above or empty rows between."""

    def __init__(self, sheet: Sheet, students: Collection[str]) -> None:
        self.sheet = sheet
        self._exact = set(students)
        self._loose = {loose_id(student): student for student in students}
        widths = [sum(bool(cell.strip()) for cell in row) for row in sheet.rows]
        widest = max(widths[:_HEADER_WITHIN])
        self.header_row = next(n for n, width in enumerate(widths) if 3 * width >= 2 * widest)
        self.headers = [" ".join(c.casefold().split()) for c in sheet.rows[self.header_row]]
        header = sheet.rows[self.header_row]
        if self._exact.intersection(header):
            raise DrillsError(f"{sheet.path} has no header. Add a first row, such as: id,name")
        below = range(self.header_row + 1, len(widths))
        self.rows = [n for n in below if widths[n] and sheet.rows[n] != header]

    def find(self, *headers: str) -> list[int]:
        return [self.headers.index(header) for header in headers if header in self.headers]

    def ids(self, column: int, read: Callable[[str], str] = str) -> dict[int, str]:
        """Each row's id, spelled as in the download if it is there."""
        cells = {row: read(self.sheet.cell(row, column)) for row in self.rows}
        return {
            row: cell if cell in self._exact else self._loose.get(loose_id(cell), tidy_id(cell))
            for row, cell in cells.items()
            if cell
        }

    def known(self, ids: dict[int, str]) -> int:
        return len(self._exact.intersection(ids.values()))

    def ids_in(
        self, columns: Sequence[int], read: Callable[[str], str] = str, required: bool = True
    ) -> dict[int, str]:
        """The ids in whichever of these columns has most of the download's students."""
        ids = max((self.ids(column, read) for column in columns), key=self.known)
        for row, cell in ids.items():
            if _SPOILED_ID.fullmatch(cell):
                raise DrillsError(
                    f"{self.sheet.path}, row {row + 1}: a spreadsheet has rounded the id {cell}. "
                    "Export the file again, and use it as it comes."
                )
        if not self.known(ids) and min(self._exact).startswith(ANONYMOUS):
            raise DrillsError(
                f"This download is anonymous, and {self.sheet.path} has no ids such as "
                f"{min(self._exact)!r}. Either run again without --roster, and enter each grade in "
                "SpeedGrader, whose address ends in anonymous_id= and the letters after anon_. "
                "Or turn off anonymous grading, and download the submissions again."
            )
        if not self.known(ids) and required:
            raise DrillsError(
                f"{self.sheet.path} lists none of the students in the download, such as "
                f"{min(self._exact)!r}. Use Canvas's gradebook export, Moodle's grading worksheet, "
                "or a CSV file with a header and a column of such ids."
            )
        return ids

    def people(self, ids: dict[int, str], name_columns: Sequence[int] = ()) -> dict[str, Person]:
        """`name_columns` are for a header in which no column has a name that we know."""
        names = self._names(ids, name_columns)
        other_ids = [n for n, header in enumerate(self.headers) if _OTHER_ID.search(header)]
        people = {}
        for row, student in ids.items():
            cells = [self.sheet.cell(row, column) for column in range(len(self.headers))]
            email = next(filter(_EMAIL.fullmatch, cells), "")
            aliases = tuple(cells[column] for column in other_ids if cells[column])
            people[student] = Person(student, names.get(student, ""), email, aliases)
        return people

    def _names(self, ids: dict[int, str], otherwise: Sequence[int]) -> dict[str, str]:
        bare = [re.sub(r"[ _]", "", header) for header in self.headers]
        known = ([bare.index(h) for h in hs] for hs in _NAME_HEADERS if set(hs) <= set(bare))
        names = (
            {s: " ".join(self.sheet.cell(row, c) for c in columns) for row, s in ids.items()}
            for columns in (*known, otherwise)
        )
        # A column called "student" may hold the ids themselves.
        return next((n for n in names if any(k != v for k, v in n.items())), {})


def _canvas(table: _Table, wanted: str | None) -> Roster | None:
    sheet = table.sheet
    headers = (normalize("NFKC", header).strip() for header in sheet.rows[table.header_row])
    titled = {n: match for n, h in enumerate(headers) if (match := _ASSIGNMENT.fullmatch(h))}
    if not (titled and table.find("id")):
        return None
    ids = table.ids_in(table.find(*_CANVAS_IDS))
    nobodys = (n for n in table.rows if not any(sheet.cell(n, c) for c in table.find("id")))
    with_points = (n for n in nobodys if any(sheet.is_number(n, column) for column in titled))
    if (points_row := next(with_points, None)) is None:
        raise DrillsError(f"{sheet.path} has no 'Points Possible' row with a number in it.")
    choices = {n: m for n, m in titled.items() if sheet.is_number(points_row, n)} or titled
    chosen = [
        n
        for n, match in choices.items()
        if wanted is None or wanted.strip().casefold() in map(str.casefold, match.group(0, 1, 2))
    ]
    if len(chosen) != 1:
        fault = "several assignments" if chosen else f"no assignment {wanted!r}"
        listed = ", ".join(repr(choices[n][0]) for n in chosen or choices)
        raise DrillsError(f"{sheet.path} has {fault}. Name one with --column: {listed}.")
    worth = sheet.number(points_row, chosen[0])
    cells = [(student, _GradeCell(row, chosen[0], *worth)) for row, student in ids.items()]
    people = table.people(ids)
    for row, student in ids.items():
        if sheet.cell(row, chosen[0]).upper() in _EXCUSED:
            people[student] = replace(people[student], excused=True)
    return Roster(sheet, people, cells)


def _moodle(table: _Table, wanted: str | None, groups: Collection[str]) -> Roster | None:
    """In any language, the identifier comes first, and the grade just before its maximum."""
    sheet = table.sheet
    first = next(n for n, header in enumerate(table.headers) if header)
    [identifier] = table.find("identifier") or [first]
    ids = table.ids(identifier, _participant)
    group_column = _group_column(table, identifier, groups) if ids else None
    if group_column is None and not table.known(ids):
        return None
    ids = table.ids_in([identifier], _participant, required=False)
    constant = [
        column
        for column in range(identifier + 2, len(table.headers))
        if len({sheet.cell(row, column) for row in ids}) == 1 and sheet.is_number(min(ids), column)
    ]
    maximum = table.find("maximum grade") or constant[-1:]
    if not maximum or table.find("scale"):
        raise DrillsError(f"{sheet.path} has no maximum grade. In Moodle, grade by points.")
    columns = table.find(" ".join((wanted or "grade").casefold().split()))
    if wanted and not columns:
        raise DrillsError(f"{sheet.path} has no column {wanted!r}.")
    [column] = columns or [maximum[0] - 1]
    cells = [(s, _GradeCell(row, column, *sheet.number(row, maximum[0]))) for row, s in ids.items()]
    # With anonymous marking there is no name, and the next column has one value for many.
    beside = [sheet.cell(row, identifier + 1) for row in ids]
    has_names = 2 * len(set(beside)) > len(beside) and table.headers[identifier + 1] != "status"
    people = table.people(ids, [identifier + 1] * has_names)
    time_column = _time_column(table, maximum[0])
    for row, student in ids.items():
        group, time = ("" if c is None else sheet.cell(row, c) for c in (group_column, time_column))
        time = time if looks_like_a_time(time) else ""
        aliases = (*people[student].aliases, sheet.cell(row, identifier))
        people[student] = replace(people[student], aliases=aliases, group=group, handed_in=time)
    return Roster(sheet, people, cells, takes_extra_credit=False)


def _group_column(table: _Table, identifier: int, groups: Collection[str]) -> int | None:
    """The column that has the download's names, if it is not that of the students' own."""
    names = set(map(name_key, groups))
    found = (
        column
        for column in range(identifier + 2, len(table.headers))
        if any(name_key(table.sheet.cell(row, column)) in names for row in table.rows)
    )
    return next(iter(table.find("group")), next(found, None))


def _time_column(table: _Table, maximum: int) -> int | None:
    """After the maximum grade come two columns of times: the submission's, then the grade's."""
    times = [
        column
        for column in range(maximum + 1, len(table.headers))
        if all(
            cell == "-" or looks_like_a_time(cell)
            for cell in (table.sheet.cell(row, column) for row in table.rows)
        )
    ]
    return next(iter(table.find("last modified (submission)") or times[:-1]), None)


def _participant(cell: str) -> str:
    match = _PARTICIPANT.fullmatch(cell)
    return match[1] if match else ""
