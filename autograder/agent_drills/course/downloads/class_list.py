"""A sheet that lists a class: its header, its rows, and which row is each student's."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from agent_drills.course.downloads.sites import ANONYMOUS
from agent_drills.course.downloads.spreadsheet import Sheet, loose_id, tidy_id
from agent_drills.course.people import Person, name_words
from agent_drills.errors import DrillsError

_HEADER_WITHIN = 30
_SPOILED_ID = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)
_NAME_HEADERS = (("student",), ("fullname",), ("name",), ("firstname", "lastname"))
_ID_HEADER = re.compile(r"(\b|_|defined)id\b|user ?name|identifier")
_TOTALS = re.compile(r"\s*((grand )?totals?|sum|average|mean)[\W\d]*", re.IGNORECASE)
_EMAIL = re.compile(r"[^@\s]{1,64}@[^@\s]+")

Ids = dict[int, str]
"""Each row's id, spelled as in the download if it is there."""


class ClassList:
    """A title above the header, empty rows, repeated headers and totals are passed over."""

    def __init__(self, sheet: Sheet, students: Mapping[str, str]) -> None:
        """`students` are the ids in the download, each with the name that it gives, if any."""
        self.sheet = sheet
        self._students = students
        self._loose = {loose_id(student): student for student in students}
        widths = [sum(bool(cell.strip()) for cell in row) for row in sheet.rows]
        widest = max(widths[:_HEADER_WITHIN])
        self.header_row = next(n for n, width in enumerate(widths) if 3 * width >= 2 * widest)
        header = sheet.rows[self.header_row]
        self.headers = [self.title(column).casefold() for column in range(len(header))]
        if students.keys() & header:
            raise DrillsError(f"{sheet.path} has no header. Add a first row, such as: id,name")
        below = range(self.header_row + 1, len(widths))
        filled = (n for n in below if widths[n] and sheet.rows[n] != header)
        self.rows = [n for n in filled if not _TOTALS.fullmatch(" ".join(sheet.rows[n]))]
        self._id_columns = [n for n, text in enumerate(self.headers) if _ID_HEADER.search(text)]

    def title(self, column: int) -> str:
        return self.sheet.cell(self.header_row, column)

    def find(self, *headers: str) -> list[int]:
        return [self.headers.index(header) for header in headers if header in self.headers]

    def ids_in(self, column: int, read: Callable[[str], str] = str) -> Ids:
        cells = {row: read(self.sheet.cell(row, column)) for row in self.rows}
        return {
            row: cell if cell in self._students else self._loose.get(loose_id(cell), tidy_id(cell))
            for row, cell in cells.items()
            if cell
        }

    def without_numbers(self, columns: Iterable[int]) -> list[int]:
        """Those that hold text. A score could pass for a student's number."""
        return [
            column
            for column in columns
            if any(
                self.sheet.cell(n, column) and not self.sheet.is_number(n, column)
                for n in self.rows
            )
            and not any(word in self.headers[column] for word in ("score", "grade", "points"))
        ]

    def known(self, ids: Ids) -> int:
        return len(self._students.keys() & ids.values())

    def identify(self, columns: Iterable[int], by_name: bool = False) -> tuple[Ids, dict[str, str]]:
        """By whichever of these columns has most of the download's students.

        Also gives the list's id for each student whom the download calls something else.
        """
        readings = [(ids, self._after_a_prefix(ids.values())) for ids in map(self.ids_in, columns)]
        ids, renamed = max(readings, key=lambda both: self.known(both[0]) + len(both[1]))
        found = self.known(ids) + len(renamed)
        for row, cell in ids.items() if found else ():
            self.refuse_if_spoiled(row, cell)
        ids = self._with_other_ids(ids if found else {})
        people = self.people(ids)
        others = {s: name for s, name in self._students.items() if s not in people}
        # Names serve only a download whose ids the list lacks. Else a namesake may have left.
        if by_name and len(named := _by_name(others, people.values())) > found:
            renamed = named | renamed
        if not (found or renamed):
            raise self.lists_nobody()
        return ids, _by_login(others, people.values()) | renamed

    def people(self, ids: Ids, name_columns: Sequence[int] = ()) -> dict[str, Person]:
        """`name_columns` are for a header in which no column has a name that we know."""
        names = self._names(ids, name_columns)
        return {
            student: Person(student, names.get(row, ""), self._email(row), self._other_ids(row))
            for row, student in ids.items()
        }

    def refuse_if_spoiled(self, row: int, student: str) -> None:
        if _SPOILED_ID.fullmatch(student):
            raise DrillsError(
                f"{self.sheet.path}, row {row + 1}: a spreadsheet has rounded the id {student}. "
                "Export the file again, and use it as it comes."
            )

    def lists_nobody(self) -> DrillsError:
        example = min(self._students)
        if example.startswith(ANONYMOUS):
            return DrillsError(
                f"This download is anonymous, and {self.sheet.path} has no ids such as "
                f"{example!r}. Either run again without --roster, and enter each grade in "
                "SpeedGrader, whose address ends in anonymous_id= and the letters after anon_. "
                "Or turn off anonymous grading, and download the submissions again."
            )
        return DrillsError(
            f"{self.sheet.path} lists none of the students in the download, such as {example!r}. "
            "Use Canvas's gradebook export, Moodle's grading worksheet in English, or a CSV file "
            "with a header and a column of such ids."
        )

    def _after_a_prefix(self, ids: Collection[str]) -> dict[str, str]:
        """GitHub Classroom names each repository ASSIGNMENT-LOGIN. Both may hold hyphens."""
        listed = {loose_id(student): student for student in ids}
        by_prefix: dict[str, dict[str, str]] = defaultdict(dict)
        for student in sorted(self._students.keys() - set(ids)):
            for hyphen in re.finditer("-", student):
                if login := listed.get(loose_id(student[hyphen.end() :])):
                    by_prefix[student[: hyphen.end()]][student] = login
        prefix = max(by_prefix, key=lambda prefix: len(by_prefix[prefix]), default="")
        bearers = sum(student.startswith(prefix) for student in self._students)
        return by_prefix[prefix] if 2 * bearers > len(self._students) else {}

    def _with_other_ids(self, ids: Ids) -> Ids:
        """A student whose cell is empty is in the class all the same, under what their row has."""
        completed, taken = dict(ids), {*ids.values(), *self._students, ""}
        names = self._names(dict.fromkeys(self.rows, ""), ())
        for row in (row for row in self.rows if row not in ids):
            others = (*map(tidy_id, self._other_ids(row)), self._email(row), names.get(row, ""))
            if student := next((other for other in others if other not in taken), None):
                completed[row] = student
                taken.add(student)
        return dict(sorted(completed.items()))

    def _other_ids(self, row: int) -> tuple[str, ...]:
        return tuple(filter(None, (self.sheet.cell(row, column) for column in self._id_columns)))

    def _email(self, row: int) -> str:
        return next(filter(_EMAIL.fullmatch, map(str.strip, self.sheet.rows[row])), "")

    def _names(self, ids: Ids, otherwise: Sequence[int]) -> dict[int, str]:
        bare = [re.sub(r"[ _]", "", header) for header in self.headers]
        known = ([bare.index(h) for h in hs] for hs in _NAME_HEADERS if set(hs) <= set(bare))
        for columns in (*known, otherwise):
            names = {row: " ".join(self.sheet.cell(row, c) for c in columns).strip() for row in ids}
            if names != ids:  # A column called "student" may hold the ids themselves.
                return names
        return {}


def _by_name(students: Mapping[str, str], people: Iterable[Person]) -> dict[str, str]:
    """Namesakes, on either side, match nobody. A name's words may come in any order."""

    def key(name: str) -> str:
        return " ".join(sorted(name_words(name)))

    listed = _unshared((key(person.name), person.id) for person in people)
    bearers = _unshared((key(name), student) for student, name in students.items())
    return {student: listed[name] for name, student in bearers.items() if name in listed}


def _by_login(students: Iterable[str], people: Iterable[Person]) -> dict[str, str]:
    """Late work may be filed under a login or an email. Two kinds of number could collide."""
    listed = _unshared((loose_id(alias), p.id) for p in people for alias in (p.email, *p.aliases))
    return {s: listed[loose_id(s)] for s in students if loose_id(s) in listed and not s.isdigit()}


def _unshared(keyed: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each key that only one student has, that student."""
    pairs = set(keyed)
    uses = Counter(key for key, _ in pairs)
    return {key: student for key, student in pairs if key and uses[key] == 1}
