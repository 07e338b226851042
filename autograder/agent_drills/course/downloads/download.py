"""A course site's download, sorted into what each student handed in."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from agent_drills.course.downloads.files import File, open_files, open_inner_zip
from agent_drills.course.downloads.layouts import by_pattern, recognise
from agent_drills.course.downloads.sites import CANVAS, CANVAS_QUIZ, MOODLE, SITES, Label, Layout
from agent_drills.course.people import are_strangers
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.submission import UnreadableError

RECEIPT = "the site's receipt"
_MOST_DOWNLOADS = 60  # A folder with more entries than this is taken for a class.


class LeftOut(NamedTuple):
    path: str
    why: str


@dataclass
class HandIn:
    """One student's files, each with the number of its attempt where the names tell."""

    student: str
    root: Path | None
    """What the files' paths start from. None if they come from several downloads."""
    files: list[tuple[File, int | None]] = field(default_factory=list)
    name: str = ""
    late: bool = False
    times: dict[str, datetime] = field(default_factory=dict)
    """When each file was handed in, where the download tells."""
    reply_prefixes: dict[str, str] = field(default_factory=dict)
    """Each file's `Label.reply_prefix`, where it has one."""

    def source(self, file: File) -> str:
        return f"{self.root.as_posix()}/{file.path}" if self.root else file.path

    def add(self, file: File, label: Label) -> None:
        self.name = self.name or label.name
        self.late |= label.late
        if label.is_receipt:
            file = File(file.path, left_out=RECEIPT)
        self.files.append((file, label.attempt))
        if label.time:
            self.times[file.path] = label.time
        if label.reply_prefix:
            self.reply_prefixes[file.path] = label.reply_prefix

    def joined_with(self, other: "HandIn") -> "HandIn":
        return replace(
            self,
            files=self.files + other.files,
            late=self.late or other.late,
            times=self.times | other.times,
            reply_prefixes=self.reply_prefixes | other.reply_prefixes,
        )


@dataclass(frozen=True)
class Download:
    paths: Sequence[Path]
    layouts: Sequence[str]
    hand_ins: list[HandIn]
    left_out: list[LeftOut]
    """The files that are nobody's."""
    strays: list[str]
    """Those of them that may be somebody's work."""

    @property
    def layout(self) -> str:
        return " and ".join(self.layouts)

    @property
    def site(self) -> str | None:
        return next((layout for layout in self.layouts if layout in SITES), None)

    @property
    def title(self) -> str:
        return ", ".join(path.absolute().name for path in self.paths)

    def within(self, source: str) -> str:
        """A result's source, without the place of the download on the instructor's computer."""
        roots = (f"{path.as_posix()}/" for path in self.paths)
        return next((source.removeprefix(r) for r in roots if source.startswith(r)), source)


@contextmanager
def open_download(
    path: Path | Sequence[Path],
    challenges: Sequence[Challenge],
    student_pattern: str | None = None,
    without: Path | None = None,
) -> Iterator[Download]:
    """Its files can be read until the block ends. The folder `without` is not a part of it.

    Several paths are read as one class, in which an id means the same student in each.
    """
    given = [path] if isinstance(path, Path) else path
    paths = list({one.resolve(): one for one in given}.values())
    stems = [challenge.stem for challenge in challenges]
    layouts: list[str] = []
    labelled: list[tuple[File, Label]] = []
    left_out, strays = [], []
    with ExitStack() as stack:
        for one in paths:
            files = stack.enter_context(open_files(one, without))
            layout = _layout_of(one, files, stems, student_pattern)
            layouts += [layout.name] * (layout.name not in layouts)
            if layout.name == MOODLE:
                _refuse_new_numbers(one, files, layout, [label for _, label in labelled])
            for file in files:
                label = layout.label(file.path)
                if paths[1:]:
                    file = replace(file, path=f"{one.as_posix()}/{file.path}")
                if label:
                    labelled.append((file, label))
                    continue
                why = file.left_out or f"its name gives no student (layout: {layout.name})"
                left_out.append(LeftOut(file.path, why))
                if (file.is_code or file.is_zip) and layout.name in SITES:
                    strays.append(file.path)
        _refuse_several_sites(layouts)
        hand_ins = _hand_ins(labelled, None if paths[1:] else paths[0])
        yield Download(paths, layouts, hand_ins, left_out, strays)


def _layout_of(
    path: Path, files: Sequence[File], stems: Sequence[str], student_pattern: str | None
) -> Layout:
    if student_pattern is None:
        layout = recognise(files, stems, path.stem)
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


def _refuse_several_sites(layouts: Sequence[str]) -> None:
    sites = {CANVAS if layout == CANVAS_QUIZ else layout for layout in layouts if layout in SITES}
    if len(sites) > 1:
        raise DrillsError(
            f"The downloads are from {' and '.join(sorted(sites))}, whose ids mean different "
            "people. Grade one site at a time."
        )


def _refuse_new_numbers(
    path: Path, files: Sequence[File], layout: Layout, earlier: Sequence[Label]
) -> None:
    names, numbers = {label.name for label in earlier}, {label.student for label in earlier}
    people = {label.student: label.name for file in files if (label := layout.label(file.path))}
    renumbered = sum(name in names and number not in numbers for number, name in people.items())
    if 2 * renumbered > len(people):
        raise DrillsError(
            f"{path} has the same names as an earlier download, with other numbers. Moodle numbers "
            "the students anew in each assignment, so grade one assignment at a time."
        )


def _hand_ins(labelled: Sequence[tuple[File, Label]], root: Path | None) -> list[HandIn]:
    """Files that have one id, but two people's names, are kept apart."""
    first_names: dict[str, str] = {}
    disputed = set()
    for _, label in labelled:
        first = first_names[label.student] = first_names.get(label.student) or label.name
        if first != label.name and are_strangers(first, label.name):
            disputed.add(label.student)
    hand_ins: dict[str, HandIn] = {}
    for file, label in labelled:
        student = f"{label.name}_{label.student}" if label.student in disputed else label.student
        hand_ins.setdefault(student, HandIn(student, root)).add(file, label)
    return list(hand_ins.values())


def _nobody_in(path: Path, files: Sequence[File], student_pattern: str | None) -> str:
    if not files:
        return f"{path} is empty."
    example = next((file for file in files if file.is_code), files[0]).path
    if student_pattern is None:
        return f"{path} holds no student's work, only files such as {example!r}."
    return f"--student-pattern matches no path in {path}. They look like {example!r}."
