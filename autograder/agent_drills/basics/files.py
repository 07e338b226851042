"""Lists and reads a user's files, and writes files so that none is ever left half written."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from agent_drills.errors import DrillsError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise DrillsError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise DrillsError(f"{path}: not UTF-8 text. Save it again as UTF-8.") from None


def files_at(path: Path) -> list[Path]:
    """A file itself, or the files in a folder, without what is hidden or Python's caches."""
    if not path.is_dir():
        return [path]
    return [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file()
        and not any(part.startswith((".", "__pycache__")) for part in file.relative_to(path).parts)
    ]


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` when the block ends without an error."""
    with _naming(path):
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()  # A link stays a link.
        with _draft_beside(target) as draft:
            with draft.open("wb") as file:
                yield file
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def write_atomically(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def prepare_to_write(path: Path) -> None:
    """Make the file's folder, and find out now, before any long work, if it is not writable."""
    with _naming(path):
        if path.is_file() or not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            with _draft_beside(path.resolve()) as draft:
                draft.write_bytes(b"\n")


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DrillsError(f"{path} cannot be written: {error.strerror}.") from None
