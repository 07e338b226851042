"""Writes a workspace, or refreshes one: `drills init`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from agent_drills.basics.files import write_atomically
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.tasks import Task
from agent_drills.workspace.calls import challenge_call_in
from agent_drills.workspace.files import START_PAGE
from agent_drills.workspace.merge import migrate_imports, read_notebook, refreshed
from agent_drills.workspace.notebooks import (
    Notebook,
    build_handout_page,
    build_notebook,
    build_start_page,
    build_tours,
    contents,
    digest,
    notebook_text,
    route_page,
    with_install_cell,
)
from agent_drills.workspace.pages import challenges_dir, own_dirs, page, plain_starter, statement
from agent_drills.workspace.renames import follow_renames, renamed_files
from agent_drills.workspace.settings import (
    SETTINGS_FILE,
    Settings,
    read_settings,
    save_settings,
)

_SEAL = "\n<!-- agent-drills format 1, {}: refreshed by `drills init` unless you edit it. -->\n"


@dataclass
class Changes:
    added: list[Path] = field(default_factory=list)
    refreshed: list[Path] = field(default_factory=list)
    left_alone: list[tuple[Path, str]] = field(default_factory=list)
    """Files that could not be refreshed safely, each with the reason."""


def write_notebooks(
    workspace: Path,
    challenges: Sequence[Challenge],
    course: bool = False,
    install: str | None = None,
) -> Changes:
    """With `course`, a handout of these challenges alone, which offers no reference.

    With `install`, a URL or a requirement for pip, each notebook first installs the project if
    it is missing. The workspace remembers both, and its own challenges' folders.
    """
    changes = Changes()
    if _is_nbgrader_release(workspace):
        return changes
    settings = _prepare(workspace, challenges, course, install)
    _migrate_tours(workspace, changes)
    # The start page is not looked for: its name is what makes a folder a workspace.
    renamed = renamed_files(workspace, ".ipynb", _in_notebooks(challenges), build_tours())
    for name, fresh in fresh_notebooks(workspace, challenges, settings):
        path = renamed.get(name, workspace / f"{name}.ipynb")
        follow_renames(fresh, renamed)
        if not path.exists():
            write_atomically(path, notebook_text(fresh))
            changes.added.append(path)
            continue
        if name == START_PAGE and len(challenges) < len(settings.challenges):
            continue  # It lists exercises that this caller does not know.
        if not settings.course and (call := challenge_call_in(path)) and call.course:
            continue  # A course's notebook among the learner's own.
        try:
            theirs = read_notebook(path)
            if (merged := refreshed(theirs, fresh, keep_edited_text=settings.course)) != theirs:
                write_atomically(path, notebook_text(merged))
                changes.refreshed.append(path)
        except DrillsError as error:
            changes.left_alone.append((path, str(error)))
    changes.refreshed = list(dict.fromkeys(changes.refreshed))
    return changes


def _in_notebooks(challenges: Sequence[Challenge]) -> list[Challenge]:
    """A handout's other exercises are written by their kinds."""
    return [c for c in challenges if not (c.is_project or isinstance(c, Task))]


def _migrate_tours(workspace: Path, changes: Changes) -> None:
    """In every notebook here, since a learner may have copied a tour, or a cell of one."""
    for path in sorted(workspace.glob("*.ipynb")):
        with suppress(DrillsError):  # If it is one of ours, its refresh will say what is wrong.
            if migrate_imports(notebook := read_notebook(path)):
                write_atomically(path, notebook_text(notebook))
                changes.refreshed.append(path)


def fresh_notebooks(
    workspace: Path, challenges: Sequence[Challenge], settings: Settings | None = None
) -> Iterator[tuple[str, Notebook]]:
    settings = settings or Settings()

    def installing(notebook: Notebook, *checked: Challenge, agents: bool = False) -> Notebook:
        url = settings.install
        return with_install_cell(notebook, url, checked, agents) if url else notebook

    if settings.course:
        yield START_PAGE, build_handout_page(challenges)
    else:
        yield START_PAGE, installing(build_start_page(challenges, own_dirs(challenges, workspace)))
    for c in _in_notebooks(challenges):
        notebook = build_notebook(c, settings.course, challenges_dir(c, workspace))
        yield c.stem, installing(notebook, c)
    if not settings.course:
        for name, tour in build_tours().items():
            yield name, installing(tour, agents=True)


def write_level(folder: Path, challenge: Challenge, level: int, stretch: bool = True) -> Path:
    """A later level's statement, for an editor, once that level is open."""
    path = folder / f"{challenge.stem}_level_{level}.md"
    _write_page(path, statement(challenge, level, f"# {challenge.title}", stretch), Changes())
    return path


def _is_nbgrader_release(workspace: Path) -> bool:
    """nbgrader has put checksums on its cells, and warns of any file that is added."""
    if (workspace / SETTINGS_FILE).exists():
        return False
    return read_settings(workspace).course and not (workspace / f"{START_PAGE}.ipynb").exists()


def write_plain_files(workspace: Path, challenges: Sequence[Challenge]) -> Changes:
    """A statement and a starter for each challenge. A `.py` file is never written twice."""
    _prepare(workspace, challenges)
    changes = Changes()
    parts = page("start", suffix=".py"), contents(challenges, ".md"), route_page(challenges, ".md")
    start = "\n\n".join(parts)
    _write_page(workspace / f"{START_PAGE}.md", start, changes)
    renamed = renamed_files(workspace, ".py", challenges)
    for c in challenges:
        heading = f"# {c.title}\n\n`{c.id}`: par {c.par_minutes} minutes, limit {c.limit_minutes}."
        _write_page(workspace / f"{c.stem}.md", statement(c, heading=heading), changes)
        if not (path := renamed.get(c.stem, workspace / f"{c.stem}.py")).exists():
            write_atomically(path, plain_starter(c))
            changes.added.append(path)
    return changes


def _prepare(
    workspace: Path,
    challenges: Sequence[Challenge],
    course: bool = False,
    install: str | None = None,
) -> Settings:
    """Make the folder, and add to what it remembers."""
    taken = dict.fromkeys([START_PAGE, *build_tours()], "agent-drills itself")
    for challenge in _in_notebooks(challenges):
        owner = taken.setdefault(challenge.stem, challenge.id)
        if owner != challenge.id:
            raise DrillsError(f"Rename the folder {challenge.folder}: {owner} has that name.")
    workspace.mkdir(parents=True, exist_ok=True)
    known = read_settings(workspace)
    folders = [(workspace / name).resolve() for name in known.own_folders]
    unknown = [c for c in challenges if {c.folder, c.folder.parent}.isdisjoint(folders)]
    ids = dict.fromkeys([*known.challenges, *(c.id for c in challenges if course)])
    settings = Settings(
        own_folders=(*known.own_folders, *own_dirs(unknown, workspace)),
        install=install or known.install,
        course=course or known.course,
        challenges=tuple(ids),
    )
    save_settings(workspace, settings)
    return settings


def _write_page(path: Path, text: str, changes: Changes) -> None:
    sealed = f"{text}\n{_SEAL.format(digest(text))}"
    if not path.exists():
        write_atomically(path, sealed)
        changes.added.append(path)
    elif (theirs := path.read_text(encoding="utf-8", errors="replace")) != sealed:
        body = theirs.rpartition("\n\n<!--")[0]
        if theirs == f"{body}\n{_SEAL.format(digest(body))}":
            write_atomically(path, sealed)
            changes.refreshed.append(path)
        else:
            changes.left_alone.append((path, "You have edited it."))
