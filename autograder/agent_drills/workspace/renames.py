"""Finds a notebook that the learner has renamed, by what its code calls."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.submission import read_submission
from agent_drills.workspace.calls import ChallengeCall, call_in
from agent_drills.workspace.merge import source_of
from agent_drills.workspace.notebooks import KEY, Notebook, digest

_TOUR_IMPORT = re.compile(r"^from agent_drills\.agents\.notebook\.(\w+) import ", re.MULTILINE)


def renamed_notebooks(
    workspace: Path, challenges: Iterable[Challenge], tours: Iterable[str] = ()
) -> dict[str, Path]:
    """By the stem that each had. Of several copies, it is the one that was saved last."""
    stems = {c.id: c.stem for c in challenges} | {name: name for name in tours}
    gone = {key: stem for key, stem in stems.items() if not (workspace / f"{stem}.ipynb").exists()}
    if not gone:
        return {}
    files = filter(Path.is_file, workspace.glob("*.ipynb"))
    others = (path for path in files if path.stem not in stems.values())
    by_age = sorted(others, key=lambda path: (path.stat().st_mtime_ns, path))
    return {gone[key]: path for path in by_age if (key := _challenge_or_tour(path)) in gone}


def follow_renames(notebook: Notebook, renamed: Mapping[str, Path]) -> None:
    """Makes the links in a newly built notebook lead to the new names."""
    for cell in notebook["cells"]:
        source = source_of(cell)
        for stem, path in renamed.items():
            source = source.replace(f"]({stem}.ipynb)", f"]({quote(path.name)})")
        cell["source"] = source.splitlines(keepends=True)
        cell["metadata"][KEY]["written"] = digest(source)


def _challenge_or_tour(path: Path) -> str:
    with suppress(DrillsError):
        notebook = read_submission(path)
        if call := call_in(notebook, [ChallengeCall]):
            return call.challenge_id
        if tour := _TOUR_IMPORT.search("\n".join(c.source for c in notebook.cells if c.is_code)):
            return tour[1]
    return ""
