"""`grades.csv` and `term.csv`: a row a student."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from agent_drills.course.downloads.spreadsheet import as_number, as_text, loose_id, read_sheet
from agent_drills.course.grades import ClassGrades, Student
from agent_drills.course.marks import Mark
from agent_drills.course.rounding import shown
from agent_drills.course.term import Record, Term
from agent_drills.errors import DrillsError

_MARK_COLUMNS = (
    *("points", "earned", "bonus", "days_late", "extension_days", "late_penalty"),
    *("override", "reason"),
)


def write_table(grades: ClassGrades, path: Path) -> None:
    has_groups = any(student.group for student in grades.students)
    has_extras = any(s.mark and s.mark.adjustment.extra is not None for s in grades.students)

    def row(student: Student) -> list[str]:
        scores = (
            "" if student.is_ungraded(c) else shown(100 * student.standing.shares[c.id], 1)
            for c in grades.challenges
        )
        has_scores = bool(student.results) or (
            student.standing.is_known and (student.handed_in or not student.is_excused)
        )
        return [
            *(as_text(student.id), as_text(student.name), "late" if student.late else ""),
            *(score if has_scores else "" for score in scores),
            "EX" if student.is_excused and not student.mark else shown(student.percent, 1),
            *(_mark_cells(student.mark, student.standing.is_known) if student.mark else ()),
            *([shown(student.mark.adjustment.extra)] if student.mark and has_extras else ()),
            *(shown(mark) for _, mark, _ in (student.mark.by_hand if student.mark else ())),
            *[as_text(student.group)] * has_groups,
            as_text(" ".join(student.problems)),
        ]

    header = ["student", "name", "late", *(c.id for c in grades.challenges), "total"]
    if grades.scheme:
        criteria = (f"manual:{name}" for name in grades.scheme.assignment.manual)
        header += [*_MARK_COLUMNS, *["extra"] * has_extras, *criteria]
    header += [*["group"] * has_groups, "notes"]
    _write(path, header, map(row, grades.students))


def changes_since(path: Path, grades: ClassGrades) -> dict[str, str]:
    """How each grade differs from that in an earlier `grades.csv`, which may have been edited."""
    try:
        sheet = read_sheet(path)
        who, what = map(sheet.rows[0].index, ("student", "points" if grades.scheme else "total"))
    except (OSError, DrillsError, ValueError):  # There is no earlier run of this kind.
        return {}
    students = {loose_id(as_text(s.id)): s for s in grades.students}
    students |= {as_text(s.id): s for s in grades.students}
    changes = {}
    for row in range(1, len(sheet.rows)):
        written, before = sheet.cell(row, who), sheet.cell(row, what)
        student = students.get(written) or students.get(loose_id(written))
        now = _grade(student) if student else ""
        is_the_same = before == now or as_number(before) == as_number(now) is not None
        if written and before and not is_the_same:
            changes[student.id if student else written] = f"{before} becomes {now or 'no grade'}"
    return changes


def write_term_table(term: Term, path: Path) -> None:
    def row(record: Record) -> list[str]:
        return [
            *(as_text(record.person.id), as_text(record.person.name)),
            *("EX" if e.mark.excused else shown(e.mark.points) for e in record.entries),
            *(shown(record.total, 1), shown(record.trend, 1)),
            *(as_text(" ".join(record.behind)), as_text(" ".join(record.notes))),
        ]

    header = ["student", "name", *term.assignments, "total", "trend", "behind", "notes"]
    _write(path, header, map(row, term.records))


def _grade(student: Student) -> str:
    if student.is_excused:
        return "EX"
    return shown(student.mark.points) if student.mark else shown(student.percent, 1)


def _mark_cells(mark: Mark, is_known: bool) -> list[str]:
    earned, bonus, penalty = (
        shown(part) if is_known and not mark.is_unmarked else ""
        for part in (mark.earned, mark.bonus, mark.penalty)
    )
    return [
        *(shown(mark.points), earned, bonus),
        "" if mark.days_late is None else str(mark.days_late),
        *(shown(mark.adjustment.extension_days), penalty),
        "EX" if mark.excused else shown(mark.adjustment.points),
        as_text(mark.adjustment.reason),
    ]


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    # Excel reads UTF-8 only after a byte order mark.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(rows)
