"""Finds the files that the learner has renamed, by what they hold."""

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
from agent_drills.workspace.pages import plain_starter

_TOUR_IMPORT = re.compile(r"^from agent_drills\.agents\.notebook\.(\w+) import ", re.MULTILINE)


def renamed_files(
    workspace: Path, suffix: str, challenges: Iterable[Challenge], tours: Iterable[str] = ()
) -> dict[str, Path]:
    """By the stem that each had. Of several copies, it is the one that was saved last."""
    stems = {name: name for name in tours}
    for c in challenges:
        stems[_first_line(plain_starter(c)) if suffix == ".py" else c.id] = c.stem
    gone = {
        key: stem for key, stem in stems.items() if not (workspace / f"{stem}{suffix}").exists()
    }
    if not gone:
        return {}
    files = filter(Path.is_file, workspace.glob(f"*{suffix}"))
    others = (path for path in files if path.stem not in stems.values())
    by_age = sorted(others, key=lambda path: (path.stat().st_mtime_ns, path))
    return {gone[key]: path for path in by_age if (key := _key_of(path)) in gone}


def follow_renames(notebook: Notebook, renamed: Mapping[str, Path]) -> None:
    """Makes the links in a newly built notebook lead to the new names."""
    for cell in notebook["cells"]:
        source = source_of(cell)
        for stem, path in renamed.items():
            source = source.replace(f"]({stem}.ipynb)", f"]({quote(path.name)})")
        cell["source"] = source.splitlines(keepends=True)
        cell["metadata"][KEY]["written"] = digest(source)


def _key_of(path: Path) -> str:
    """A notebook's challenge or tour. A plain file's first line, which names its statement."""
    with suppress(DrillsError):
        file = read_submission(path)
        code = "\n".join(cell.source for cell in file.cells if cell.is_code)
        if path.suffix == ".py":
            return _first_line(code)
        if call := call_in(file, [ChallengeCall]):
            return call.challenge_id
        if tour := _TOUR_IMPORT.search(code):
            return tour[1]
    return ""


def _first_line(code: str) -> str:
    return code.partition("\n")[0].strip()
