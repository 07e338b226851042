"""Writes a class's results, so that each file is either whole or not there."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_drills.basics.files import prepare_to_write
from agent_drills.basics.text import count
from agent_drills.course import standings
from agent_drills.course.downloads.roster import Roster
from agent_drills.course.downloads.sites import MOODLE
from agent_drills.course.grades import ClassGrades
from agent_drills.course.reports.feedback import ZIP_NAME, write_feedback
from agent_drills.course.reports.pages import load_templates, write_index, write_term_page
from agent_drills.course.reports.table import changes_since, write_table, write_term_table
from agent_drills.course.reports.upload import upload_of, upload_steps
from agent_drills.course.term import Term
from agent_drills.errors import DrillsError
from agent_drills.views.report import write_report

FILES = ("index.html", "grades.csv", "upload.csv", "report.json", ZIP_NAME, standings.FILE_NAME)
_OUR_MARK = b'<meta name="generator" content="agent-drills">'


@dataclass(frozen=True)
class Written:
    changes: list[str]
    """Each existing grade that this run changes, with its old value."""
    warnings: list[str]
    steps: list[str]


@contextmanager
def drafting(out: Path) -> Iterator[Path]:
    """A folder to write in. Its files move to `out` only if the block ends well."""
    is_new = not out.exists()
    out.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(prefix=".drills-", dir=out) as name:
            draft = Path(name)
            yield draft
            for path in sorted(draft.rglob("*")):
                target = out / path.relative_to(draft)
                if path.is_dir():
                    target.mkdir(exist_ok=True)
                else:
                    _move(path, target)
    finally:
        if is_new:
            with suppress(OSError):  # It is not empty.
                out.rmdir()


def prepare(out: Path) -> None:
    """Before grading: fail if `out` cannot be written, and use the time in which workers start."""
    for path in (out / name for name in (*FILES, "feedback")):
        if path.exists() and path.is_dir() != (path.name == "feedback"):
            raise DrillsError(f"{path} is in the way of the results. Move it, or change --out.")
    if (out / "feedback").exists():
        prepare_to_write(out / "feedback" / "page.html")
    try:
        with drafting(out):
            load_templates()
    except OSError as error:
        raise DrillsError(f"{out} cannot be written: {error.strerror}.") from None


def write_outputs(
    grades: ClassGrades, roster: Roster | None, out: Path, publish_hidden: bool = False
) -> Written:
    """Pages that an earlier run wrote for other students are removed."""
    earlier = changes_since(out / "grades.csv", grades)
    changes = {student: f"{change} in grades.csv" for student, change in earlier.items()}
    warnings = list(_about_lost_hand_ins(grades, out / standings.FILE_NAME))
    with drafting(out) as draft:
        write_table(grades, draft / "grades.csv")
        pages = write_feedback(grades, publish_hidden, draft)
        with (draft / "report.json").open("wb") as report:
            write_report(grades.results, report, **grades.report_keys)
        if grades.scheme:
            stored = (student.standing for student in grades.students)
            ids_last = grades.download.site != MOODLE
            standings.write_standings(stored, ids_last, draft / standings.FILE_NAME)
        upload = upload_of(grades, roster)
        if upload.content:
            (draft / "upload.csv").write_bytes(upload.content)
        changes |= {s: f"{change} in upload.csv" for s, change in upload.changes.items()}
        warnings += upload.warnings
        files = (out / n if (draft / n).exists() else None for n in ("upload.csv", ZIP_NAME))
        steps = upload_steps(grades, roster, *files)
        warnings += (
            f"{out / name} is from an earlier run, and may be out of date."
            for name in ("upload.csv", ZIP_NAME)
            if (out / name).exists() and not (draft / name).exists()
        )
        names = {student.id: student.name for student in grades.students}
        lines = [
            f"{s} ({names[s]}): {c}" if names.get(s) else f"{s}: {c}" for s, c in changes.items()
        ]
        write_index(grades, pages, lines, [*grades.warnings, *warnings], draft / "index.html")
        fresh = {page.name.casefold() for page in (draft / "feedback").iterdir()}
    for page in (out / "feedback").glob("*.html"):
        if page.name.casefold() not in fresh and _OUR_MARK in page.read_bytes()[:500]:
            page.unlink()
    return Written(lines, warnings, steps)


def write_term(term: Term) -> None:
    with drafting(term.course.results) as draft:
        write_term_table(term, draft / "term.csv")
        write_term_page(term, draft / "term.html")


def _about_lost_hand_ins(grades: ClassGrades, path: Path) -> Iterator[str]:
    """Grading only the late work would turn everyone else's grade into 0 for the term."""
    if not (grades.scheme and path.exists()):
        return
    with suppress(DrillsError):  # A damaged file is about to be replaced.
        earlier, _ = standings.read_standings(path)
        present = {student.id for student in grades.students if student.handed_in}
        if lost := sum(s.handed_in and s.person.id not in present for s in earlier):
            yield (
                f"This run replaces the last one, and lacks the work of {count(lost, 'student')} "
                "in it. To keep that, run again with every download, each after a --class."
            )


def _move(path: Path, target: Path) -> None:
    try:
        path.replace(target)
    except OSError as error:  # On Windows, a spreadsheet has it open. Name that file, not ours.
        raise OSError(error.errno, error.strerror, str(target)) from None
