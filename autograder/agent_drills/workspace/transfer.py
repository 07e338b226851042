"""A workspace as a zip: to take out of a browser, to hand in, and to bring back."""

import json
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from agent_drills.basics import text
from agent_drills.basics.files import replacing
from agent_drills.errors import DrillsError
from agent_drills.grading.submission import parse_submission
from agent_drills.practice.merging import missing_from
from agent_drills.practice.store import Store
from agent_drills.workspace.files import START_PAGE, Workspace
from agent_drills.workspace.notebooks import KERNEL, KEY, digest, notebook_text
from agent_drills.workspace.settings import SETTINGS_FILE, read_settings

MOST_FILES = 5000
LARGEST = 200_000_000
_RECORD = Store(Path()).path.as_posix()
_OUTCOMES = {
    "added": "added",
    "beside": "added beside yours, with “imported” in the name",
    "known": "here already",
}


def export(workspace: Workspace, target: Path) -> None:
    """Unpacked, it is a workspace for `drills lab`."""
    _write_zip(target, workspace.folder, workspace.folder.rglob("*"))


def hand_in(workspace: Workspace, target: Path) -> None:
    """Only the learner's own files: no record, and none of the course's."""
    folder = workspace.folder
    names = (SETTINGS_FILE, f"{START_PAGE}.ipynb", *read_settings(folder).own_folders)
    given = {folder / name for name in names}
    inside = (path for path in folder.rglob("*") if not _is_hidden(path.relative_to(folder)))
    _write_zip(target, folder, (path for path in inside if given.isdisjoint([path, *path.parents])))


def take_in(workspace: Workspace, source: Path) -> str:
    """Adds an exported workspace's files and record to this one. Gives what came of it."""
    files, folder = _read_zip(source), workspace.folder
    with TemporaryDirectory() as scratch:
        theirs = Store(Path(scratch))
        if _RECORD in files:
            theirs.path.parent.mkdir()
            theirs.path.write_bytes(files[_RECORD])
        try:
            events = list(missing_from(workspace.store.events(), theirs.events()))
        except DrillsError as error:
            cause = str(error).replace(str(theirs.path), "The progress in the zip")
            raise DrillsError(f"Nothing was imported. {cause.partition(' Move it')[0]}") from None
    given = (SETTINGS_FILE, *(f"{name}/" for name in read_settings(folder).own_folders))
    wanted = (n for n in files if not (_is_hidden(PurePosixPath(n)) or n.startswith(given)))
    outcomes = Counter(_place(folder, PurePosixPath(name), files[name]) for name in wanted)
    workspace.store.add_events(events)
    said = [f"{text.count(outcomes[k], 'file')} {w}" for k, w in _OUTCOMES.items() if outcomes[k]]
    progress = "Its progress was added to yours." if events else "It had no new progress."
    return f"{'; '.join(said)}. {progress}"


def _write_zip(target: Path, folder: Path, paths: Iterator[Path]) -> None:
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        for path in sorted(filter(Path.is_file, paths)):
            content = path.read_bytes()
            if path.suffix == ".ipynb":
                content = _for_an_installed_jupyter(content)
            archive.writestr(path.relative_to(folder).as_posix(), content)


def _for_an_installed_jupyter(notebook: bytes) -> bytes:
    """A browser's kernel has a name that no other Jupyter knows."""
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        parsed = json.loads(notebook)
        parsed["metadata"]["kernelspec"] = KERNEL
        return notebook_text(parsed).encode(errors="backslashreplace")
    return notebook


def _read_zip(source: Path) -> dict[str, bytes]:
    """By each file's path in the workspace, which may be a folder in the zip."""
    try:
        with ZipFile(source) as archive:
            entries = [entry for entry in archive.infolist() if not entry.is_dir()]
            if len(entries) > MOST_FILES or sum(entry.file_size for entry in entries) > LARGEST:
                limit = f"{MOST_FILES:,} files and {LARGEST // 10**6} MB"
                raise DrillsError(f"The zip is too large: the limit is {limit}.")
            files = {PurePosixPath(e.filename.replace("\\", "/")): archive.read(e) for e in entries}
    except (BadZipFile, zlib.error, RuntimeError, EOFError):
        raise DrillsError("This is no zip file that can be read. Choose one from Export.") from None
    safe = {p: data for p, data in files.items() if not (p.is_absolute() or ".." in p.parts)}
    notebooks = [p for p in safe if p.suffix == ".ipynb" and not _is_hidden(p)]
    if not notebooks:
        raise DrillsError("This zip holds no notebook. Choose one from Export.")
    root = min((path.parent for path in notebooks), key=lambda folder: len(folder.parts))
    return {p.relative_to(root).as_posix(): data for p, data in safe.items() if root in p.parents}


def _place(folder: Path, name: PurePosixPath, content: bytes) -> str:
    """Only a notebook that is still as we wrote it makes way."""
    if any((folder / parent).is_file() for parent in name.parents):
        name = PurePosixPath("_".join(name.parts))
    others = (f"{name.stem} (imported{f' {n}' if n > 1 else ''}){name.suffix}" for n in count(1))
    path = first = folder / name
    while path.exists():
        if path.is_file():
            ours = path.read_bytes()
            if _essence(ours) == _essence(content) or _is_untouched(content):
                return "known"
            if path == first and _is_untouched(ours):
                break
        path = first.with_name(next(others))
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)
    return "added" if path == first else "beside"


def _essence(content: bytes) -> object:
    """Saving a notebook changes its layout and its outputs, but not its cells' text."""
    with suppress(DrillsError):
        if content.lstrip().startswith(b"{"):
            return [cell.source for cell in parse_submission(content, "a.ipynb").cells]
    return content


def _is_untouched(content: bytes) -> bool:
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        cells = json.loads(content)["cells"]
        return all(c["metadata"][KEY]["written"] == digest("".join(c["source"])) for c in cells)
    return False


def _is_hidden(path: Path | PurePosixPath) -> bool:
    return any(part.startswith((".", "__MACOSX", "__pycache__")) for part in path.parts)
