"""Tells from the names in a download whose each file is."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import pairwise

from agent_drills.course.downloads.files import File
from agent_drills.course.downloads.sites import Label, Layout, is_a_students_folder, site_layout
from agent_drills.course.downloads.times import read_time
from agent_drills.errors import DrillsError
from agent_drills.grading.finding.folders import is_clone
from agent_drills.grading.submission import UnreadableError

_ENDING = re.compile(r"(\.(ipynb|py|tar))?\.\w+$", re.IGNORECASE)
_NAMED_FOR_A_CLASS = re.compile(r"(submitted|submissions?|\bclass|students)$", re.IGNORECASE)
# What Colab, Jupyter and browsers add to the name of a copy.
_BEFORE_A_COPY = r"(?:(?:Copy of|Kopie van|Kopie von|Copia de|Copia di|Copie de|Cópia de)[ _])*"
_AFTER_A_COPY = r"(?:[ _]?\(\d+\)|-Copy\d+)*"
_ISO_TIME = re.compile(r"2\d{3}-\d\d-\d\d[ T]\d\d:[\d:.]+")
_TIMESTAMP = "timestamp.txt"


def recognise(files: Sequence[File], stems: Sequence[str], download_name: str) -> Layout:
    """`stems` are the names of the challenges' notebooks."""
    top = _top_folder([f.path for f in files if not _is_clutter(f.path)], stems, download_name)
    inside = [file for file in files if _may_be_a_students(file.path, top)]
    return site_layout(inside, top, stems) or _folders_or_files(inside, top, stems)


def by_pattern(pattern: str) -> Layout:
    """The student is the group of that name, or else the first group, or else the whole match."""
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise DrillsError(f"--student-pattern is not a regular expression: {error}.") from None
    group = "student" if "student" in compiled.groupindex else min(compiled.groups, 1)

    def label(path: str) -> Label | None:
        match = None if _is_clutter(path) else compiled.search(path)
        if not (match and match[group]):
            return None
        groups = match.groupdict("")
        digits = re.sub(r"\D", "", groups.get("attempt", ""))[:50]
        attempt = int(digits) if digits else None
        return Label(match[group], groups.get("name", ""), bool(groups.get("late")), attempt)

    return Layout("--student-pattern", label)


def _is_clutter(path: str) -> bool:
    """What a computer adds by itself says nothing about who is in the class."""
    name = path.rstrip("/").rpartition("/")[2]
    hidden = name.startswith(".") or ".." in path.split("/")
    return hidden or name in ("__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini")


def _may_be_a_students(path: str, top: str) -> bool:
    """A student whose folder holds only clutter, such as `.git`, is in the class all the same."""
    parts = path.removeprefix(top).split("/")
    return path.startswith(top) and ".." not in parts and not _is_clutter(parts[0])


def _top_folder(paths: Sequence[str], stems: Sequence[str], download_name: str) -> str:
    """The folder that the students are in, which is often inside a folder or two."""
    top = ""
    while True:
        folders = {path.partition("/")[0] for path in paths if "/" in path}
        loose = [path for path in paths if "/" not in path]
        if "submitted" in folders and ("nbgrader_config.py" in loose or "source" in folders):
            return f"{top}submitted/"
        if len(folders) != 1 or any(File(path).is_code or File(path).is_zip for path in loose):
            return top
        [folder] = folders
        paths = [path.partition("/")[2] for path in paths if "/" in path]
        if is_a_students_folder(folder):
            return top
        around_all = [folder, *posixpath.commonpath(paths).split("/")]
        for_a_class = folder == download_name or any(map(_NAMED_FOR_A_CLASS.search, around_all))
        if not for_a_class and (top.endswith("submitted/") or _is_one_students(paths, stems)):
            return top
        top += f"{folder}/"


def _is_one_students(paths: Sequence[str], stems: Sequence[str]) -> bool:
    """When in doubt it is not: to merge two students is worse than to split one."""
    code = [path.rpartition("/") for path in paths if File(path).is_code or File(path).is_zip]
    folders = sorted({folder + slash for folder, slash, _ in code})
    side_by_side = any(not inner.startswith(outer) for outer, inner in pairwise(folders))
    as_released = sum(name.startswith(tuple(stems)) for _, _, name in code)
    return (
        len(code) <= 1
        or is_clone({path.partition("/")[0] for path in paths})
        or (not side_by_side and 2 * as_released >= len(code))
    )


def _folders_or_files(files: Sequence[File], top: str, stems: Sequence[str]) -> Layout:
    paths = {file.path: file.path.removeprefix(top) for file in files}
    labels = {path: Label(rest.partition("/")[0]) for path, rest in paths.items() if "/" in rest}
    labels |= _with_times(labels, [f for f in files if paths[f.path].count("/") in (1, 2)])
    kinds = ["folders"] if labels else []
    names = "|".join(map(re.escape, sorted(stems, key=len, reverse=True)))
    challenge = re.compile(rf"[-_ ]*{_BEFORE_A_COPY}(?:{names}){_AFTER_A_COPY}[-_ ]*")
    loose = {
        file.path: _ENDING.sub("", paths[file.path])
        for file in files
        if file.path not in labels
        and (file.is_code or file.is_zip or (not kinds and file.is_document))
    }
    labels |= {
        path: Label(challenge.sub("_", stem, 1).strip("_") or stem) for path, stem in loose.items()
    }
    return Layout(" and ".join(kinds + ["loose files"] * bool(loose)), labels.get)


def _with_times(labels: dict[str, Label], near_the_top: Sequence[File]) -> dict[str, Label]:
    """nbgrader's `timestamp.txt` gives the time of everything in its folder."""
    stamps = (file for file in near_the_top if posixpath.basename(file.path) == _TIMESTAMP)
    times = {posixpath.dirname(file.path): _timestamp(file) for file in stamps}
    timed = {}
    for path, label in labels.items() if times else ():
        folder = posixpath.dirname(path)
        is_receipt = folder in times and posixpath.basename(path) == _TIMESTAMP
        while folder and folder not in times:
            folder = folder.rpartition("/")[0]
        timed[path] = replace(label, time=times.get(folder), is_receipt=is_receipt)
    return timed


def _timestamp(file: File) -> datetime | None:
    """As nbgrader reads it: a time with no zone is in UTC."""
    with suppress(UnreadableError, ValueError), file.open() as stream:
        text = stream.read(100).decode("utf-8-sig").strip().removesuffix(" UTC")
        if stamp := _ISO_TIME.match(text):
            time = datetime.fromisoformat(text) if stamp[0] == text else read_time(text)
            return time if time is None or time.tzinfo else time.replace(tzinfo=UTC)
    return None
