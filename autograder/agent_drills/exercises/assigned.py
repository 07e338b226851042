"""What a course can assign: a challenge, a project, or "KIND:ID" for another kind of exercise."""

from collections.abc import Sequence
from pathlib import Path

from agent_drills.errors import DrillsError
from agent_drills.exercises.kind import kinds
from agent_drills.grading.challenge import Catalog, Challenge
from agent_drills.grading.tasks import Task
from agent_drills.workspace.files import Workspace
from agent_drills.workspace.scaffold import Changes, write_notebooks


def assigned(name: str, catalog: Catalog) -> Challenge:
    kind, _, challenge_id = name.rpartition(":")
    if not kind:
        return catalog[challenge_id]
    if kind in kinds() and (task := kinds()[kind].assigned(catalog[challenge_id])):
        return task.in_a_course()
    raise DrillsError(f"{kind!r} is no kind of exercise that can be assigned.")


def write_handout(
    folder: Path, challenges: Sequence[Challenge], student: str = "", install: str | None = None
) -> Changes:
    """What is there already stays, since the instructor may have edited it."""
    bases = tuple(c.base if isinstance(c, Task) else c for c in challenges)
    workspace = Workspace(folder, Catalog(bases))
    changes = write_notebooks(folder, challenges, course=True, install=install)
    for challenge in challenges:
        for kind in kinds().values():
            kind.hand_out(workspace, challenge, student)
    return changes
