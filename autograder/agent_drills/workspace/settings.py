"""What a workspace remembers in `drills.toml`, so that no command needs to be told twice."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import tomlkit

from agent_drills.basics.files import read_text, write_atomically
from agent_drills.basics.tables import Table, Text, read_table
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Catalog, load_catalog, own_challenges
from agent_drills.workspace.calls import challenge_call_in

SETTINGS_FILE = "drills.toml"
_COMMENTS = {
    "own_folders": "Folders with challenges of your own, relative to this file.",
    "install": "Where a notebook installs agent-drills from, if it is missing.",
    "course": "A course's handout: it shows no reference.",
    "challenges": "The handout's challenges. No other is added.",
}


class Settings(Table):
    format: Literal[1] = 1
    own_folders: tuple[Text, ...] = ()
    install: Text | None = None
    course: bool = False
    challenges: tuple[Text, ...] = ()


def read_settings(workspace: Path) -> Settings:
    """Without a `drills.toml`, as in version 0.1 and in nbgrader, the notebooks' calls tell."""
    if (path := workspace / SETTINGS_FILE).exists():
        return read_table(path, Settings)
    calls = [
        call for path in sorted(workspace.glob("*.ipynb")) if (call := challenge_call_in(path))
    ]
    course = bool(calls) and all(call.course for call in calls)
    return Settings(
        own_folders=tuple(dict.fromkeys(call.challenges for call in calls if call.challenges)),
        course=course,
        challenges=tuple(dict.fromkeys(call.challenge_id for call in calls)) if course else (),
    )


def save_settings(workspace: Path, settings: Settings) -> None:
    """Makes no file if there is nothing to remember, and keeps the comments in an old one."""
    path = workspace / SETTINGS_FILE
    before = read_table(path, Settings) if path.exists() else Settings()
    if settings == before:
        return
    document = tomlkit.parse(read_text(path) if path.exists() else f"format = {settings.format}\n")
    for name, value in settings:
        if value == getattr(before, name):
            continue
        if value is None:
            del document[name]
            continue
        if name not in document:
            document.add(tomlkit.nl()).add(tomlkit.comment(_COMMENTS[name]))
        document[name] = value
    write_atomically(path, document.as_string())


def remembered_folders(workspace: Path, named: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The folders of own challenges that a workspace remembers, and those that it has lost.

    A challenge that is `named` now wins over a remembered one with the same id, and naming a folder
    is how one says where a lost one went.
    """
    folders = [(workspace / name).resolve() for name in read_settings(workspace).own_folders]
    new = {challenge.id: challenge.folder for challenge in own_challenges(named)}
    kept = []
    for folder in filter(Path.is_dir, folders):
        inside = own_challenges([folder]) if new else []
        staying = [c.folder for c in inside if new.get(c.id, c.folder) == c.folder]
        kept += [folder] if len(staying) == len(inside) else staying
    return kept, [] if named else [folder for folder in folders if not folder.is_dir()]


def find_own_folder(name: str, notebook_folder: Path) -> Path:
    """Looks in the folders above too, since nbgrader runs a copy of the notebook further down."""
    for base in (notebook_folder, *notebook_folder.parents):
        if (base / name).is_dir():
            return base / name
    raise DrillsError(
        f"This challenge's folder, {name}, has moved. "
        "Run `drills init DIR --challenges FOLDER` to point the notebook to it again."
    )


def relative_to_workspace(folder: Path, workspace: Path) -> str:
    """So that the folder is found again when both are moved."""
    folder, workspace = folder.resolve(), workspace.resolve()
    if folder.anchor != workspace.anchor:  # Another drive.
        return folder.as_posix()
    return Path(os.path.relpath(folder, workspace)).as_posix()


@dataclass(frozen=True)
class Contents:
    """What a workspace offers."""

    settings: Settings
    catalog: Catalog
    notes: tuple[str, ...]
    """What a command must say: which folders have gone, and which challenges were replaced."""


def load_contents(workspace: Path, named: Sequence[Path] = ()) -> Contents:
    """The bundled challenges, those remembered and those in `named`; in a handout, its own only."""
    settings = read_settings(workspace)
    remembered, lost = remembered_folders(workspace, named)
    folders = _outermost([*remembered, *(folder.resolve() for folder in named)])
    catalog = load_catalog(folders)
    if settings.course and settings.challenges:
        handed_out = tuple(c for c in catalog if c.id in settings.challenges)
        projects = tuple(p for p in catalog.projects if p.id in settings.challenges)
        replaced = tuple(pair for pair in catalog.replaced if pair[1] in (*handed_out, *projects))
        catalog = Catalog(handed_out, replaced, projects)
    notes = [
        f"The challenges in {folder} are gone. If they have moved, run "
        f"`drills init {workspace} --challenges FOLDER`."
        for folder in lost
    ]
    names = tuple(relative_to_workspace(folder, workspace) for folder in (*folders, *lost))
    settings = settings.model_copy(update={"own_folders": names})
    return Contents(settings, catalog, (*notes, *catalog.notes))


def _outermost(folders: Iterable[Path]) -> list[Path]:
    """A challenge's folder is not listed beside the folder that it is in."""
    unique = list(dict.fromkeys(folders))
    return [f for f in unique if not (f.parent in unique and (f / "challenge.toml").exists())]
