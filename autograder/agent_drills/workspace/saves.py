"""Finds the files to check in an editor, and checks them: `drills watch` and `drills check`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from watchfiles import watch

from agent_drills.grading.answers import Answer, find_answers
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import Result
from agent_drills.grading.submission import UnreadableError, read_submission
from agent_drills.practice.sitting import Sitting
from agent_drills.practice.store import Store


def saves(workspace: Path) -> Iterator[list[Path]]:
    """The Python files saved since last time. The first list is empty, and says that we listen.

    Notebooks are left to their own Check: JupyterLab saves them by itself every two minutes.
    """
    listening = False
    for changes in watch(workspace, recursive=False, rust_timeout=200, yield_on_timeout=True):
        paths = {workspace / Path(name).name for _, name in changes}
        saved = [p for p in paths if p.suffix == ".py" and p.is_file() and p.name[0] != "."]
        if not listening:
            listening = True
            yield []
        if saved:
            yield sorted(saved)


def work_files(folder: Path, suffixes: Sequence[str] = (".py", ".ipynb")) -> list[Path]:
    """The files that may hold answers, the last saved last."""
    paths = (p for p in folder.iterdir() if p.suffix in suffixes and p.name[0] != ".")
    return sorted(filter(Path.is_file, paths), key=lambda path: (path.stat().st_mtime_ns, path))


def latest_answers(paths: Iterable[Path], challenges: Sequence[Challenge]) -> list[Answer]:
    """Each challenge's answer from the last of `paths` that has a started one, in that order."""
    latest: dict[str, Answer] = {}
    for path in paths:
        with suppress(UnreadableError):
            for answer in find_answers(read_submission(path), challenges):
                if answer.started:
                    latest.pop(answer.challenge.id, None)
                    latest[answer.challenge.id] = answer
    return list(latest.values())


def unchecked(answers: Iterable[Answer], sitting_of: Callable[[str], Sitting]) -> list[Answer]:
    """Those that have changed since their last Check in the present round."""

    def last_checked(challenge_id: str) -> list[str]:
        attempts = sitting_of(challenge_id).attempts
        return [a.code for a in attempts if a.challenge == challenge_id and a.status != "kept"][-1:]

    return [answer for answer in answers if last_checked(answer.challenge.id) != [answer.code]]


def check_file(
    grader: Grader, store: Store, path: Path, challenges: Sequence[Challenge]
) -> Iterator[tuple[Result, Sitting | None]]:
    """As a notebook's Check does: grade, record, and stop the clock on a pass."""
    try:
        answers = find_answers(read_submission(path), challenges)
    except UnreadableError as error:
        yield Result(str(path), None, "error", notes=(str(error),)), None
        return
    for answer in answers:
        sitting = Sitting(store, answer.challenge.id)
        yield sitting.check(grader, answer), sitting
