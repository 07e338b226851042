"""A project's folder on the learner's disk."""

from datetime import datetime
from itertools import count
from pathlib import Path

from pydantic import AliasPath, BaseModel, Field

from agent_drills.basics.tables import read_table
from agent_drills.basics.text import diff_lines
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.finding.folders import is_one_answer, read_work
from agent_drills.grading.program import write_folder
from agent_drills.grading.projects import Files, changed_files, starter_files
from agent_drills.workspace.files import Work
from agent_drills.workspace.pages import statement
from agent_drills.workspace.settings import SETTINGS_FILE

_IGNORED = b"__pycache__/\n.pytest_cache/\n.venv/\n.drills/\n*.egg-info/\n"


class _Table(BaseModel):
    project: str | None = Field(None, validation_alias=AliasPath("tool", "agent-drills", "project"))


def project_in(folder: Path) -> str | None:
    """Its id, if this is a project's folder."""
    return read_table(folder / "pyproject.toml", _Table).project if is_one_answer(folder) else None


def work_in(folder: Path) -> Work:
    submission = read_work(folder)
    names = sorted(dict(submission.files), key=lambda name: (not name.endswith(".py"), name))
    return Work(lambda _: submission, cell_ids={name: name for name in names})


def write_starter(folder: Path, project: Challenge) -> None:
    times = f"Par {project.par_minutes} minutes, limit {project.limit_minutes}."
    how = "In this folder, `drills check` checks it, and `drills hint` opens a hint."
    task = statement(project, heading=f"# {project.title}\n\n{times} {how}")
    files = {"TASK.md": f"{task}\n".encode(), **starter_files(project)}
    if not (folder / ".gitignore").exists():
        files[".gitignore"] = _IGNORED
    # Last, since it is what makes this a project's folder.
    files["pyproject.toml"] = files.pop("pyproject.toml")
    write_folder(files, folder)


def keep_work(folder: Path) -> Path:
    """Moves all but what is hidden, such as `.git`, to a new folder beside it. Gives that."""
    folder = folder.resolve()
    stem = f"{folder.name}_{datetime.now():%Y-%m-%d}"
    names = (folder.with_name(f"{stem}_{n}" if n > 1 else stem) for n in count(1))
    kept = next(path for path in names if not path.exists())
    kept.mkdir()
    for path in folder.iterdir():
        if not path.name.startswith(".") and path.name != SETTINGS_FILE:
            path.rename(kept / path.name)
    return kept


def diff(project: Challenge, files: Files) -> str:
    """Of the Python files, from the starter's."""
    given = starter_files(project)
    lines: list[str] = []
    for name, text in changed_files(project, files).items():
        if name.endswith(".py"):
            lines += [f"==== {name} ====", *diff_lines(given.get(name, b"").decode(), text), ""]
    return "\n".join(lines)
