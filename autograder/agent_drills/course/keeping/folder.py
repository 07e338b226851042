"""A folder of results. Its files change together with its store, and no edit to one is lost.

A run writes a draft, moves the old files aside, commits, and moves the new ones in. So old and new
files are never there together, and those that are there agree with the store. If the run is killed
on the way, whoever opens the folder next goes on with the move or undoes it, as the store says.
"""

import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from agent_drills.course.keeping.store import FILE_NAME, Store, open_store
from agent_drills.errors import DrillsError

KEPT = "kept"
"""The folder for files that a run replaces, but did not write as they are."""

_NEW, _OLD, _EDITED = "new", "old", "edited"


@dataclass(frozen=True)
class _Written:
    draft: str = ""
    digests: dict[str, str] = field(default_factory=dict)
    """Of each file as we wrote it, by its path in the folder."""


@dataclass(frozen=True)
class Edits:
    """The files that were not as we had written them."""

    left: list[str]
    """There was nothing new for them, so they are still in their place."""
    moved: list[str]
    moved_to: Path


class Draft:
    """Write the new files into `path`, and then `publish` them."""

    def __init__(self, store: Store, folder: Path, place: Path) -> None:
        self.path = place / _NEW
        self._store, self._folder, self._place = store, folder, place
        self._before = (store.note("written", _Written) or _Written()).digests

    def has_news(self, name: str) -> bool:
        """Whether this file differs from what the last run wrote."""
        return _digest(_at(self.path, name)) != self._before.get(name)

    def publish(self, outdated: Collection[str] = ()) -> Edits:
        """Commits the store. `outdated` are further files that must not stay beside the new."""
        new = {name: _digest(_at(self.path, name)) or "" for name in _names_in(self.path)}
        edits = Edits([], [], _kept_folder(self._folder, self._place))
        for name in sorted({*new, *self._before, *outdated}):
            there, ours = _digest(_at(self._folder, name)), self._before.get(name)
            if there is None:
                continue
            if new.get(name) and new[name] in (there, ours):
                _at(self.path, name).unlink()
                edits.left.extend([name] * (there != new[name]))
            elif there == ours:
                _move(name, self._folder, self._place / _OLD)
            else:
                _move(name, self._folder, self._place / _EDITED)
                edits.moved.append(name)
        self._store.set_note("written", _Written, _Written(self._place.name, new))
        self._store.commit()
        _settle(self._folder, self._place, is_committed=True)
        return edits


@dataclass(frozen=True)
class ResultsFolder:
    path: Path
    store: Store
    _draft_prefix: str

    def new_draft(self) -> Draft:
        place = self.path / f"{self._draft_prefix}{datetime.now():%Y-%m-%d-%H%M%S}"
        place = place.with_name(f"{place.name}-{secrets.token_hex(2)}")
        (place / _NEW).mkdir(parents=True)
        return Draft(self.store, self.path, place)


@contextmanager
def open_folder(
    path: Path, on_wait: Callable[[], None] = lambda: None, store_name: str = FILE_NAME
) -> Iterator[ResultsFolder]:
    """If the block publishes nothing, the folder is left as it was."""
    is_new = not path.exists()
    prefix = f".{store_name.strip('.')}-draft_"
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DrillsError(f"{path} cannot be written: {error.strerror}.") from None

    def settle_drafts(store: Store) -> None:
        committed = (store.note("written", _Written) or _Written()).draft
        for place in list(path.glob(f"{prefix}*")):
            _settle(path, place, is_committed=place.name == committed)

    try:
        with open_store(path / store_name, on_wait) as store:
            settle_drafts(store)
            try:
                yield ResultsFolder(path, store, prefix)
            finally:
                store.roll_back()
                settle_drafts(store)
    finally:
        if is_new:
            with suppress(OSError):  # It is not empty.
                path.rmdir()


def _settle(folder: Path, place: Path, is_committed: bool) -> None:
    """Finishes a draft's move, or undoes it. It can be stopped and begun again at any point."""
    kept = _kept_folder(folder, place)
    moves = {_EDITED: kept, _NEW: folder} if is_committed else {_OLD: folder, _EDITED: folder}
    for part, target in moves.items():
        for name in _names_in(place / part):
            if _at(target, name).is_file():  # It was saved there since.
                _move(name, target, kept / "saved-since")
            _move(name, place / part, target)
    shutil.rmtree(place)


def _kept_folder(folder: Path, place: Path) -> Path:
    return folder / KEPT / place.name.rpartition("_")[2]


def _names_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if not path.is_dir())
    return [os.fsencode(path.relative_to(folder).as_posix()).decode() for path in files]


def _at(folder: Path, name: str) -> Path:
    """Our names are UTF-8 on disk, whatever the locale."""
    return folder / os.fsdecode(name.encode())


def _digest(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _move(name: str, source: Path, target: Path) -> None:
    _at(target, name).parent.mkdir(parents=True, exist_ok=True)
    _at(source, name).replace(_at(target, name))
