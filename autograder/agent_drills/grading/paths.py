"""Grades the files and folders that a user names, or the references."""

from collections.abc import Callable, Container, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from agent_drills.basics.threads import side_by_side
from agent_drills.errors import DrillsError, MachineError
from agent_drills.grading.answers import reference_answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.files import grade_file
from agent_drills.grading.finding.folders import files_in, read_work
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import Result, Ungraded
from agent_drills.grading.submission import Submission, UnreadableError


def expand(paths: Sequence[Path]) -> list[Path]:
    """Each file once: those that are named, and those in the folders that are."""
    for path in paths:
        if not path.exists():
            raise DrillsError(f"{path} does not exist.")
    files = (file for path in paths for file in (files_in(path) if path.is_dir() else [path]))
    return list({file.absolute(): file for file in files}.values())


def grade_paths(
    grader: Grader, paths: Sequence[Path], challenges: Sequence[Challenge], jobs: int | None = None
) -> list[Result]:
    """As `attempt_paths`, but raises `MachineError` if some answer cannot be graded."""
    return _all_graded(attempt_paths(grader, paths, challenges, jobs))


def grade_references(
    grader: Grader, challenges: Sequence[Challenge], jobs: int | None = None
) -> list[Result]:
    return _all_graded(attempt_references(grader, challenges, jobs))


def attempt_paths(
    grader: Grader,
    paths: Sequence[Path],
    challenges: Sequence[Challenge],
    jobs: int | None = None,
    named: bool = False,
    known: Container[str] | None = None,
    counts_only_alone: Callable[[Submission], bool] = lambda submission: False,
    more_for: Callable[[Submission], Sequence[Challenge]] = lambda submission: (),
) -> list[Result | Ungraded]:
    """A file with no answer is left out if it was found in a folder, and an error if named.

    If the challenges were `named`, no answer to one of them is taken for a demo. With the ids
    of all `known` challenges, a notebook for another one is an error too. A file that
    `counts_only_alone` is graded only if one of `paths` holds it and no other answer.
    `more_for` gives what else a file may be an answer to.
    """

    def attempt(path: Path, alone: bool = False) -> list[Result | Ungraded]:
        try:
            submission = read_work(path)
        except UnreadableError as error:
            return [Result.of_error(path, error)]
        if not alone and counts_only_alone(submission):
            set_aside.add(path)
            return []
        wanted = submission.challenge
        if wanted and known is not None and wanted not in known and not named:
            note = (
                f"This is for {wanted}, which is unknown here. Name its folder with --challenges."
            )
            return [Result.of_error(path, note)]
        possible = [*challenges, *more_for(submission)]
        outcomes = grade_file(submission, possible, grader.attempt, named=named).outcomes
        if not outcomes and path in paths:
            note = (
                "There is no answer in this file: it defines no name that a challenge asks for, "
                f"such as {challenges[0].defines[0]}."
            )
            return [Result.of_error(path, note)]
        return outcomes

    set_aside: set[Path] = set()
    files = expand(paths)
    outcomes = dict(zip(files, side_by_side(attempt, files, jobs), strict=True))
    answered = {path for file in files if outcomes[file] for path in _with_parents(file)}
    unanswered = {path.absolute() for path in paths} - answered
    alone = [file for file in set_aside if unanswered.intersection(_with_parents(file))]
    outcomes.update(
        zip(alone, side_by_side(partial(attempt, alone=True), alone, jobs), strict=True)
    )
    if not any(outcomes.values()):
        where = ", ".join(map(str, paths))
        raise DrillsError(f"There is no challenge in {where}. `drills init DIR` writes them.")
    return list(chain.from_iterable(outcomes.values()))


def attempt_references(
    grader: Grader, challenges: Sequence[Challenge], jobs: int | None = None
) -> list[Result | Ungraded]:
    return list(side_by_side(grader.attempt, map(reference_answer, challenges), jobs))


def _with_parents(path: Path) -> list[Path]:
    return [path.absolute(), *path.absolute().parents]


def _all_graded(outcomes: list[Result | Ungraded]) -> list[Result]:
    for outcome in outcomes:
        if isinstance(outcome, Ungraded):
            raise MachineError(f"{outcome.source} was not graded. {outcome.cause}")
    return [outcome for outcome in outcomes if isinstance(outcome, Result)]
