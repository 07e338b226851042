"""Lists the files in a folder or a zip. Members are read in place: none is ever unpacked."""

import os
import re
import stat
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from agent_drills.errors import DrillsError
from agent_drills.grading.finding.folders import is_clone, why_left_out
from agent_drills.grading.submission import UnreadableError, check_size, is_submission_name

MOST_FILES = 500_000
MOST_FILES_IN_A_STUDENTS_ZIP = 50_000
DEEPEST_FOLDER = 40

_ZIP_FAULTS = (BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OverflowError)
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_DIRECTORY_ENTRY = b"PK\x01\x02"
_CHUNK = 1024**2
# A site numbers a second upload before the last dot: `answer.ipynb-1.txt`.
_NUMBERED = re.compile(r"\.(ipynb|py)[- (]+\d+\)?\.(txt|json)$", re.IGNORECASE)
# Colab and Google Drive save a notebook under the name that it was given, with or without .ipynb.
_OTHER_ENDING = re.compile(r"\.(?!(txt|json)$)[a-z][a-z0-9]{0,9}$", re.IGNORECASE)
_NOTEBOOK = re.compile(rb'\W*\{\s*"(cells|nbformat|metadata"\s*:\s*\{\s*"(colab|kernelspec|lang))')
_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|rar|7z|tar|t?gz)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class File:
    """A file, or a whole folder that is left out, whose `path` then ends in a slash."""

    path: str
    size: int = 0
    opener: Callable[[], IO[bytes]] | None = None
    left_out: str | None = None
    opens_like_a_notebook: bool = False
    """Set only where the name does not tell."""

    @property
    def is_zip(self) -> bool:
        return not self.left_out and self.path.lower().endswith(".zip")

    @property
    def is_code(self) -> bool:
        named_so = is_submission_name(self.path) or _NUMBERED.search(self.path)
        return not self.left_out and (bool(named_so) or self.opens_like_a_notebook)

    @property
    def is_document(self) -> bool:
        """A kind of file that students hand in by mistake, in place of their notebook."""
        return not self.left_out and bool(_DOCUMENT.search(self.path))

    def read(self) -> bytes:
        check_size(self.size)
        with self.open() as stream:
            return stream.read(self.size + 1)  # A zip may understate a size, to exhaust memory.

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        if self.opener is None:
            raise UnreadableError(f"This is {self.left_out}.")
        with _faults_explained(), self.opener() as stream:
            yield stream


@dataclass
class _Listing:
    files: list[tuple[str, File]] = field(default_factory=list)
    folders: dict[str, Callable[[], "_Listing"]] = field(default_factory=dict)


@contextmanager
def open_files(path: Path, without: Path | None = None) -> Iterator[list[File]]:
    """What a folder or a zip holds, apart from the folder `without`."""
    if path.is_dir():
        yield _walk(_list_folder(path.resolve(), "", without and without.resolve()), "")
        return
    try:
        archive = ZipFile(path)
    except _ZIP_FAULTS:
        raise DrillsError(
            f"{path} is neither a folder nor a whole zip. If it should be one, download it again."
        ) from None
    with archive:
        if len(archive.infolist()) > MOST_FILES:
            raise DrillsError(f"{path} holds too many files: the limit is {MOST_FILES:,}.")
        yield _members(archive, "")


@contextmanager
def open_inner_zip(file: File) -> Iterator[list[File]]:
    """What a student's own zip holds."""
    # Reading a zip means seeking, which in a compressed member starts again from the top.
    with SpooledTemporaryFile(4 * _CHUNK) as copy:
        entries = 0
        with file.open() as stream:
            while chunk := stream.read(_CHUNK):
                copy.write(chunk)
                entries += chunk.count(_DIRECTORY_ENTRY)
        if entries > MOST_FILES_IN_A_STUDENTS_ZIP:
            raise UnreadableError(
                f"The zip holds too many files: the limit is {MOST_FILES_IN_A_STUDENTS_ZIP:,}."
            )
        with _faults_explained():
            archive = ZipFile(copy)
        with archive:
            yield _members(archive, f"{file.path}/")


@contextmanager
def _faults_explained() -> Iterator[None]:
    try:
        yield
    except _ZIP_FAULTS:
        raise UnreadableError("The zip is damaged, or is no zip.") from None
    except OSError as error:
        raise UnreadableError(f"The file cannot be read: {error.strerror}.") from None


def _walk(listing: _Listing, prefix: str) -> list[File]:
    found = [
        File(file.path, left_out="a hidden file") if name.startswith(".") else _looked_into(file)
        for name, file in sorted(listing.files, key=lambda entry: entry[0])
    ]
    in_clone = is_clone(listing.folders)
    for name in sorted(listing.folders):
        path = f"{prefix}{name}/"
        try:
            inner = listing.folders[name]()
        except OSError as error:
            found.append(File(path, left_out=f"a folder that cannot be read: {error.strerror}"))
            continue
        names = {*inner.folders, *(name for name, _ in inner.files)}
        why = why_left_out(name, names, in_clone) if names else "an empty folder"
        if path.count("/") > DEEPEST_FOLDER:
            why = f"more than {DEEPEST_FOLDER} folders deep"
        found += [File(path, left_out=why)] if why else _walk(inner, path)
        if why == "a virtual environment":  # `python -m venv .` makes one around the notebooks.
            found += (file for name, file in inner.files if name.lower().endswith(".ipynb"))
    return found


def _looked_into(file: File) -> File:
    if file.is_code or _OTHER_ENDING.search(file.path):
        return file
    with suppress(UnreadableError), file.open() as stream:
        return replace(file, opens_like_a_notebook=bool(_NOTEBOOK.match(stream.read(200))))
    return file


def _list_folder(folder: Path, prefix: str, without: Path | None) -> _Listing:
    listing = _Listing()
    with os.scandir(folder) as entries:
        for entry in entries:
            name = os.fsencode(entry.name).decode(errors="backslashreplace")
            path, on_disk = prefix + name, folder / entry.name
            if entry.is_dir(follow_symlinks=False):
                if on_disk != without:
                    listing.folders[name] = partial(_list_folder, on_disk, f"{path}/", without)
            elif entry.is_file(follow_symlinks=False):
                file = File(path, entry.stat().st_size, partial(_open_on_disk, entry.path))
                listing.files.append((name, file))
            else:  # A link could lead to a neighbour's answer, or to the reference.
                listing.files.append((name, File(path, left_out="a link or a special file")))
    return listing


def _open_on_disk(path: str) -> IO[bytes]:
    return Path(path).open("rb")


def _members(archive: ZipFile, prefix: str) -> list[File]:
    top = _Listing()
    outside = []
    for member in archive.infolist():
        name = _name_of(member)
        parts = [part for part in name.split("/", DEEPEST_FOLDER + 1) if part not in ("", ".")]
        if ".." in parts:
            outside.append(File(prefix + name, left_out="a path that leads out of its folder"))
            continue
        listing = top
        for part in parts if name.endswith("/") else parts[:-1]:
            if part not in listing.folders:
                listing.folders[part] = partial(_itself, _Listing())
            listing = listing.folders[part]()
        if parts and not name.endswith("/"):
            file = File(prefix + "/".join(parts), member.file_size, partial(_open, archive, member))
            if stat.S_ISLNK(member.external_attr >> 16):
                file = File(file.path, left_out="a link or a special file")
            listing.files.append((parts[-1], file))
    return _walk(top, prefix) + outside


def _itself(listing: _Listing) -> _Listing:
    return listing


def _name_of(member: ZipInfo) -> str:
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & _UTF8_NAME:  # macOS writes UTF-8 names, and does not say so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


def _open(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    if member.flag_bits & _ENCRYPTED:
        raise UnreadableError("The zip is protected by a password.")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Others unpack without a bound.
        raise UnreadableError("The zip is compressed by an unusual method. Use Deflate.")
    return archive.open(member)
