"""What students get back: a page for each, and a zip that the course site hands out."""

import io
import json
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from markupsafe import Markup

from agent_drills.course.downloads.sites import MOODLE
from agent_drills.course.grades import ClassGrades, Student
from agent_drills.course.keeping.store import Store
from agent_drills.course.reports.pages import template
from agent_drills.course.rounding import shown
from agent_drills.grading.results import Result
from agent_drills.views.html import render_html
from agent_drills.views.text import render_plain

ZIP_NAME = "feedback.zip"

_NOT_IN_A_FILE_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]|^\.')
_DEVICE_ON_WINDOWS = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_LONGEST_STEM = 200
_BEST_KINDS = (".ipynb", ".py", ".zip")


def write_feedback(
    grades: ClassGrades, publish_hidden: bool, store: Store, folder: Path
) -> dict[str, str]:
    """Writes `feedback/`, and the zip if the site takes one. Returns each student's page's name."""
    names = page_names(student.id for student in grades.students)
    (folder / "feedback").mkdir()
    comments = {student.id: student.comment for student in grades.students}
    replied = set()
    with ZipFile(folder / ZIP_NAME, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for student in grades.students:
            feedback = _Feedback(grades, student, store, publish_hidden, student.comment)
            page = feedback.page()
            # The name is UTF-8 on disk whatever the locale, as the link in index.html has it.
            path = folder / "feedback" / os.fsdecode(names[student.id].encode())
            path.write_bytes(page.encode(errors="replace"))
            hand_in = student.team.hand_in
            is_unmarked = student.mark and student.mark.is_unmarked
            has_no_grade = (
                student.team.doubt or student.ungraded or student.is_carried or is_unmarked
            )
            if not hand_in or has_no_grade:
                continue
            if student.team.members[1:]:  # The site shows it to the whole group.
                shared = {comments[member.id] for member in student.team.members}
                comment = shared.pop() if len(shared) == 1 else ""
                feedback = _Feedback(
                    grades, student, store, publish_hidden, comment, for_the_group=True
                )
                page = feedback.page()
            for prefix, suffix in _replies(hand_in.reply_prefixes, grades.download.site):
                if prefix not in replied:
                    replied.add(prefix)
                    archive.writestr(f"{prefix}feedback{suffix}", feedback.as_file(suffix, page))
    if not replied:
        (folder / ZIP_NAME).unlink()
    return names


def _replies(prefixes: dict[str, str], site: str | None) -> list[tuple[str, str]]:
    """How the name of the file for each student in a hand-in must begin, and end."""
    if site == MOODLE:
        return [(prefix, ".html") for prefix in dict.fromkeys(prefixes.values())]
    # Canvas gives the feedback the name of the upload that it answers, so it must be of that kind.
    kinds = [(prefix, Path(path).suffix.lower()) for path, prefix in prefixes.items()]
    kinds.sort(key=lambda kind: [*_BEST_KINDS, kind[1]].index(kind[1]))
    by_student: dict[str, tuple[str, str]] = {}
    for prefix, suffix in kinds:
        reply = prefix, suffix if suffix in _BEST_KINDS else ".txt"
        by_student.setdefault(prefix.rsplit("_", 2)[0], reply)
    return list(by_student.values())


class _Feedback:
    def __init__(
        self,
        grades: ClassGrades,
        student: Student,
        store: Store,
        publish_hidden: bool,
        comment: str,
        for_the_group: bool = False,
    ) -> None:
        """A group's copy leaves out the points, which may be one member's alone."""
        self._grades, self._student, self._for_the_group = grades, student, for_the_group
        self._store, self._publish_hidden, self._comment = store, publish_hidden, comment
        self._addressee = student.group if for_the_group else student.name or student.id

    def page(self) -> str:
        return template("feedback.html").render(
            student=self._student,
            grades=self._grades,
            addressee=self._addressee,
            comment=self._comment,
            text_of=self._store.text,
            for_the_group=self._for_the_group,
            verdict=lambda result: _verdict(
                replace(result, source="", student=None), self._publish_hidden
            ),
        )

    def text(self) -> str:
        student, lines = self._student, [f"Feedback for {self._addressee}"]
        if student.mark and not self._for_the_group:
            lines += (f"{label}: {points}" for label, points in student.mark.account())
        elif not self._for_the_group:
            lines.append(f"Total: {'excused' if student.is_excused else shown(student.percent, 1)}")
        if self._comment:
            lines.append(f"From your instructor: {self._comment}")
        lines += (f"{c} came late, and your grade is better without it." for c in student.too_late)
        for result in student.results:
            result = replace(result, source=self._grades.download.within(result.source))
            lines += ["", render_plain(result if self._publish_hidden else result.concealed())]
        return "\n".join(lines) + "\n"

    def as_file(self, suffix: str, page: str) -> bytes:
        if suffix == ".zip":
            packed = io.BytesIO()
            with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
                archive.writestr("feedback.html", self.as_file(".html", page))
            return packed.getvalue()
        if suffix == ".ipynb":
            text = _notebook({"text/html": page, "text/plain": self.text()})
        elif suffix == ".py":
            text = "".join(f"# {line}".rstrip() + "\n" for line in self.text().splitlines())
        else:
            text = page if suffix == ".html" else self.text()
        return text.encode(errors="replace")


@lru_cache(maxsize=128)  # Much of a class gets the very same verdict.
def _verdict(result: Result, publish_hidden: bool) -> Markup:
    return render_html(result if publish_hidden else result.concealed())


def _notebook(data: dict[str, str]) -> str:
    output = {"output_type": "display_data", "metadata": {}, "data": data}
    cell: dict[str, object] = {
        "cell_type": "code",
        "id": "feedback",
        "metadata": {},
        "execution_count": None,
    }
    cells = [cell | {"source": "# Your feedback is below.", "outputs": [output]}]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, ensure_ascii=False)


def page_names(students: Iterable[str]) -> dict[str, str]:
    """Names that every system can store, and that differ even where case does not count."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for student in students:
        stem = student.encode(errors="replace")[:_LONGEST_STEM].decode(errors="ignore")
        stem = _NOT_IN_A_FILE_NAME.sub("_", stem)
        name = stem = f"_{stem}" if _DEVICE_ON_WINDOWS.match(stem) else stem
        while name.casefold() in taken:
            name = f"{stem}~{len(taken)}" if name == stem else f"{name}~"
        taken.add(name.casefold())
        names[student] = f"{name}.html"
    return names
