"""Finds the files in a folder that may hold a learner's answers."""

import os
from collections.abc import Collection
from pathlib import Path

from agent_drills.grading.submission import is_submission_name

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
    if name in _GENERATED:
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
    """Notebooks and Python files under `root`, in order. Links to folders are not followed."""
    found: list[Path] = []
    clones: set[Path] = set()
    for parent, folders, files in os.walk(root):
        folder = Path(parent)
        if folder != root and why_left_out(folder.name, folders + files, folder.parent in clones):
            folders.clear()
            continue
        if is_clone(folders):
            clones.add(folder)
        found += (folder / f for f in files if is_submission_name(f) and not f.startswith("."))
    return sorted(found)
