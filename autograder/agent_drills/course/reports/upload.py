"""`upload.csv`, which the course site's gradebook imports, and the steps for uploading."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from agent_drills.course.downloads.roster import Roster
from agent_drills.course.downloads.sites import MOODLE
from agent_drills.course.grades import ClassGrades
from agent_drills.course.rounding import exact, shown

FILE_NAME = "upload.csv"


@dataclass(frozen=True)
class Upload:
    content: bytes | None = None
    """None if there is nothing to upload."""
    changes: Mapping[str, str] = field(default_factory=dict)
    """By student, how it changes a grade that the roster has: "19.00 becomes 20.00"."""
    warnings: Sequence[str] = ()


def upload_of(grades: ClassGrades, roster: Roster | None) -> Upload:
    if not (roster and grades.challenges):
        return Upload()
    if not roster.grade_cells:
        return Upload(
            warnings=[f"The roster is not Canvas's or Moodle's, so there is no {FILE_NAME}."]
        )
    totals, held = {}, set()
    for student in grades.students:
        if student.percent is None or (student.team.doubt and not student.is_overridden):
            held.add(student.id)
        elif student.handed_in or student.is_overridden:
            totals[student.id] = student.percent
    return Upload(*roster.filled_in(totals, held), list(_about_the_scale(grades, roster)))


def upload_steps(
    grades: ClassGrades, roster: Roster | None, upload: Path | None, feedback: Path | None
) -> list[str]:
    """What to do on the site with the files that were written, in the order that works."""
    in_moodle = grades.download.site == MOODLE
    steps = []
    if upload:
        where = "Upload grading worksheet" if in_moodle else "Grades > Import"
        steps.append(f"Upload {upload} with {where}.")
    if feedback:
        where = "Upload multiple feedback files in a zip" if in_moodle else "Re-Upload Submissions"
        steps.append(f"Upload {feedback} with {where}.")
    return [f"{number}. {step}" for number, step in enumerate(steps, 1)]


def _about_the_scale(grades: ClassGrades, roster: Roster) -> Iterator[str]:
    maximum = exact(roster.grade_cells[0][1].points)
    if grades.scheme and maximum != (worth := grades.scheme.assignment.worth):
        yield (
            f"{grades.scheme.name} is worth {shown(worth)} points, but {shown(maximum)} on the "
            "site. upload.csv is scaled to the site's."
        )
    above = [student.id for student in grades.students if (student.percent or 0) > 100]
    if above and not roster.takes_extra_credit:
        yield (
            f"Moodle takes no grade above the maximum, so upload.csv gives {shown(maximum)} to: "
            f"{', '.join(above)}. The term counts all of their points."
        )
