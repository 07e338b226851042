"""Finds the files in a folder that may hold answers, and reads a folder that is one answer."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from agent_drills.basics.tables import Slug, parse_table
from agent_drills.errors import DrillsError
from agent_drills.grading.submission import (
    Submission,
    UnreadableError,
    is_submission_name,
    read_submission,
)

OUR_TABLE = b"[tool.agent-drills]"
MOST_FILES = 400
LARGEST_FOLDER = 8_000_000
"""A worker holds two copies of the files, and has limits of its own."""

_CLONE_PACKAGES = {
    "solutions": "agent_drills_solutions",
    "challenges": "agent_drills_challenges",
    "autograder": "agent_drills",
}
_CLONE_FOLDERS = {*_CLONE_PACKAGES, "tests", "benchmarks"}
_GENERATED = {"__pycache__", "__MACOSX", "node_modules", "site-packages"}


def why_left_out(name: str, inside: Collection[str], in_clone: bool) -> str | None:
    """Why a folder, with these names `inside`, holds no learner's work; None if it may."""
    if name.startswith("."):
        return "a hidden folder"
    if name in _GENERATED or name.endswith(".egg-info"):
        return "generated files"
    if "pyvenv.cfg" in inside or "conda-meta" in inside:
        return "a virtual environment"
    if (in_clone and name in _CLONE_FOLDERS) or name in _CLONE_PACKAGES.values():
        return "part of agent-drills itself"
    if "challenge.toml" in inside:
        return "a challenge's own files"
    return None


def is_clone(names: Collection[str]) -> bool:
    """Whether a folder with these names in it is a copy of this project."""
    return {"autograder", "challenges"} <= set(names)


def files_in(root: Path) -> list[Path]:
    """Notebooks, Python files and folders that are one answer, under `root` and in order."""
    found: list[Path] = []
    for folder, folders, files in _walk(root):
        if is_one_answer(folder):
            found.append(folder)
            folders.clear()
        else:
            found += (folder / name for name in files if is_submission_name(name))
    return sorted(found)


def read_work(path: Path) -> Submission:
    """Reads anything that `files_in` finds."""
    if not is_one_answer(path):
        return read_submission(path)
    try:
        # A link would hand the answer a file from outside, which its confinement keeps from it.
        inside = (folder / name for folder, _, names in _walk(path) for name in names)
        files = sorted(file for file in inside if file.is_file() and not file.is_symlink())
        check_folder_size([file.stat().st_size for file in files])
        contents = {file.relative_to(path).as_posix(): file.read_bytes() for file in files}
    except OSError as error:
        raise UnreadableError(str(error)) from None
    return submission_of_files(contents, str(path))


def submission_of_files(files: Mapping[str, bytes], source: str) -> Submission:
    try:
        text = files["pyproject.toml"].decode("utf-8-sig", errors="replace")
        challenge = parse_table(text, Path(source, "pyproject.toml"), _Project).challenge
    except DrillsError as error:
        raise UnreadableError(str(error)) from None
    except KeyError:
        raise UnreadableError("Its pyproject.toml is a link, which is not followed.") from None
    return Submission.of_files(files, source, challenge)


def check_folder_size(sizes: Sequence[int]) -> None:
    if len(sizes) > MOST_FILES or sum(sizes) > LARGEST_FOLDER:
        limit = f"{MOST_FILES} files and {LARGEST_FOLDER // 10**6} MB"
        raise UnreadableError(f"The folder is too large: the limit is {limit}.")


class _Project(BaseModel):
    """Our table in a `pyproject.toml`."""

    format: Literal[1] = Field(1, validation_alias=AliasPath("tool", "agent-drills", "format"))
    challenge: Slug = Field(
        validation_alias=AliasChoices(
            *(AliasPath("tool", "agent-drills", key) for key in ("challenge", "project"))
        )
    )


def is_one_answer(folder: Path) -> bool:
    """By its text, so that a fault in a `pyproject.toml` that is none of ours costs nothing."""
    try:
        manifest = folder / "pyproject.toml"
        is_small = manifest.is_file() and manifest.stat().st_size <= LARGEST_FOLDER
        return is_small and OUR_TABLE in manifest.read_bytes()
    except OSError:
        return False


def _walk(root: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    """As `os.walk`, without what is hidden or left out. Links to folders are not followed."""
    clones: set[Path] = set()
    for parent, folders, files in os.walk(root):
        folder = Path(parent)
        if folder != root and why_left_out(folder.name, folders + files, folder.parent in clones):
            folders.clear()
            continue
        if is_clone(folders):
            clones.add(folder)
        yield folder, folders, [name for name in files if not name.startswith(".")]
