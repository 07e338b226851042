"""Takes one student's work out of a download, and out of the zips in it."""

import json
import re
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from agent_drills.basics.tables import LARGEST_TOML
from agent_drills.course.downloads.download import KeptFile
from agent_drills.course.downloads.files import File, open_inner_zip
from agent_drills.course.downloads.sites import Label
from agent_drills.errors import MachineError
from agent_drills.grading.finding.folders import OUR_TABLE, check_folder_size
from agent_drills.grading.submission import UnreadableError, check_size

DEEPEST_ZIP = 3
MOST_UNPACKED = 500_000_000
MOST_READ = 500
MOST_ATTACHMENTS = 50
LARGEST_ATTACHMENT = 20_000_000

RECEIPT = "the site's receipt"
OTHER_ARCHIVE = "an archive, but not a zip"
OTHER_FILE = "not a notebook or a Python file"

_OTHER_ARCHIVE = re.compile(r"\.(rar|7z|tar|t?gz|bz2|xz)$", re.IGNORECASE)

_ATTACHMENT = re.compile(r"\.(pdf|docx|odt|md|txt|png|jpe?g)$", re.IGNORECASE)
_MANIFEST = "pyproject.toml"


def unpack(
    labelled: Sequence[tuple[File, Label]], keep: Callable[[bytes], str]
) -> tuple[KeptFile, ...]:
    """The latest come first, so that it is the earlier ones that a limit costs."""
    in_order = sorted(labelled, key=lambda entry: (-(entry[1].attempt or 0), entry[0].path))
    return tuple(_Unpacker(keep).take_all(in_order, depth=0))


def files_of_a_folder(content: bytes) -> dict[str, bytes]:
    """Of a `KeptFile` whose path ends in a slash."""
    return {name: b64decode(text) for name, text in json.loads(content).items()}


def _is_ours(file: File) -> bool:
    """Whether it says that its folder is one answer."""
    with suppress(UnreadableError):
        if file.path.rpartition("/")[2] == _MANIFEST and file.size <= LARGEST_TOML:
            return OUR_TABLE in file.read()
    return False


def why_unreadable(error: Exception) -> str:
    """No file may stop the run, not even by a fault of ours."""
    is_known = isinstance(error, UnreadableError)
    return str(error) if is_known else f"agent-drills failed on this file: {error!r}"


class _Unpacker:
    """Its limits hold for all of a student's files together."""

    def __init__(self, keep: Callable[[bytes], str]) -> None:
        self._keep = keep
        self._bytes = self._count = self._attachments = 0

    def take_all(self, labelled: Sequence[tuple[File, Label]], depth: int) -> Iterator[KeptFile]:
        folders = [file.path.removesuffix(_MANIFEST) for file, _ in labelled if _is_ours(file)]
        for file, label in labelled:
            folder = min(filter(file.path.startswith, folders), key=len, default=None)
            try:
                if folder is None:
                    yield from self._take(file, label, depth)
                elif file.path == folder + _MANIFEST:
                    yield self._whole(folder, [file for file, _ in labelled], label)
            except MachineError:
                raise
            except Exception as error:
                yield KeptFile(file.path, label, fault=why_unreadable(error))

    def _take(self, file: File, label: Label, depth: int) -> Iterator[KeptFile]:
        if label.is_receipt:
            yield KeptFile(file.path, label, left_out=RECEIPT)
        elif not (file.is_code or file.is_zip):
            why = file.left_out or (
                OTHER_ARCHIVE if _OTHER_ARCHIVE.search(file.path) else OTHER_FILE
            )
            yield KeptFile(file.path, label, left_out=why, attachment=self._attached(file))
        elif self._count > MOST_READ:
            yield KeptFile(file.path, label, left_out=f"past the limit of {MOST_READ} files")
        elif file.is_zip:
            self._charge(file)
            if depth == DEEPEST_ZIP:
                raise UnreadableError(f"Zips are nested too deeply: the limit is {DEEPEST_ZIP}.")
            with open_inner_zip(file) as members:
                members = members or [File(file.path, left_out="an empty zip")]
                yield from self.take_all([(member, label) for member in members], depth + 1)
        else:
            self._charge(file)
            yield KeptFile(file.path, label, self._keep(file.read()))

    def _whole(self, folder: str, files: Sequence[File], label: Label) -> KeptFile:
        """A folder that is one answer is kept as one file."""
        inside = [file for file in files if file.path.startswith(folder) and not file.left_out]
        check_folder_size([file.size for file in inside])
        self._charge(File(folder, sum(file.size for file in inside)))
        contents = {
            file.path.removeprefix(folder): b64encode(file.read()).decode() for file in inside
        }
        return KeptFile(
            folder or "./", label, self._keep(json.dumps(contents, sort_keys=True).encode())
        )

    def _attached(self, file: File) -> str:
        is_within = file.size <= LARGEST_ATTACHMENT and self._attachments < MOST_ATTACHMENTS
        with suppress(UnreadableError):
            if _ATTACHMENT.search(file.path) and is_within:
                self._attachments += 1
                return self._keep(file.read())
        return ""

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
