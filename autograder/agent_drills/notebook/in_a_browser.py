"""What a notebook's cells call in the site, where only the workbench can check and record."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from IPython.display import publish_display_data

from agent_drills.errors import DrillsError
from agent_drills.notebook import runs


def start(challenge_id: str, challenges: str | None = None, course: bool = False) -> None:
    _point("The clock is in the workbench.")


def check(challenge_id: str, challenges: str | None = None, course: bool = False) -> None:
    _point("Press Check in the workbench.")


def status(challenges: Sequence[str] = ()) -> None:
    _point("Your progress is in the workbench.")


def replay(challenge_id: str, check: str | None = None, challenges: str | None = None) -> None:
    """Run one check in this kernel, or else each until one fails. Then this cell fails too."""
    __tracebackhide__ = True
    from agent_drills.grading.answers import answer_in  # These are slow to import.
    from agent_drills.grading.challenge import load_catalog
    from agent_drills.grading.replay import first_failure
    from agent_drills.workspace.settings import find_own_folder

    try:
        folders = [find_own_folder(challenges, Path.cwd())] if challenges else []
        challenge = load_catalog(folders)[challenge_id]
        cells = runs.as_submission(runs.last_runs(challenge.defines, None))
        answer = answer_in(cells, challenge, "The cell with your answer has not been run yet.")
        error = first_failure(answer, check, runs.filenames())
    except DrillsError as fault:
        print(fault)
        return
    if error:
        raise error
    print("This check passes." if check else "Every check passes.")


class OneOffCells:
    def __init__(self, function: str, *arguments: object, **keywords: object) -> None:
        self._function, self._arguments, self._keywords = function, arguments, keywords

    def start(self) -> None:
        from agent_drills.exercises.kind import one_off_types  # These are slow to import.
        from agent_drills.grading.challenge import load_catalog
        from agent_drills.notebook import kernel
        from agent_drills.workspace.files import Workspace
        from agent_drills.workspace.settings import find_own_folder

        start("")
        for found in (t for t in one_off_types() if self._function in t.call_type.functions):
            call = found.call_type.of(*self._arguments, **self._keywords)
            with suppress(DrillsError), TemporaryDirectory() as unrecorded:  # As in a handout.
                catalog = load_catalog(find_own_folder(n, Path.cwd()) for n in call.own_folders)
                kernel.define(found(Workspace(Path(unrecorded), catalog), call).names())

    def check(self, challenge_id: str = "") -> None:
        check(challenge_id)

    def scorecard(self) -> None:
        _point("End it in the workbench.")

    end = scorecard


def _point(text: str) -> None:
    data = {"application/vnd.agent-drills+json": {"text": text}, "text/plain": text}
    publish_display_data(data)  # type: ignore[no-untyped-call]
