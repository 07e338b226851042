"""Grades one student's attempts, and chooses the one that counts for each challenge."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from agent_drills.course.downloads.download import HandIn, LeftOut
from agent_drills.course.downloads.files import File, open_files
from agent_drills.course.reader import Attempt, Reader
from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.demos import without_demos
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import Result, Ungraded

MOST_ATTEMPTS = 10

_Outcomes = dict[Attempt, Result | Ungraded]


@dataclass
class Work:
    """What became of each of a student's files."""

    graded: list[tuple[Answer, Result]] = field(default_factory=list)
    """The attempts that count, in the order of the challenges."""
    unreadable: list[Result] = field(default_factory=list)
    ungraded: list[Ungraded] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    unused: list[tuple[File, str]] = field(default_factory=list)
    """The student's own files that gave no answer, each with the reason."""
    choices: dict[str, "Choice"] = field(default_factory=dict)
    """For each challenge in `graded`, which file counts."""
    demos: list[Result] = field(default_factory=list)
    """What was taken for a demo, and does not count."""

    @property
    def results(self) -> list[Result]:
        return [result for _, result in self.graded] + self.unreadable


@dataclass(frozen=True)
class Choice:
    path: str
    rivals: int
    """How many different attempts there were, of which none is known to be the latest."""
    notes: tuple[str, ...]
    """What the result's notes say about this choice."""


def grade_hand_in(
    grader: Grader, hand_in: HandIn, challenges: Sequence[Challenge], named: bool = True
) -> Work:
    """There is always an outcome: if no file holds an answer, an error that says so.

    Unless the challenges were `named`, a demo in one's notebook is no attempt at another.
    """
    reader = Reader(hand_in, challenges)
    # The latest first, so that it is the earlier ones that a limit costs.
    for file, number in sorted(hand_in.files, key=lambda entry: -(entry[1] or 0)):
        reader.take(file, number)
    work = Work(unreadable=reader.unreadable, left_out=reader.left_out, unused=reader.unused)
    found = {c.id: attempts for c in challenges if (attempts := reader.attempts.get(c.id))}
    rivals = {challenge: _rivals(attempts) for challenge, attempts in found.items()}
    outcomes = {
        attempt: grader.attempt(attempt.answer)
        for some in rivals.values()
        for attempt in some[:MOST_ATTEMPTS]
    }
    if not named:
        work.demos = _drop_demos(grader, outcomes, [a for some in found.values() for a in some])
    for challenge, attempts in found.items():
        _choose(work, hand_in.student, attempts, rivals[challenge], outcomes)
    used = {choice.path for choice in work.choices.values()}
    used |= {a.path for a, outcome in outcomes.items() if isinstance(outcome, Ungraded)}
    passed_over = {a.path: _why_passed_over(a) for some in found.values() for a in some}
    work.left_out += (LeftOut(*item) for item in passed_over.items() if item[0] not in used)
    if not work.results and not work.ungraded:
        work.unreadable.append(_no_answer(hand_in, work.left_out))
    return work


def grade_folder(
    grader: Grader, folder: Path, student: str, challenges: Sequence[Challenge]
) -> Work:
    """For a folder that is known to be one student's."""
    with open_files(folder) as files:
        hand_in = HandIn(student, folder, [(file, None) for file in files])
        return grade_hand_in(grader, hand_in, challenges)


def _latest(attempts: list[Attempt]) -> list[Attempt]:
    """All that were started, unless their names tell which came last."""
    started = [attempt for attempt in attempts if attempt.answer.started] or attempts[:1]
    if any(attempt.number is None for attempt in started):
        return started
    return [attempt for attempt in started if attempt.number == started[0].number]


def _rivals(attempts: list[Attempt]) -> list[Attempt]:
    """The attempts of which the best counts. What may be a demo displaces no earlier answer."""
    own = _latest([attempt for attempt in attempts if not attempt.answer.incidental])
    return own + _latest([attempt for attempt in attempts if attempt.answer.incidental])


def _drop_demos(grader: Grader, outcomes: _Outcomes, attempts: list[Attempt]) -> list[Result]:
    """Takes the demos out of `outcomes`, and returns their results."""
    demos: list[Result] = []
    for path in dict.fromkeys(attempt.path for attempt in outcomes if attempt.answer.incidental):
        in_file = [
            a for a in attempts if a.path == path and (a in outcomes or not a.answer.incidental)
        ]
        graded = [(a.answer, outcomes.get(a) or grader.attempt(a.answer)) for a in in_file]
        kept = {answer.challenge.id: outcome for answer, outcome in without_demos(graded)}
        for attempt in (attempt for attempt in in_file if attempt in outcomes):
            if attempt.answer.challenge.id in kept:
                outcomes[attempt] = kept[attempt.answer.challenge.id]
            elif isinstance(demo := outcomes.pop(attempt), Result):
                demos.append(demo)
    return demos


def _choose(
    work: Work, student: str, attempts: list[Attempt], rivals: list[Attempt], outcomes: _Outcomes
) -> None:
    """Adds the attempt at one challenge that counts to `work`."""
    results: dict[Attempt, Result] = {}
    for attempt in rivals:
        match outcomes.get(attempt):
            case Ungraded() as ungraded:  # It may have been the best.
                work.ungraded.append(replace(ungraded, student=student))
                return
            case Result() as result:
                results[attempt] = result
    if not results:
        return
    counted = max(results, key=lambda attempt: _merit(results[attempt]))
    contenders = [a for a in (*results, *rivals[MOST_ATTEMPTS:]) if a.answer.started]
    different = len({attempt.answer.code for attempt in contenders})
    notes = []
    if any(attempt.answer.started and attempt not in rivals for attempt in attempts):
        started = sum(attempt.answer.started for attempt in attempts)
        notes.append(f"There are {started} attempts. The latest counts: {counted.path}")
    if different > 1:
        best = "best" if len(rivals) <= MOST_ATTEMPTS else f"best of the first {MOST_ATTEMPTS}"
        notes.append(
            f"There are {different} different attempts, and their names do not tell which is "
            f"the latest. The {best} counts: {counted.path}"
        )
    result = replace(results[counted], student=student, notes=(*results[counted].notes, *notes))
    work.graded.append((counted.answer, result))
    work.choices[counted.answer.challenge.id] = Choice(counted.path, different, tuple(notes))


def _merit(result: Result) -> tuple[float, bool, bool, int]:
    stretch_met = sum(rule.met for rule in result.stretch)
    return result.score, result.was_checked, result.status == "error", stretch_met


def _why_passed_over(attempt: Attempt) -> str:
    return "another attempt counts" if attempt.answer.started else "an untouched starter"


def _no_answer(hand_in: HandIn, left_out: Sequence[LeftOut]) -> Result:
    lines = [f"{path}: {why}" for path, why in left_out[:5]]
    lines += [f"and {len(left_out) - 5} more"] if left_out[5:] else []
    note = "\n    ".join(["There is no answer in what was handed in.", *lines])
    source = hand_in.source(hand_in.files[0][0] if hand_in.files else File("")).removesuffix("/")
    return Result(source, None, "error", notes=(note,), student=hand_in.student)
