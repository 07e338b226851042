"""Stands in for `nbgrader autograde`: our engine grades, and nbgrader's files hold the scores."""

import stat
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import parse_utc

from agent_drills.basics.files import write_atomically
from agent_drills.basics.threads import side_by_side
from agent_drills.course.attempts import Work, grade_folder
from agent_drills.course.concerns import concerns_about
from agent_drills.course.keeping.readings import Reader, Readings
from agent_drills.course.keeping.store import open_store
from agent_drills.course.nbgrader_course import CHECK_CELL
from agent_drills.course.nbgrader_course.course import Assignment, Course
from agent_drills.course.nbgrader_course.marked import Marked, mark, points_earned
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import Result, Ungraded

_TIMESTAMP = "timestamp.txt"
_SECRET = "submission_secret.txt"  # The exchange names the feedback by it.
_LONGEST_SECRET = 1000
_NO_RESPONSE = "No response."  # nbgrader's own words.


@dataclass
class Outcome:
    results: list[Result] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    ungraded: list[Ungraded] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Who needs a look, and why."""
    changes: list[str] = field(default_factory=list)
    """Each automatic score that this run changes, with its old value."""


def autograde(
    grader: Grader,
    course: Course,
    assignment: Assignment,
    jobs: int | None = None,
    on_graded: Callable[[], None] = lambda: None,
    publish_hidden: bool = False,
) -> Outcome:
    """Grades every submission again. Manual grades, extra credit and comments are kept.

    Nothing is changed for a student who has an answer that could not be graded.
    """
    outcome = Outcome(warnings=_what_is_not_graded(course, assignment))
    notebooks = [n for n in assignment.notebooks if not n.challenge.install_advice]
    challenges = [notebook.challenge for notebook in notebooks]

    recorder = _Recorder(course, assignment, outcome)
    with open_store(None) as store:  # So that identical answers share one result.
        reader = Reader(store, grader, challenges)

        def grade(student: str) -> tuple[Work, dict[str, Marked]]:
            folder = assignment.submitted[student]
            work, readings = grade_folder(reader, folder, student), Readings(store)
            return work, {
                n.name: mark(n, work, readings, folder, publish_hidden) for n in notebooks
            }

        graded = side_by_side(grade, assignment.submitted, jobs)
        for student, (work, marked) in zip(assignment.submitted, graded, strict=True):
            if not work.ungraded:
                recorder.record(student, marked)
            outcome.results += work.results
            outcome.ungraded += work.ungraded
            outcome.problems += (f"{student}: {c.text}" for c in concerns_about(work, challenges))
            on_graded()
    return outcome


def _what_is_not_graded(course: Course, assignment: Assignment) -> list[str]:
    ours = {notebook.name for notebook in assignment.notebooks}
    tests = [
        f"{notebook.name}: the cell {cell.name!r} is no challenge's, and is left ungraded."
        for notebook in course.gradebook.find_assignment(assignment.name).notebooks
        for cell in notebook.grade_cells
        if notebook.name not in ours
        or cell.name not in (CHECK_CELL, *(solution.name for solution in notebook.solution_cells))
    ]
    advice = ((n.name, n.challenge.install_advice) for n in assignment.notebooks)
    return tests + [f"{name} is left ungraded. {text}" for name, text in advice if text]


class _Recorder:
    """Writes to the gradebook and to `autograded/`, from one thread."""

    def __init__(self, course: Course, assignment: Assignment, outcome: Outcome) -> None:
        self._course = course
        self._assignment = assignment
        self._warnings, self._changes = outcome.warnings, outcome.changes
        self._enrolled = {student.id for student in course.gradebook.students}
        penalties = AssignLatePenalties(config=course.config)
        self._late_policy = penalties.plugin_class(parent=penalties)

    def record(self, student: str, marked: dict[str, Marked]) -> None:
        gradebook, name = self._course.gradebook, self._assignment.name
        if student not in self._enrolled:
            if not self._course.config.Autograde.get("create_student", True):
                self._warnings.append(f"{student} is not in the gradebook, and is left out.")
                return
            gradebook.add_student(student)
        files = {f"{notebook}.ipynb": entry.text for notebook, entry in marked.items()}
        when = {}
        if timestamp := self._timestamp(student):
            files[_TIMESTAMP] = when["timestamp"] = timestamp
        if secret := self._secret(student):
            files[_SECRET] = secret
        with gradebook.db.no_autoflush:  # Or SQLAlchemy warns of nbgrader's half-built rows.
            submission = gradebook.update_or_create_submission(name, student, **when)
        folder = self._course.autograded(name, student)
        folder.mkdir(parents=True, exist_ok=True)
        for file_name, text in files.items():
            with suppress(FileNotFoundError):  # Stock nbgrader leaves them read-only.
                (folder / file_name).chmod((folder / file_name).stat().st_mode | stat.S_IWUSR)
            write_atomically(folder / file_name, text)
        for notebook in submission.notebooks:
            if notebook.name in marked:
                if change := _enter_scores(notebook, marked[notebook.name]):
                    self._changes.append(f"{student}, {notebook.name}: {change}")
                self._penalise(student, notebook, submission.total_seconds_late)
        gradebook.db.commit()

    def _secret(self, student: str) -> str:
        path = self._assignment.submitted[student] / _SECRET
        with suppress(OSError, UnicodeError):
            status = path.lstat()
            if stat.S_ISREG(status.st_mode) and status.st_size <= _LONGEST_SECRET:
                return path.read_text(encoding="utf-8")
        return ""

    def _timestamp(self, student: str) -> str | None:
        path = self._assignment.submitted[student] / _TIMESTAMP
        if not path.is_file():
            return None
        try:
            text = path.read_text(encoding="utf-8-sig").strip()
            parse_utc(text)
        except (OSError, ValueError, OverflowError):
            self._warnings.append(f"{path} holds no date, so {student} does not count as late.")
            return None
        return text

    def _penalise(self, student: str, notebook: Any, seconds_late: float) -> None:
        notebook.late_submission_penalty = None
        if seconds_late > 0:
            self._course.gradebook.db.commit()  # The database adds the score up.
            score = notebook.score
            penalty = self._late_policy.late_submission_penalty(student, score, seconds_late)
            if penalty is not None:
                notebook.late_submission_penalty = min(max(penalty, 0), score)


def _enter_scores(notebook: Any, marked: Marked) -> str:
    """Returns how the challenge's automatic score has changed, if it had one."""
    score: float | None
    change = ""
    written = {comment.name for comment in notebook.comments}
    for comment in notebook.comments:
        comment.auto_comment = _NO_RESPONSE if comment.name in marked.unanswered else None
    for grade in notebook.grades:
        if grade.name == CHECK_CELL:
            score = points_earned(marked.result, grade.cell.max_score)
            if grade.auto_score not in (None, score):
                change = f"{grade.auto_score:g} becomes {score:g}"
                if grade.manual_score is not None:
                    change += f", under your {grade.manual_score:g}, which stays"
        elif grade.name in written:
            score = 0 if grade.name in marked.unanswered else None
        else:
            continue
        if grade.manual_score is None:
            grade.needs_manual_grade = score is None
        elif score != grade.auto_score:  # The manual grade was given to another answer.
            grade.needs_manual_grade = True
        grade.auto_score = score
    return change
