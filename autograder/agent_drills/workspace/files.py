"""A workspace, how it is found, and the learner's work in it."""

import hashlib
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Catalog, Challenge
from agent_drills.grading.submission import Submission
from agent_drills.practice.progress import Progress
from agent_drills.practice.store import Store, store_of
from agent_drills.workspace.notebooks import Notebook
from agent_drills.workspace.renames import renamed_files
from agent_drills.workspace.settings import SETTINGS_FILE, read_settings

START_PAGE = "00_start_here"
_SAME_TIME_SECONDS = 0.002


@dataclass(frozen=True)
class Workspace:
    folder: Path
    catalog: Catalog

    @property
    def store(self) -> Store:
        return store_of(self.folder)

    @property
    def is_handout(self) -> bool:
        return read_settings(self.folder).course

    def progress(self) -> Progress:
        """Raises `StoreError` if the record cannot be read."""
        return Progress.of(self.catalog, self.store.read().attempts(), time.time())


@dataclass(frozen=True)
class FileVersion:
    """What a file held when a page last loaded or saved it, in the Jupyter server's terms."""

    hash: str
    algorithm: str
    """"modified" where files have no hash, as in a browser. `hash` is then a time."""


@dataclass(frozen=True)
class Work:
    """The learner's code as a front end has it: a page, a kernel's runs, or saved files."""

    submission_for: Callable[[Challenge], Submission]
    path: Path | None = None
    """The notebook's file, if it is known."""
    notebook: Notebook | None = None
    """The open page, which an `Edit` can change."""
    cell_ids: Mapping[str, str] = field(default_factory=dict)
    """The page's, by `Cell.place`."""
    missing: str = ""
    """What to say if it has no answer, with `{}` for the names that were looked for."""
    loaded: FileVersion | None = None
    answer_metadata: Mapping[str, Any] = field(default_factory=dict)
    """Of the answer's cell, as it is on the page or as it was run."""

    @property
    def is_behind_its_file(self) -> bool:
        """Another tab or a command has saved since, so saving the page would overwrite that."""
        if self.loaded and self.path:
            with suppress(OSError, ValueError, TypeError), self.path.open("rb") as file:
                if self.loaded.algorithm == "modified":
                    loaded_at = datetime.fromisoformat(self.loaded.hash).timestamp()
                    return abs(self.path.stat().st_mtime - loaded_at) > _SAME_TIME_SECONDS
                digest = hashlib.file_digest(file, self.loaded.algorithm)
                return digest.hexdigest() != self.loaded.hash
        return False


def default_workspace() -> Path:
    """This folder, if it is a workspace, or else `notebooks` in it."""
    return Path() if is_workspace(Path()) else Path("notebooks")


def find_workspace(given: Path | None) -> Path:
    if is_workspace(folder := given or default_workspace()):
        return folder
    where = f"{given} is not a workspace" if given else "There is no workspace here"
    raise DrillsError(f"{where}. Name its folder, or make one with `drills init DIR`.")


def is_workspace(folder: Path) -> bool:
    if Store(folder).path.exists() or (folder / SETTINGS_FILE).exists():
        return True
    return any(folder.glob(f"{START_PAGE}.*")) or read_settings(folder).course


def answer_files(workspace: Path, challenge: Challenge) -> list[Path]:
    """The notebook and the plain file for a challenge, as far as they exist."""
    paths = (
        renamed_files(workspace, suffix, [challenge]).get(challenge.stem)
        or workspace / f"{challenge.stem}{suffix}"
        for suffix in (".ipynb", ".py")
    )
    return [path for path in paths if path.is_file()]
