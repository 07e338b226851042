"""Takes one student's notebooks and Python files out of a download, and out of the zips in it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from agent_drills.course.downloads.download import KeptFile
from agent_drills.course.downloads.files import File, open_inner_zip
from agent_drills.course.downloads.sites import Label
from agent_drills.grading.submission import UnreadableError, check_size

DEEPEST_ZIP = 3
MOST_UNPACKED = 500_000_000
MOST_READ = 500

RECEIPT = "the site's receipt"
OTHER_ARCHIVE = "an archive, but not a zip"
OTHER_FILE = "not a notebook or a Python file"

_OTHER_ARCHIVE = re.compile(r"\.(rar|7z|tar|t?gz|bz2|xz)$", re.IGNORECASE)

_Taken = Iterator[tuple[KeptFile, bytes | None]]


def unpack(
    labelled: Sequence[tuple[File, Label]], keep: Callable[[bytes], str]
) -> tuple[KeptFile, ...]:
    """The latest come first, so that it is the earlier ones that a limit costs."""
    unpacker = _Unpacker()
    in_order = sorted(labelled, key=lambda entry: (-(entry[1].attempt or 0), entry[0].path))
    return tuple(
        kept if data is None else replace(kept, content=keep(data))
        for file, label in in_order
        for kept, data in unpacker.take(file, label)
    )


def why_unreadable(error: Exception) -> str:
    """No file may stop the run, not even by a fault of ours."""
    is_known = isinstance(error, UnreadableError)
    return str(error) if is_known else f"agent-drills failed on this file: {error!r}"


class _Unpacker:
    """Its limits hold for all of a student's files together."""

    def __init__(self) -> None:
        self._bytes = self._count = 0

    def take(self, file: File, label: Label, depth: int = 0) -> _Taken:
        if label.is_receipt:
            yield KeptFile(file.path, label, left_out=RECEIPT), None
        elif not (file.is_code or file.is_zip):
            kind = OTHER_ARCHIVE if _OTHER_ARCHIVE.search(file.path) else OTHER_FILE
            yield KeptFile(file.path, label, left_out=file.left_out or kind), None
        elif self._count > MOST_READ:
            yield KeptFile(file.path, label, left_out=f"past the limit of {MOST_READ} files"), None
        else:
            try:
                self._charge(file)
                if file.is_zip:
                    yield from self._members(file, label, depth)
                else:
                    yield KeptFile(file.path, label), file.read()
            except Exception as error:
                yield KeptFile(file.path, label, fault=why_unreadable(error)), None

    def _members(self, file: File, label: Label, depth: int) -> _Taken:
        if depth == DEEPEST_ZIP:
            raise UnreadableError(f"Zips are nested too deeply: the limit is {DEEPEST_ZIP}.")
        with open_inner_zip(file) as members:
            for member in members or [File(file.path, left_out="an empty zip")]:
                yield from self.take(member, label, depth + 1)

    def _charge(self, file: File) -> None:
        self._count += 1
        if self._count > MOST_READ:
            raise UnreadableError(f"There are too many files to read: the limit is {MOST_READ}.")
        if file.is_code:
            check_size(file.size)
        if self._bytes + file.size > MOST_UNPACKED:
            limit = MOST_UNPACKED // 10**6
            raise UnreadableError(
                f"There is too much to unpack: the limit is {limit} MB a student."
            )
        self._bytes += file.size
