"""The one path from a file to its results: read it, find its answers, grade them, drop demos."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from agent_drills.grading.answers import Answer, find_answers
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.finding.folders import read_work
from agent_drills.grading.results import Result, Ungraded
from agent_drills.grading.submission import Submission, UnreadableError


@dataclass(frozen=True)
class Graded:
    """What became of each answer in one file."""

    counted: list[tuple[Answer, Result | Ungraded]] = field(default_factory=list)
    demos: list[tuple[Answer, Result]] = field(default_factory=list)
    """Code that only shares another challenge's names, and does not pass it."""
    unwanted: list[Answer] = field(default_factory=list)
    """Those that the caller did not want graded."""
    error: Result | None = None
    """Says why, if the file could not be read."""

    @property
    def outcomes(self) -> list[Result | Ungraded]:
        return [self.error] if self.error else [outcome for _, outcome in self.counted]


def grade_file(
    file: Path | Submission,
    challenges: Iterable[Challenge],
    attempt: Callable[[Answer], Result | Ungraded],
    *,
    named: bool = False,
    wanted: Callable[[Answer], bool] = lambda answer: True,
) -> Graded:
    """`attempt` is `Grader.attempt`, `Grader.grade`, or the caller's own way to an outcome.

    If the user `named` the challenges, no answer to one of them is taken for a demo.
    """
    try:
        submission = read_work(file) if isinstance(file, Path) else file
    except UnreadableError as error:
        return Graded(error=Result.of_error(file, error))
    answers = find_answers(submission, challenges)
    may_have_demos = not named and not all(answer.incidental for answer in answers)
    graded = Graded()
    for answer in answers:
        if not wanted(answer):
            graded.unwanted.append(answer)
            continue
        outcome = attempt(answer)
        is_suspect = may_have_demos and answer.incidental
        if is_suspect and isinstance(outcome, Result) and outcome.status != "passed":
            graded.demos.append((answer, outcome))
        else:
            graded.counted.append((answer, outcome))
    _mention_demos(graded)
    return graded


def _mention_demos(graded: Graded) -> None:
    """The file's own result names each demo that would have scored."""
    notes = [
        f"Other code in this file scores {demo.score:g} on {demo.challenge}, and was "
        f"taken for a demo. To count it, grade with --challenge {demo.challenge}."
        for _, demo in graded.demos
        if demo.score
    ]
    for index, (answer, outcome) in enumerate(graded.counted):
        if notes and not answer.incidental and isinstance(outcome, Result):
            graded.counted[index] = answer, replace(outcome, notes=(*outcome.notes, *notes))
            return
