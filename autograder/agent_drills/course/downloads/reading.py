"""Reads a folder or a zip from a course site, and tells whose each file is."""

import hashlib
import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from agent_drills.course.downloads.download import (
    Delivery,
    Download,
    HandIn,
    LeftOut,
    disputed_ids,
)
from agent_drills.course.downloads.files import File, open_files, open_inner_zip
from agent_drills.course.downloads.layouts import by_pattern, recognise
from agent_drills.course.downloads.sites import SITES, Label, Layout
from agent_drills.course.downloads.unpacking import LARGEST_ATTACHMENT, MOST_UNPACKED, unpack
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.submission import UnreadableError

_MOST_DOWNLOADS = 60  # A folder with more entries than this is taken for a class.


def read_download(
    path: Path,
    challenges: Sequence[Challenge],
    keep: Callable[[bytes], str],
    student_pattern: str | None = None,
    without: Path | None = None,
) -> Download:
    """`keep` stores a file's content, and returns its digest. The folder `without` is left out."""
    name = os.fsencode(path.as_posix()).decode(errors="replace")
    labelled: list[tuple[File, Label]] = []
    left_out, strays = [], []
    with open_files(path, without) as files:
        layout = _layout_of(path, files, [c.stem for c in challenges], student_pattern)
        for file in files:
            if label := layout.label(file.path):
                labelled.append((file, label))
                continue
            why = file.left_out or f"its name gives no student (layout: {layout.name})"
            left_out.append(LeftOut(file.path, why))
            if (file.is_code or file.is_zip) and layout.name in SITES:
                strays.append(file.path)
        disputed = disputed_ids((label.student, label.name) for _, label in labelled)
        by_student = defaultdict(list)
        for file, label in labelled:
            by_student[label.student, label.name * (label.student in disputed)].append(
                (file, label)
            )
        fingerprint = _fingerprint(path, files)
        hand_ins = [
            _hand_in(own, Delivery(fingerprint, name, unpack(own, keep)))
            for own in by_student.values()
        ]
    return Download([name], [layout.name], hand_ins, left_out, strays)


def _hand_in(labelled: Sequence[tuple[File, Label]], delivery: Delivery) -> HandIn:
    name = next((label.name for _, label in labelled if label.name), "")
    prefixes = {file.path: label.reply_prefix for file, label in labelled if label.reply_prefix}
    return HandIn(labelled[0][1].student, name, (delivery,), prefixes)


def _fingerprint(path: Path, files: Sequence[File]) -> str:
    """The same for a download that is given again, by any name."""
    if path.is_file():
        with path.open("rb") as archive:
            return hashlib.file_digest(archive, "sha256").hexdigest()
    digest = hashlib.sha256()
    for file in files:
        digest.update(ascii((file.path, file.size)).encode())
        if file.size <= (MOST_UNPACKED if file.is_code or file.is_zip else LARGEST_ATTACHMENT):
            with suppress(UnreadableError), file.open() as stream:
                while chunk := stream.read(1024**2):
                    digest.update(chunk)
    return digest.hexdigest()


def _layout_of(
    path: Path, files: Sequence[File], stems: Sequence[str], student_pattern: str | None
) -> Layout:
    if student_pattern is None:
        layout = recognise(files, stems, path.resolve().stem)
    else:
        layout = by_pattern(student_pattern)
    by_student: dict[str, list[File]] = defaultdict(list)
    for file in files:
        if label := layout.label(file.path):
            by_student[label.student].append(file)
    if not by_student:
        raise DrillsError(_nobody_in(path, files, student_pattern))
    if student_pattern is None and layout.name not in SITES and len(by_student) <= _MOST_DOWNLOADS:
        classes = [name for name, own in by_student.items() if _is_a_class(own, stems)]
        if 2 * len(classes) > len(by_student):
            raise DrillsError(
                f"{path} seems to hold whole downloads, not students: {', '.join(classes[:5])}. "
                "Grade one at a time, or give each with a --class of its own if they are of one "
                "assignment. If these are students, say so with --student-pattern '^[^/.]+'."
            )
    return layout


def _is_a_class(files: Sequence[File], stems: Sequence[str]) -> bool:
    """Whether what was taken for one student's files is the work of several."""
    if len(files) == 1 and files[0].is_zip:
        with suppress(UnreadableError), open_inner_zip(files[0]) as members:
            return len(members) > 1 and _is_a_class(members, stems)
        return False
    layout = recognise(files, stems, "")
    labels = [(file, label) for file in files if (label := layout.label(file.path))]
    if layout.name in SITES:
        return len({label.student for _, label in labels}) > 1
    places = defaultdict(set)
    for file, label in labels:
        name = posixpath.basename(file.path)
        if file.is_code and (name.endswith(".ipynb") or name.startswith(tuple(stems))):
            places[name].add(label.student)
    # A notebook in two folders may be a draft and a final version, unless they are numbered.
    return any(
        len(folders) > 2 or sum(any(map(str.isdigit, name)) for name in folders) == 2
        for folders in places.values()
    )


def _nobody_in(path: Path, files: Sequence[File], student_pattern: str | None) -> str:
    if not files:
        return f"{path} is empty."
    example = next((file for file in files if file.is_code), files[0]).path
    if student_pattern is None:
        return f"{path} holds no student's work, only files such as {example!r}."
    return f"--student-pattern matches no path in {path}. They look like {example!r}."
