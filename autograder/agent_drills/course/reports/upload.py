"""`upload.csv`, which the course site's gradebook imports, and the steps for uploading.

It has no other assignment, and no row without a grade of ours: Canvas would set each grade that
it finds, and clear one for each empty cell.
"""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

from agent_drills.course.downloads.roster import EXCUSED, GRADED_AT, Gradebook, Roster
from agent_drills.course.downloads.sites import CANVAS, MOODLE
from agent_drills.course.downloads.spreadsheet import as_number, as_text
from agent_drills.course.grades import ClassGrades, Student
from agent_drills.course.people import name_key
from agent_drills.course.rounding import rounded, shown

FILE_NAME = "upload.csv"


@dataclass(frozen=True)
class Upload:
    content: bytes | None = None
    """None if there is nothing to upload."""
    changes: Mapping[str, str] = field(default_factory=dict)
    """By student, how it changes a grade that the roster has: "19.00 becomes 20.00"."""
    warnings: Sequence[str] = ()


def upload_of(grades: ClassGrades, roster: Roster | None) -> Upload:
    """A grade that the roster has already is sent too: an earlier upload may have changed it."""
    if not (roster and (grades.challenges or grades.scheme)):
        return Upload()
    if not (book := roster.gradebook):
        return _no_upload("The roster is not Canvas's or Moodle's")
    worth = book.maximum
    if not worth and book.site == CANVAS and grades.scheme:  # Extra credit.
        worth = grades.scheme.assignment.worth
    if not worth:
        return _no_upload(
            f"The assignment is worth 0 points in {book.site}, and no grade can be scaled to that",
            "For extra credit, give it its points in a course file." * (book.site == CANVAS),
        )
    new = {s.id: grade for s in grades.students if (grade := _grade(s, book, worth))}
    by_hand = _not_for_their_group(grades.students, new) if book.site == CANVAS else []
    for student in by_hand:
        del new[student.id]
    warnings = list(_about_the_scale(grades, book))
    if by_hand := [student for student in by_hand if student.handed_in or student.is_overridden]:
        warnings.append(
            f"Canvas would give one member's grade to their whole group, so {FILE_NAME} leaves "
            f'out: {", ".join(student.id for student in by_hand)}. Turn on "Assign Grades to Each '
            'Student Individually", and enter theirs from grades.csv after the import.'
        )
    changes = {
        student: f"{before} becomes {grade}"
        for student, grade in new.items()
        if (before := book.grades[student]) and as_number(before) != as_number(grade)
    }
    return Upload(_written(book, new) if new else None, changes, warnings)


def upload_steps(
    grades: ClassGrades, roster: Roster | None, upload: Path | None, feedback: Path | None
) -> list[str]:
    """What to do on the site with the files that were written, in the order that works."""
    steps: list[str] = []
    if upload and roster and roster.gradebook:
        steps += _gradebook_steps(roster.gradebook, upload)
    if feedback and grades.download.site == MOODLE:
        steps.append(
            f'Last, choose "Upload multiple feedback files in a zip", and give it {feedback}. '
            "Moodle skips the rows of any worksheet that was downloaded before this step."
        )
    elif feedback:
        steps.append(f'On the assignment, choose "Re-Upload Submissions", and give it {feedback}.')
    return [f"{number}. {step}" for number, step in enumerate(steps, 1)]


def _gradebook_steps(book: Gradebook, upload: Path) -> Iterator[str]:
    if book.site == CANVAS:
        yield f'In Canvas, choose Grades > "Import", and give it {upload}. It shows each change.'
        return
    yield (
        "If this assignment has had a grade or feedback in Moodle since you downloaded the "
        "worksheet, download it anew, and run this again with it as --roster."
    )
    step = f'In the assignment, choose "Upload grading worksheet", and give it {upload}.'
    # Moodle reads back only English dates, and takes any other for older than its own record.
    if GRADED_AT not in book.head[0] and any(date != "-" for _, date in book.cells.values()):
        step += ' Tick "Allow updating records that have been modified more recently".'
    yield step


def _no_upload(cause: str, advice: str = "") -> Upload:
    return Upload(warnings=[f"{cause}, so there is no {FILE_NAME}. {advice}".strip()])


def _grade(student: Student, book: Gradebook, worth: Fraction) -> str | None:
    """None if the site's grade is to stay as it is."""
    before = book.grades.get(student.id)
    if before is None or before.upper() in EXCUSED:
        return None
    if student.mark and student.mark.excused:
        return "EX" if book.site == CANVAS else None
    if student.percent is None:
        return None
    if not student.is_overridden and (student.team.doubt or (before and _has_nothing(student))):
        return None
    percent = min(student.percent, Fraction(100)) if book.site == MOODLE else student.percent
    return f"{rounded(percent * worth / 100):.2f}"


def _has_nothing(student: Student) -> bool:
    return not (student.handed_in or (student.mark and student.mark.earned))


def _not_for_their_group(students: Sequence[Student], new: Mapping[str, str]) -> list[Student]:
    """Those whose row could give a teammate the wrong grade. EX alone is not passed on."""
    sharing = [s for s in students if s.team.shares_a_grade and new.get(s.id, "EX") != "EX"]
    earned: dict[str, set[str]] = defaultdict(set)
    overrides: dict[str, set[str]] = defaultdict(set)
    for student in sharing:
        (overrides if student.is_overridden else earned)[name_key(student.group)].add(
            new[student.id]
        )

    def is_safe(student: Student) -> bool:
        if group := name_key(student.group):
            return not student.team.doubt and (earned[group] or overrides[group]) == {
                new[student.id]
            }
        return student.handed_in and not student.is_overridden

    return [student for student in sharing if not is_safe(student)]


def _written(book: Gradebook, new: Mapping[str, str]) -> bytes:
    """As both sites read it by default, however a spreadsheet has saved the roster since."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows(book.head)
    for student in (student for student in book.cells if student in new):
        cells = (cell if cell == "-" else as_text(cell) for cell in book.cells[student])
        writer.writerow([*cells, new[student]])
    return text.getvalue().encode(errors="replace")


def _about_the_scale(grades: ClassGrades, book: Gradebook) -> Iterator[str]:
    maximum = book.maximum
    if grades.scheme and maximum not in (0, worth := grades.scheme.assignment.worth):
        yield (
            f"{grades.scheme.name} is worth {shown(worth)} points, but {shown(maximum)} on the "
            f"site. {FILE_NAME} is scaled to the site's."
        )
    above = [student.id for student in grades.students if (student.percent or 0) > 100]
    if above and book.site == MOODLE:
        yield (
            f"Moodle takes no grade above the maximum, so {FILE_NAME} gives {shown(maximum)} to: "
            f"{', '.join(above)}. The term counts all of their points."
        )
