"""What a course site's download holds, as plain data, and how several become one class."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, permutations
from pathlib import PurePosixPath
from typing import NamedTuple

from agent_drills.course.downloads.sites import CANVAS, CANVAS_QUIZ, MOODLE, SITES, Label
from agent_drills.course.people import are_strangers
from agent_drills.errors import DrillsError


class LeftOut(NamedTuple):
    path: str
    why: str


@dataclass(frozen=True, slots=True)
class KeptFile:
    """A student's file, which may have been in a zip. It has `content`, `left_out` or `fault`."""

    path: str
    label: Label
    content: str = ""
    """The digest of a notebook or a Python file, or of a whole folder if `path` ends in /."""
    left_out: str = ""
    fault: str = ""
    """Why it cannot be read."""
    attachment: str = ""
    """The digest of a document, which is not graded, but which a marker may read."""


@dataclass(frozen=True, slots=True)
class Delivery:
    """One student's files in one download."""

    download: str
    """Its fingerprint."""
    root: str
    """Its path, as it was given."""
    files: tuple[KeptFile, ...]

    def source(self, path: str) -> str:
        return f"{self.root}/{path}"


@dataclass(frozen=True, slots=True)
class HandIn:
    """All that one student, or one group, has handed in."""

    student: str
    name: str
    deliveries: tuple[Delivery, ...]
    reply_prefixes: dict[str, str]
    """Each file's `Label.reply_prefix`, where it has one."""

    @property
    def files(self) -> list[KeptFile]:
        return [file for delivery in self.deliveries for file in delivery.files]

    def joined_with(self, other: "HandIn") -> "HandIn":
        return replace(
            self,
            name=self.name or other.name,
            deliveries=self.deliveries + other.deliveries,
            reply_prefixes=self.reply_prefixes | other.reply_prefixes,
        )


@dataclass(frozen=True)
class Download:
    """One download, or several as one."""

    names: list[str]
    layouts: list[str]
    hand_ins: list[HandIn]
    left_out: list[LeftOut]
    """The files that are nobody's."""
    strays: list[str]
    """Those of them that may be somebody's work."""

    @property
    def fingerprint(self) -> str:
        """Of a single download."""
        return self.hand_ins[0].deliveries[0].download

    @property
    def layout(self) -> str:
        return " and ".join(self.layouts)

    @property
    def site(self) -> str | None:
        return next((layout for layout in self.layouts if layout in SITES), None)

    @property
    def title(self) -> str:
        return ", ".join(PurePosixPath(name).name or name for name in self.names)

    def within(self, source: str) -> str:
        """A result's source, without the place of the download on the instructor's computer."""
        roots = (f"{name}/" for name in sorted(self.names, key=len, reverse=True))
        return next((source.removeprefix(r) for r in roots if source.startswith(r)), source)

    def shown(self, source: str) -> str:
        """For the instructor, who needs the download's name only if there are several."""
        return source if self.names[1:] else self.within(source)


def as_one_class(downloads: Iterable[Download]) -> Download:
    """An id means the same student in each. The order in which they come plays no part."""
    downloads = sorted(downloads, key=lambda download: (download.names, download.fingerprint))
    layouts = list(dict.fromkeys(layout for one in downloads for layout in one.layouts))
    _refuse_several_sites(layouts)
    for pair in permutations((d for d in downloads if d.site == MOODLE), 2):
        _refuse_new_numbers(*pair)
    in_how_many = Counter(s for one in downloads for s in {h.student for h in one.hand_ins})
    singles = [hand_in for one in downloads for hand_in in _hand_ins_of(one, in_how_many)]
    disputed = disputed_ids((hand_in.student, hand_in.name) for hand_in in singles)
    hand_ins: dict[str, HandIn] = {}
    for one in singles:
        student = f"{one.name}_{one.student}" if one.student in disputed else one.student
        one = replace(one, student=student)
        hand_ins[student] = hand_ins[student].joined_with(one) if student in hand_ins else one

    def shown(download: Download, path: str) -> str:
        return f"{download.names[0]}/{path}" if downloads[1:] else path

    return Download(
        [name for download in downloads for name in download.names],
        layouts,
        list(hand_ins.values()),
        [LeftOut(shown(d, path), why) for d in downloads for path, why in d.left_out],
        [shown(download, path) for download in downloads for path in download.strays],
    )


def _hand_ins_of(download: Download, in_how_many: Counter[str]) -> list[HandIn]:
    """By itself, `s1/a.py` with `s1/b.py` looks like two students' loose files in a folder.

    Other downloads can show that `s1` is the student.
    """
    hand_ins = download.hand_ins
    if download.layout != "loose files" or any(in_how_many[h.student] > 1 for h in hand_ins):
        return hand_ins
    folder = posixpath.commonpath([file.path for hand_in in hand_ins for file in hand_in.files])
    owner = posixpath.basename(folder)
    return [replace(h, student=owner) for h in hand_ins] if in_how_many[owner] else hand_ins


def disputed_ids(people: Iterable[tuple[str, str]]) -> set[str]:
    """Of these ids with names, those that two people have. Their files are kept apart."""
    names = defaultdict(set)
    for student, name in people:
        names[student].add(name)
    return {s for s in names if any(are_strangers(*pair) for pair in combinations(names[s], 2))}


def _refuse_several_sites(layouts: Sequence[str]) -> None:
    sites = {CANVAS if layout == CANVAS_QUIZ else layout for layout in layouts if layout in SITES}
    if len(sites) > 1:
        raise DrillsError(
            f"The downloads are from {' and '.join(sorted(sites))}, whose ids mean different "
            "people. Grade one site at a time, each with an --out of its own."
        )


def _refuse_new_numbers(one: Download, other: Download) -> None:
    names, numbers = {h.name for h in other.hand_ins}, {h.student for h in other.hand_ins}
    renumbered = sum(h.name in names and h.student not in numbers for h in one.hand_ins)
    if 2 * renumbered > len(one.hand_ins):
        raise DrillsError(
            f"{one.names[0]} has the same names as {other.names[0]}, with other numbers. Moodle "
            "numbers the students anew in each assignment, so grade one assignment at a time."
        )
