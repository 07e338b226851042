"""Who is in the class and, if the roster is Canvas's or Moodle's, where their grades go."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from unicodedata import normalize

from agent_drills.course.downloads.class_list import ClassList, Ids
from agent_drills.course.downloads.sites import CANVAS, MOODLE
from agent_drills.course.downloads.spreadsheet import Sheet, tidy_id
from agent_drills.course.downloads.times import looks_like_a_time
from agent_drills.course.people import Person, name_key, name_words
from agent_drills.course.rounding import exact
from agent_drills.errors import DrillsError

EXCUSED = ("EX", "N/A")
"""Canvas writes the second for a student to whom the assignment was not given."""
GRADED_AT = "Last modified (grade)"

_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)", re.DOTALL)
_CANVAS_IDS = ("ID", "SIS User ID", "SIS Login ID", "Integration ID")
# Canvas's import tells these by their spelling and their order.
_CANVAS_COLUMNS = ("Student", "LastName", "FirstName", *_CANVAS_IDS, "Root Account", "Section")
_HASHED_LOGIN = re.compile(r"[0-9a-f]{40}")

_PARTICIPANT = re.compile(r"\D+(\d+)")
_MAXIMUM_GRADE = ("maximum grade", "bestwertung")
_BEFORE_A_BRACKET = re.compile(r"(.+?) ?[(\uff08].+[)\uff09]")
_AFTER_A_COLON = re.compile(r".*(?:: |\uff1a)(.+)")


@dataclass(frozen=True)
class Gradebook:
    """What the site's import needs. A student's grade goes after their `cells`."""

    site: str
    maximum: Fraction
    head: Sequence[Sequence[str]]
    """The rows above the students'."""
    cells: Mapping[str, Sequence[str]]
    grades: Mapping[str, str]
    """As they were when the roster was exported."""


@dataclass(frozen=True)
class Roster:
    people: dict[str, Person]
    """Everyone on it, by their id."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    """For an id in the download that is not the roster's, the roster's."""
    gradebook: Gradebook | None = None


def read_roster(
    sheet: Sheet,
    students: Mapping[str, str],
    column: str | None = None,
    groups: Collection[str] = (),
) -> Roster:
    """`students` are the download's ids with their names, and `groups` what may be a group's name.

    `column` names the assignment.
    """
    table = ClassList(sheet, students)
    if roster := _canvas(table, column, students) or _moodle(table, column, groups):
        return roster
    if column:
        raise DrillsError(f"{sheet.path} is not Canvas's or Moodle's, so --column has no use.")
    ids, renamed = table.identify(range(len(table.headers)), by_name=True)
    return Roster(table.people(ids), renamed)


def _canvas(table: ClassList, wanted: str | None, students: Collection[str]) -> Roster | None:
    sheet = table.sheet
    titles = (normalize("NFKC", table.title(n)) for n in range(len(table.headers)))
    titled = {n: match for n, text in enumerate(titles) if (match := _ASSIGNMENT.fullmatch(text))}
    columns = {name: found[0] for name in _CANVAS_COLUMNS if (found := table.find(name.lower()))}
    if not (titled and "ID" in columns and columns.keys() & {"Student", "LastName"}):
        return None
    own_ids = [columns[name] for name in _CANVAS_IDS if name in columns]
    further = (n for n in range(len(table.headers)) if n not in (*titled, *columns.values()))
    ids, renamed = table.identify([*own_ids, *table.without_numbers(further)])
    ids = {row: student for row, student in ids.items() if sheet.cell(row, columns["ID"])}
    with_points = (n for n in table.rows if any(sheet.is_number(n, column) for column in titled))
    if (points_row := next((n for n in with_points if n not in ids), None)) is None:
        raise DrillsError(f"{sheet.path} has no 'Points Possible' row with a number in it.")
    choices = {n: m for n, m in titled.items() if sheet.is_number(points_row, n)} or titled
    column = _assignment_column(sheet, choices, wanted)
    maximum = exact(sheet.number(points_row, column)[0])
    for row in _test_students(table, ids):
        if ids[row] not in students:
            del ids[row]
    cells = {}
    for row, student in ids.items():
        own = {name: sheet.cell(row, n) for name, n in columns.items()}
        table.refuse_if_spoiled(row, own["ID"])
        own["ID"] = tidy_id(own["ID"])  # Canvas would read 1,001 as the id 1.
        cells[student] = list((own | {"Section": own.get("Section", "")}).values())
    header = [*(columns | {"Section": 0}), titled[column][0]]
    points = ["    Points Possible", *[""] * (len(header) - 2), f"{float(maximum):.2f}"]
    grades = {student: sheet.cell(row, column) for row, student in ids.items()}
    people = {
        student: replace(person, excused=grades[student].upper() in EXCUSED)
        for student, person in table.people(ids).items()
    }
    return Roster(people, renamed, Gradebook(CANVAS, maximum, [header, points], cells, grades))


def _assignment_column(sheet: Sheet, choices: dict[int, re.Match[str]], wanted: str | None) -> int:
    name = " ".join(normalize("NFKC", wanted or "").casefold().split())
    chosen = [
        n
        for n, match in choices.items()
        if wanted is None or name in map(str.casefold, match.group(0, 1, 2))
    ]
    if len(chosen) != 1:
        fault = "several assignments" if chosen else f"no assignment {wanted!r}"
        listed = ", ".join(repr(choices[n][0]) for n in chosen or choices)
        raise DrillsError(f"{sheet.path} has {fault}. Name one with --column: {listed}.")
    return chosen[0]


def _test_students(table: ClassList, ids: Ids) -> list[int]:
    """The row of Canvas's Student View. Its name may be translated, but its login is a hash."""
    logins = {row: table.sheet.cell(row, c) for row in ids for c in table.find("sis login id")}
    hashed = [row for row, login in logins.items() if _HASHED_LOGIN.fullmatch(login)]
    people = table.people(ids)
    named = [row for row in ids if sorted(name_words(people[ids[row]].name)) == ["student", "test"]]
    return [
        row
        for row in named or (hashed if len(hashed) == 1 else [])
        if not any(table.sheet.cell(row, column) for column in table.find("sis user id"))
    ]


def _moodle(table: ClassList, wanted: str | None, groups: Collection[str]) -> Roster | None:
    """In any language, the identifier comes first, and the grade just before its maximum."""
    sheet = table.sheet
    first = next(n for n, header in enumerate(table.headers) if header)
    [identifier] = table.find("identifier") or [first]
    ids = table.ids_in(identifier, _participant)
    submitted_at, graded_at = _time_columns(table)
    names_a_maximum = table.find(*_MAXIMUM_GRADE, "scale")
    if not (ids and (names_a_maximum or (submitted_at and graded_at))):
        return None
    group_column = _group_column(table, identifier, groups)
    renamed = {}
    if not (table.known(ids) or (group_column and groups)):
        if not table.find("identifier"):
            return None
        # The work came from elsewhere, such as repositories, and another column names it.
        others = table.without_numbers(n for n in range(len(table.headers)) if n != identifier)
        logins, by_prefix = table.identify(others)
        numbers = {logins[row]: number for row, number in ids.items() if row in logins}
        renamed = numbers | {name: numbers[to] for name, to in by_prefix.items() if to in numbers}
    constant = [
        column
        for column in range(identifier + 2, submitted_at or 0)
        if len({sheet.cell(row, column) for row in ids}) == 1 and sheet.is_number(min(ids), column)
    ]
    maximum = table.find(*_MAXIMUM_GRADE) or constant[-1:]
    if not maximum or table.find("scale"):
        raise DrillsError(f"{sheet.path} has no maximum grade. In Moodle, grade by points.")
    columns = table.find(" ".join((wanted or "grade").casefold().split()))
    if wanted and not columns:
        raise DrillsError(f"{sheet.path} has no column {wanted!r}.")
    [column] = columns or [maximum[0] - 1]
    # With anonymous marking there is no name, and the next column has one value for many.
    beside = [sheet.cell(row, identifier + 1) for row in ids]
    has_names = 2 * len(set(beside)) > len(beside) and table.headers[identifier + 1] != "status"
    people = table.people(ids, [identifier + 1] * has_names)
    cells, grades = {}, {}
    for row, student in ids.items():
        participant, group, time, graded = (
            "" if n is None else sheet.cell(row, n)
            for n in (identifier, group_column, submitted_at, graded_at)
        )
        people[student] = replace(
            people[student],
            aliases=(*people[student].aliases, participant),
            group=group,
            handed_in=time if looks_like_a_time(time) else "",
            due=_own_due_date(table, row, table.find("status") or range(identifier + 1, column)),
        )
        cells[student], grades[student] = [participant, graded or "-"], sheet.cell(row, column)
    header = [table.title(identifier), table.title(graded_at) if graded_at else GRADED_AT]
    worth = exact(sheet.number(min(ids), maximum[0])[0])
    return Roster(
        people, renamed, Gradebook(MOODLE, worth, [[*header, table.title(column)]], cells, grades)
    )


def _time_columns(table: ClassList) -> tuple[int | None, int | None]:
    """Moodle's "Last modified (submission)" and "Last modified (grade)".

    Other languages have the same form: two headers that differ only between the brackets.
    """
    submitted_at, graded_at = (
        table.find("last modified (submission)"),
        table.find(GRADED_AT.lower()),
    )
    if submitted_at or graded_at:
        return next(iter(submitted_at), None), next(iter(graded_at), None)
    earlier: dict[str, int] = {}
    for column, header in enumerate(table.headers):
        cells = (table.sheet.cell(row, column) for row in table.rows)
        match = _BEFORE_A_BRACKET.fullmatch(header)
        if match and all(cell in ("-", "") or looks_like_a_time(cell) for cell in cells):
            if match[1] in earlier:
                return earlier[match[1]], column
            earlier[match[1]] = column
    return None, None


def _group_column(table: ClassList, identifier: int, groups: Collection[str]) -> int | None:
    """The column that has the download's names, if it is not that of the students' own."""
    names = set(map(name_key, groups))
    found = (
        column
        for column in range(identifier + 2, len(table.headers))
        if any(name_key(table.sheet.cell(row, column)) in names for row in table.rows)
    )
    return next(iter(table.find("group")), next(found, None))


def _own_due_date(table: ClassList, row: int, status_columns: Sequence[int]) -> str:
    """The status ends in "Extension granted until: DATE", or the same in another language."""
    matches = (_AFTER_A_COLON.fullmatch(table.sheet.cell(row, n)) for n in status_columns)
    extensions = (match[1] for match in matches if match)
    overrides = (table.sheet.cell(row, column) for column in table.find("due date"))
    return next(filter(looks_like_a_time, (*extensions, *overrides)), "")


def _participant(cell: str) -> str:
    match = _PARTICIPANT.fullmatch(cell)
    return match[1] if match else ""
