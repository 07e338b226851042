"""Writes the files that show an assignment, or the term."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from agent_drills.basics.files import prepare_to_write
from agent_drills.course.course_file import TERM_FILES, Course
from agent_drills.course.grades import ClassGrades
from agent_drills.course.keeping import standings, store
from agent_drills.course.keeping.folder import KEPT, Edits, ResultsFolder, open_folder
from agent_drills.course.keeping.holdings import Holdings
from agent_drills.course.reports.feedback import ZIP_NAME, write_feedback
from agent_drills.course.reports.pages import write_index, write_term_page
from agent_drills.course.reports.table import changes_since, write_table, write_term_table
from agent_drills.course.reports.upload import upload_of, upload_steps
from agent_drills.course.reports.work import FOLDER, write_work
from agent_drills.course.term import Term
from agent_drills.errors import DrillsError
from agent_drills.views.report import write_report

FILES = ("index.html", "grades.csv", "upload.csv", "report.json", ZIP_NAME, standings.FILE_NAME)

_TERM_STORE = ".term.sqlite3"
_MOST_FILES_NAMED = 5


@dataclass(frozen=True)
class Written:
    out: Path
    changes: list[str]
    """Each existing grade that this run changes, with its old value."""
    warnings: list[str]
    steps: list[str]
    """What to upload, in order."""


def refuse_what_is_in_the_way(out: Path) -> None:
    """So that this is not found only after all the grading."""
    folders = ("feedback", FOLDER, KEPT)
    for path in (out / name for name in (*FILES, store.FILE_NAME, *folders)):
        if path.exists() and path.is_dir() != (path.name in folders):
            raise DrillsError(f"{path} is in the way of the results. Move it, or change --out.")
    if (out / "feedback").exists():
        prepare_to_write(out / "feedback" / "page.html")


def write_outputs(
    grades: ClassGrades, held: Holdings, folder: ResultsFolder, publish_hidden: bool
) -> Written:
    """This commits the store."""
    out, draft = folder.path, folder.new_draft()
    write_table(grades, draft.path / "grades.csv")
    pages = write_feedback(grades, publish_hidden, folder.store, draft.path)
    if grades.has_marks_by_hand:
        write_work(grades, pages, folder.store, draft.path)
    with (draft.path / "report.json").open("wb") as report:
        write_report(grades.results, report, **grades.report_keys)
    upload = upload_of(grades, held.roster)
    if upload.content:
        (draft.path / "upload.csv").write_bytes(upload.content)
    earlier = changes_since(out / "grades.csv", grades) if draft.has_news("grades.csv") else {}
    changes = {student: f"{change} in grades.csv" for student, change in earlier.items()}
    changes |= {student: f"{change} in upload.csv" for student, change in upload.changes.items()}
    names = {student.id: student.name for student in grades.students}
    lines = [f"{s} ({names[s]}): {c}" if names.get(s) else f"{s}: {c}" for s, c in changes.items()]
    warnings = [*grades.warnings, *upload.warnings]
    write_index(grades, pages, lines, warnings, draft.path / "index.html")
    to_upload = [out / n if (draft.path / n).exists() else None for n in ("upload.csv", ZIP_NAME)]
    edits = draft.publish(outdated=FILES)
    steps = upload_steps(grades, held.roster, *to_upload)
    return Written(out, lines, [*upload.warnings, *about_edits(edits, out)], steps)


def has_term(course: Course) -> bool:
    return any((course.results / name).exists() for name in TERM_FILES)


def write_term(term: Term, on_wait: Callable[[], None] = lambda: None) -> list[str]:
    """Returns what there is to say of files that were edited."""
    with open_folder(term.course.results, on_wait, _TERM_STORE) as folder:
        draft = folder.new_draft()
        write_term_table(term, draft.path / "term.csv")
        write_term_page(term, draft.path / "term.html")
        return list(about_edits(draft.publish(), folder.path))


def about_edits(edits: Edits, out: Path) -> Iterator[str]:
    if edits.left:
        yield f"Your edits in {out} stay, as there is nothing new for: {_listed(edits.left)}."
    if edits.moved:
        yield (
            f"Files that you edited, or that an earlier release wrote, are now in "
            f"{edits.moved_to}: {_listed(edits.moved)}. A grade or a comment that is to last "
            "belongs in adjustments.csv."
        )


def _listed(names: list[str]) -> str:
    names = sorted(names, key=lambda name: "/" in name)
    more = len(names) - _MOST_FILES_NAMED
    return ", ".join(names[:_MOST_FILES_NAMED]) + (f" and {more:,} more" if more > 0 else "")
