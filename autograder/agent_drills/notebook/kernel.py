"""What the running kernel knows of its notebook: where it is, and what was run of it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import InteractiveShell

from agent_drills.errors import DrillsError
from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Catalog, Challenge, load_catalog
from agent_drills.grading.submission import read_submission
from agent_drills.notebook import runs
from agent_drills.panel.base import answer_in
from agent_drills.workspace.calls import call_in
from agent_drills.workspace.settings import find_own_folder


def answer_as_run(
    challenge: Challenge, saved: runs.Saved | None = None, replaced_at: float = 0
) -> Answer:
    """The answer in the last run of each cell, saved or not."""
    submission = runs.as_submission(runs.last_runs(challenge.defines, saved, replaced_at))
    missing = f"No cell that defines {' or '.join(challenge.defines)} has been run yet."
    return answer_in(submission, challenge, missing)


def folder() -> Path:
    """The notebook's folder, where its kernel started, even after a `%cd`."""
    return Path(_shell().starting_dir)


def notebook_path(usual_name: str, call: object) -> Path | None:
    """Jupyter names the notebook when it starts the kernel. Other front ends may not.

    After a rename, it is the only notebook in the folder that makes this `call`.
    """
    told = _shell().user_ns.get("__session__") or _shell().user_ns.get("__vsc_ipynb_file__")
    name = Path(told or os.environ.get("JPY_SESSION_NAME", "")).name
    path = folder() / (name if name.endswith(".ipynb") else usual_name)
    if path.is_file():
        return path
    saved = {path: read_saved(path) for path in folder().glob("*.ipynb")}
    calling = [path for path, file in saved.items() if file and call_in(file.submission) == call]
    return calling[0] if len(calling) == 1 else None


def read_saved(path: Path | None) -> runs.Saved | None:
    with suppress(DrillsError, OSError):
        return runs.Saved(read_submission(path), path.stat().st_mtime) if path else None
    return None


def catalog(own_folders: Iterable[str]) -> Catalog:
    return load_catalog(find_own_folder(name, folder()) for name in own_folders)


def _shell() -> InteractiveShell:
    if (shell := get_ipython()) is None:
        raise DrillsError("This runs in a notebook. For a file, use `drills grade FILE`.")
    return shell
