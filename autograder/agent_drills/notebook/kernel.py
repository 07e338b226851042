"""What the running kernel knows of its notebook: where it is, and what was run of it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from IPython.core.getipython import get_ipython
from IPython.core.interactiveshell import InteractiveShell

from agent_drills.errors import DrillsError
from agent_drills.exercises.kind import workspace_folder
from agent_drills.grading.challenge import load_catalog
from agent_drills.grading.submission import read_submission
from agent_drills.notebook import runs
from agent_drills.workspace.calls import Call, call_in
from agent_drills.workspace.files import Workspace
from agent_drills.workspace.settings import find_own_folder


def workspace_of(call: Call) -> Workspace:
    catalog = load_catalog(find_own_folder(name, folder()) for name in call.own_folders)
    return Workspace(workspace_folder(call, folder()), catalog)


def define(names: Mapping[str, object]) -> None:
    _shell().user_ns.update(names)


def folder() -> Path:
    """The notebook's folder, where its kernel started, even after a `%cd`."""
    return Path(_shell().starting_dir)


def notebook_path(usual_name: str, call: Call) -> Path | None:
    """Jupyter names the notebook when it starts the kernel. Other front ends may not.

    After a rename, it is the only notebook in the folder that makes this `call`.
    """
    told = _shell().user_ns.get("__session__") or _shell().user_ns.get("__vsc_ipynb_file__")
    name = Path(told or os.environ.get("JPY_SESSION_NAME", "")).name
    path = folder() / (name if name.endswith(".ipynb") else usual_name)
    if path.is_file():
        return path
    saved = {path: read_saved(path) for path in folder().glob("*.ipynb")}
    calls = {path: call_in(file.submission, [type(call)]) for path, file in saved.items() if file}
    calling = [path for path, found in calls.items() if found == call]
    return calling[0] if len(calling) == 1 else None


def read_saved(path: Path | None) -> runs.Saved | None:
    with suppress(DrillsError, OSError):
        return runs.Saved(read_submission(path), path.stat().st_mtime) if path else None
    return None


def _shell() -> InteractiveShell:
    if (shell := get_ipython()) is None:
        raise DrillsError("This runs in a notebook. For a file, use `drills grade FILE`.")
    return shell
