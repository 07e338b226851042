"""An nbgrader course on disk: its settings, its released notebooks and its submissions."""

import glob
import json
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.exc import DatabaseError

from agent_drills.course.nbgrader_course import ANSWER_CELL, CHECK_CELL
from agent_drills.course.nbgrader_course.originals import folders_to_grade_by
from agent_drills.errors import DrillsError
from agent_drills.grading.answers import find_answers
from agent_drills.grading.challenge import Catalog, Challenge, load_catalog
from agent_drills.grading.submission import Submission, UnreadableError, read_submission

_NOT_RELEASED = "Run `nbgrader generate_assignment` in the course's folder first."


@dataclass(frozen=True)
class Released:
    """A notebook as students were given it."""

    name: str
    text: str
    challenge: Challenge


@dataclass(frozen=True)
class Assignment:
    name: str
    notebooks: list[Released]
    submitted: dict[str, Path]
    """Each student's folder."""
    catalog: Catalog


@dataclass(frozen=True)
class Course:
    config: Any
    folders: Any
    gradebook: Any

    def assignments(self, names: Sequence[str], own_folders: Sequence[Path]) -> list[Assignment]:
        """Those that are named, or else all that hold a challenge."""
        known = [assignment.name for assignment in self.gradebook.assignments]
        for name in names:
            if name not in known:
                raise DrillsError(f"The gradebook has no assignment {name!r}. {_NOT_RELEASED}")
        found = [self._assignment(name, own_folders) for name in names or known]
        if not any(assignment.notebooks for assignment in found):
            raise DrillsError(f"No released assignment holds a challenge. {_NOT_RELEASED}")
        return [assignment for assignment in found if assignment.notebooks]

    def autograded(self, assignment: str, student: str) -> Path:
        step = self.folders.autograded_directory
        return Path(self.folders.format_path(step, os.fsdecode(student.encode()), assignment))

    def _assignment(self, name: str, own_folders: Sequence[Path]) -> Assignment:
        source, release = (
            Path(self.folders.format_path(step, ".", name))
            for step in (self.folders.source_directory, self.folders.release_directory)
        )
        catalog = load_catalog(folders_to_grade_by(Path(), name, source, own_folders))
        notebooks = [
            _released(release / f"{notebook.name}.ipynb", catalog)
            for notebook in self.gradebook.find_assignment(name).notebooks
            if CHECK_CELL in (cell.name for cell in notebook.grade_cells)
            and ANSWER_CELL in (cell.name for cell in notebook.solution_cells)
        ]
        return Assignment(name, notebooks, self._submitted(name), catalog)

    def _submitted(self, assignment: str) -> dict[str, Path]:
        # A course can arrange its folders in any order, so the student's place is looked up.
        pattern = self.folders.format_path(self.folders.submitted_directory, "\0", assignment)
        before, after = str(Path(pattern)).split("\0", 1)
        found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
        folders = {path[len(before) :].removesuffix(after): Path(path) for path in sorted(found)}
        # The gradebook holds text, whatever the locale makes of a folder's name.
        folders = {os.fsencode(s).decode(errors="replace"): path for s, path in folders.items()}
        excluded = self.folders.student_id_exclude.split(",")
        return {s: folder for s, folder in folders.items() if folder.is_dir() and s not in excluded}


@contextmanager
def open_course(root: Path) -> Iterator[Course]:
    """Within the block the working folder is `root`, as the course's settings expect."""
    if not any((root / name).exists() for name in ("nbgrader_config.py", "gradebook.db")):
        raise DrillsError(f"{root} is no nbgrader course. `drills course init` writes one.")
    with chdir(root):
        app = NbGrader(log_level=logging.CRITICAL, raise_config_file_errors=True)
        app.init_syspath()
        try:
            app.load_config_file(suppress_errors=False)
            folders = CourseDirectory(config=app.config)
        except Exception as error:  # The settings are a Python program.
            raise DrillsError(f"nbgrader_config.py: {type(error).__name__}: {error}") from None
        scheme, _, file = folders.db_url.partition(":///")
        if scheme == "sqlite" and not Path(file).exists():
            raise DrillsError(f"{root} has no gradebook yet. {_NOT_RELEASED}")
        try:
            with Gradebook(folders.db_url, folders.course_id) as gradebook:
                yield Course(app.config, folders, gradebook)
        except DatabaseError as error:
            raise DrillsError(f"The gradebook cannot be used: {error.orig}.") from None


def _released(path: Path, catalog: Iterable[Challenge]) -> Released:
    try:
        read_submission(path)
    except UnreadableError as error:
        raise DrillsError(f"{path}: {error} {_NOT_RELEASED}") from None
    text = path.read_text(encoding="utf-8-sig")
    starter = Submission.of_code(graded_sources(json.loads(text)).get(ANSWER_CELL, ""))
    found = [answer.challenge for answer in find_answers(starter, catalog)]
    if not found:
        raise DrillsError(f"{path} is for an unknown challenge. Name its folder with --challenges.")
    # A private challenge may ask for the same names as a bundled one.
    return Released(path.stem, text, max(found, key=lambda challenge: challenge.stem == path.stem))


def graded_sources(notebook: Any) -> dict[str, str]:
    """The text of each cell that has a grade id. Of two with one id, the last counts."""
    return {grade_id(cell): "".join(cell["source"]) for cell in notebook["cells"]}


def grade_id(cell: Any) -> str:
    return str(cell.get("metadata", {}).get("nbgrader", {}).get("grade_id", ""))
