"""The learner's work as an editor has it: the files that are saved in a folder."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from agent_drills.grading.answers import find_answers
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.submission import Submission, UnreadableError, read_submission
from agent_drills.workspace.files import START_PAGE, Work, Workspace


def saves(folder: Path, recursive: bool = False) -> Iterator[list[Path]]:
    """The Python files saved since last time, several times a second once it listens.

    Notebooks are left to their own Check: JupyterLab saves them by itself every two minutes.
    """
    from watchfiles import watch  # A browser has none.

    for changes in watch(folder, recursive=recursive, rust_timeout=200, yield_on_timeout=True):
        names = {Path(name).name for _, name in changes}
        if recursive:
            yield [folder] * any(name.endswith(".py") for name in names)
        else:
            yield [p for p in work_files(folder, [".py"]) if p.name in names] if names else []


def work_files(folder: Path, suffixes: Sequence[str] = (".py", ".ipynb")) -> list[Path]:
    """The files that may hold answers, the last saved last."""
    paths = (p for p in folder.iterdir() if p.suffix in suffixes and p.name[0] != ".")
    return sorted(filter(Path.is_file, paths), key=lambda path: (path.stat().st_mtime_ns, path))


def answers_in_plain_files(workspace: Workspace) -> bool:
    """By the started answer that was saved last. With none, by how the workspace was written."""
    written = {path.suffix for path in workspace.folder.glob(f"{START_PAGE}.*")}
    for path in reversed(work_files(workspace.folder)):
        with suppress(UnreadableError):
            if any(a.started for a in find_answers(read_submission(path), workspace.catalog)):
                return path.suffix == ".py"
    return written == {".md"}


def read_work(
    paths: Iterable[Path], challenges: Sequence[Challenge]
) -> tuple[Work, dict[Path, str]]:
    """Also says why each file that cannot be read cannot.

    A challenge's code is in the last of `paths` with a started answer, or else in its own file.
    """
    own: dict[str, Submission] = {}
    started: dict[str, Submission] = {}
    unreadable = {}
    for path in paths:
        try:
            submission = read_submission(path)
        except UnreadableError as error:
            unreadable[path] = str(error)
            continue
        own[path.stem] = submission
        answers = find_answers(submission, challenges)
        for answer in [a for a in answers if not a.incidental] or answers:  # No demos.
            if answer.started:
                started[answer.challenge.id] = submission
    nothing = Submission("", ())
    return Work(lambda c: started.get(c.id) or own.get(c.stem, nothing)), unreadable
