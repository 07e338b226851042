"""Writes a course that stock nbgrader can release and grade."""

import re
from collections.abc import Sequence
from pathlib import Path

from agent_drills.basics.files import write_atomically
from agent_drills.course.course_file import ASSIGNMENT_NAME
from agent_drills.course.nbgrader_course import ANSWER_CELL
from agent_drills.course.nbgrader_course.originals import remember_originals
from agent_drills.course.student_copies import PRIVATE_FOLDER, copy_for_students
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge
from agent_drills.workspace.merge import find_cell, read_notebook, source_of
from agent_drills.workspace.notebooks import KEY, Notebook, build_notebook, digest, notebook_text

_STUB = re.compile(r"^([ \t]+)raise NotImplementedError(?:\(.*\))?[ \t]*(?:#.*)?$", re.MULTILINE)
_MARK = re.compile(r"\n[ \t]+### (BEGIN|END) SOLUTION$", re.MULTILINE)
_CONFIG = """\
c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "{course_id}"

# One cell runs all of a challenge's checks, each under a time limit of its own.
c.Execute.timeout = 300

# To give no points for work that comes after the due date:
# c.LateSubmissionPlugin.penalty_method = "zero"
"""


def write_course(root: Path, assignment: str, challenges: Sequence[Challenge]) -> list[Path]:
    """Returns the notebooks that are new. In the others, only cells that are unedited change."""
    if not ASSIGNMENT_NAME.fullmatch(assignment):
        raise DrillsError(f"{assignment!r} cannot name an assignment. Use letters and digits.")
    source = root / "source" / assignment
    for challenge in challenges:
        if not _STUB.search(challenge.starter):
            raise DrillsError(
                f"{challenge.folder / 'starter.py'}: for nbgrader, a stub must end in "
                "`raise NotImplementedError`, on a line of its own."
            )
    copies = copy_for_students(challenges, source)
    remember_originals(root, assignment, challenges)
    source.mkdir(parents=True, exist_ok=True)
    if not (config := root / "nbgrader_config.py").exists():
        course_id = re.sub(r"[^\w-]", "-", root.resolve().name, flags=re.ASCII)
        write_atomically(config, _CONFIG.format(course_id=course_id))
    added = []
    for copy in copies:
        path, fresh = source / f"{copy.stem}.ipynb", _source_notebook(copy)
        if path.exists():
            _renew_cells(path, fresh)
        else:
            write_atomically(path, notebook_text(fresh))
            added.append(path)
    return added


def _source_notebook(challenge: Challenge) -> Notebook:
    """Each stub is marked as a solution. Without marks, nbgrader would release an empty cell."""
    folder = None if challenge.is_bundled else PRIVATE_FOLDER
    notebook = build_notebook(challenge, course=True, challenges_dir=folder)
    for cell in notebook["cells"]:
        if cell["id"] == ANSWER_CELL:
            marked = _STUB.sub(r"\1### BEGIN SOLUTION\n\g<0>\n\1### END SOLUTION", source_of(cell))
            cell["source"] = marked.splitlines(keepends=True)
    return notebook


def _renew_cells(path: Path, fresh: Notebook) -> None:
    """The instructor's points, own cells and deletions all stay."""
    try:
        notebook = read_notebook(path)
    except DrillsError:
        return
    before = notebook_text(notebook)
    for new in fresh["cells"]:
        old = find_cell(notebook, new["id"])
        # A cell's digest was taken before its stubs were marked.
        if old and old["metadata"].get(KEY) == {"written": digest(_MARK.sub("", source_of(old)))}:
            old["source"], old["metadata"][KEY] = new["source"], new["metadata"][KEY]
    if (text := notebook_text(notebook)) != before:
        write_atomically(path, text)
