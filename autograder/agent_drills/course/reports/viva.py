"""`viva.html`: a sheet for each student, and then its key."""

from collections.abc import Callable, Sequence
from pathlib import Path

from agent_drills.course.keeping.folder import open_folder
from agent_drills.course.marks import Scheme
from agent_drills.course.reports.outputs import about_edits
from agent_drills.course.reports.pages import template
from agent_drills.course.viva import Viva

FILE_NAME = "viva.html"
_STORE = ".viva.sqlite3"


def write_vivas(
    vivas: Sequence[Viva], scheme: Scheme, on_wait: Callable[[], None]
) -> tuple[Path, list[str]]:
    """Also gives what there is to say, if the last one was edited."""
    with open_folder(scheme.folder, on_wait, _STORE) as folder:
        draft = folder.new_draft()
        page = template(FILE_NAME).render(vivas=vivas, scheme=scheme)
        (draft.path / FILE_NAME).write_bytes(page.encode(errors="replace"))
        return folder.path / FILE_NAME, list(about_edits(draft.publish(), folder.path))
