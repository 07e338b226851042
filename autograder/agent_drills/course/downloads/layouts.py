"""Tells from the names in a download whose each file is."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from agent_drills.course.downloads.files import File
from agent_drills.course.downloads.sites import (
    TIMESTAMP,
    Label,
    Layout,
    is_a_students_folder,
    site_layout,
    timestamps,
)
from agent_drills.errors import DrillsError
from agent_drills.grading.finding.folders import is_clone
from agent_drills.workspace.files import START_PAGE

_ENDING = re.compile(r"(\.(ipynb|py|tar))?\.\w+$", re.IGNORECASE)
_NAMED_FOR_A_CLASS = re.compile(r"(submitted|submissions?|\bclass|students|^late)$", re.IGNORECASE)
# What Colab, Jupyter and browsers add to the name of a copy.
_BEFORE_A_COPY = r"(?:(?:Copy of|Kopie van|Kopie von|Copia de|Copia di|Copie de|Cópia de)[ _])*"
_AFTER_A_COPY = r"(?:[ _]?\(\d+\)|-Copy\d+)*"


def recognise(files: Sequence[File], stems: Sequence[str], download_name: str) -> Layout:
    """`stems` are the names of the challenges' notebooks."""
    top = _top_folder([file for file in files if not _is_clutter(file.path)], stems, download_name)
    inside = [file for file in files if _may_be_a_students(file.path, top)]
    if layout := site_layout(inside, top, stems):
        return layout
    folder = posixpath.basename(top.rstrip("/")) or download_name
    if folder and _is_as_released(inside, top, stems):
        return Layout("one student's folder", {f.path: Label(folder) for f in inside}.get)
    return _folders_or_files(inside, top, stems, is_collected=folder == "submitted")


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


def _top_folder(files: Sequence[File], stems: Sequence[str], download_name: str) -> str:
    """The folder that the students are in, which is often inside a folder or two."""
    top = ""
    paths = [file.path for file in files]
    work = [file.path for file in files if file.is_code or file.is_zip]
    while True:
        folders = {path.partition("/")[0] for path in paths if "/" in path}
        if "submitted" in folders and ("nbgrader_config.py" in paths or "source" in folders):
            return f"{top}submitted/"
        if len(folders) != 1 or any("/" not in path for path in work):
            return top
        [folder] = folders
        paths, work = ([p.partition("/")[2] for p in some if "/" in p] for some in (paths, work))
        if is_a_students_folder(folder):
            return top
        around_all = [folder, *posixpath.commonpath(paths).split("/")]
        for_a_class = (
            folder == download_name
            or any(map(_NAMED_FOR_A_CLASS.search, around_all))
            or any(map(is_a_students_folder, around_all))
        )
        if not for_a_class and (top.endswith("submitted/") or _is_one_students(paths, work, stems)):
            return top
        top += f"{folder}/"


def _is_one_students(paths: Sequence[str], work: Sequence[str], stems: Sequence[str]) -> bool:
    """When in doubt it is not: to merge two students is worse than to split one."""
    code = [path.rpartition("/") for path in work]
    folders = sorted({folder + slash for folder, slash, _ in code})
    side_by_side = any(not inner.startswith(outer) for outer, inner in pairwise(folders))
    as_released = sum(name.startswith(tuple(stems)) for _, _, name in code)
    return (
        len(code) <= 1
        or is_clone({path.partition("/")[0] for path in paths})
        or (not side_by_side and 2 * as_released >= len(code))
    )


def _is_as_released(files: Sequence[File], top: str, stems: Sequence[str]) -> bool:
    """No name of a file or a folder gives a student, as in late work that came by itself."""
    work = {_ENDING.sub("", f.path.removeprefix(top)) for f in files if f.is_code or f.is_zip}
    return bool(work) and work <= {*stems, START_PAGE}


def _folders_or_files(
    files: Sequence[File], top: str, stems: Sequence[str], is_collected: bool
) -> Layout:
    """`is_collected` is for nbgrader's `submitted/`. Elsewhere, a student wrote any timestamp."""
    paths = {file.path: file.path.removeprefix(top) for file in files}
    labels = {path: Label(rest.partition("/")[0]) for path, rest in paths.items() if "/" in rest}
    if is_collected:
        labels = _with_nbgraders_times(labels, files, top)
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


def _with_nbgraders_times(
    labels: dict[str, Label], files: Sequence[File], top: str
) -> dict[str, Label]:
    """Its exchange writes STUDENT/ASSIGNMENT/timestamp.txt, over any that the student has there."""
    times = {
        folder: time
        for folder, time in timestamps(files).items()
        if folder.removeprefix(top).count("/") == 1
    }
    timed = {}
    for path, label in labels.items():
        folder = top + "/".join(path.removeprefix(top).split("/")[:2])
        is_receipt = path == f"{folder}/{TIMESTAMP}"
        timed[path] = replace(label, time=times.get(folder), is_receipt=is_receipt)
    return timed
