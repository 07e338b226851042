"""The pages that a marker reads: each student's work, with any documents beside it."""

import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from agent_drills.course.grades import ClassGrades
from agent_drills.course.keeping.store import Store
from agent_drills.course.reports.pages import template

FOLDER = "work"


def write_work(grades: ClassGrades, pages: Mapping[str, str], store: Store, out: Path) -> None:
    """`pages` names each student's."""
    (folder := out / FOLDER).mkdir()
    students = [student for student in grades.students if student.handed_in]
    for student, following in zip(students, [*students[1:], None], strict=False):
        # Never under the student's own name for it.
        attached = {
            one.content: f"{one.content[:16]}{PurePosixPath(one.path).suffix.lower()}"
            for one in student.writings
            if one.is_attachment
        }
        for digest, name in attached.items():
            (folder / name).write_bytes(store.content(digest))
        page = template("work.html").render(
            grades=grades,
            student=student,
            following=following,
            pages=pages,
            attached=attached,
            text_of=store.text,
        )
        (folder / os.fsdecode(pages[student.id].encode())).write_bytes(
            page.encode(errors="replace")
        )
