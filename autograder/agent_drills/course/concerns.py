"""Why a person should look at a student's files: where a score may be the file's fault."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agent_drills.course.attempts import Choice, Work
from agent_drills.course.downloads.files import File
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.results import Result

_PART_OF_A_HANDOUT = re.compile(
    r"(00_start_here[^/]*|drills\.toml|timestamp\.txt|submission_secret\.txt)$"
)
_MOST_FILES_NAMED = 5
_MOST_RIVALS = 2  # A draft and a final version.


class Concern(NamedTuple):
    challenge: str | None
    """If it matters only when this challenge counts."""
    text: str


def concerns_about(work: Work, challenges: Sequence[Challenge]) -> Iterator[Concern]:
    for ungraded in work.ungraded:
        yield _concern(None, f"{ungraded.challenge} is not graded: {ungraded.cause}")
    for result in work.unreadable:
        yield _concern(None, f"{_file_name(result.source)}: {' '.join(result.notes)}")
    for challenge, choice in work.choices.items():
        where = f"{challenge}, in {_file_name(choice.result.source)}"
        for text in _about_an_answer(choice):
            yield _concern(challenge, f"{where}: {text}")
    scores = {challenge: choice.result.score for challenge, choice in work.choices.items()}
    for demo in filter(None, (attempt.result for attempt in work.files.demos)):
        if demo.score > scores.get(demo.challenge or "", 0):
            yield _concern(
                demo.challenge,
                f"{demo.challenge}, in {_file_name(demo.source)}: code that scores {demo.score:g} "
                "was taken for a demo. To count it, name the challenges with --challenge.",
            )
    attempts = (attempt for some in work.files.attempts.values() for attempt in some)
    if work.choices and not (work.started or any(attempt.found.started for attempt in attempts)):
        yield _concern(None, "Only untouched starters were handed in. Was the work saved?")
    yield from lost_to_a_file(work, challenges)


def lost_to_a_file(work: Work, challenges: Sequence[Challenge]) -> Iterator[Concern]:
    """A challenge has no answer, while a file that gave none may have been meant as one."""
    if not work.choices:  # The result that says so names the files.
        return
    unused = [file for file in work.files.unused if not _PART_OF_A_HANDOUT.search(file.path)]
    answered = {choice.result.challenge for choice in work.started}
    answered |= {*work.too_late, *(ungraded.challenge for ungraded in work.ungraded)}
    for challenge in (c for c in challenges if c.id not in answered):
        # An untouched starter means that a whole folder was handed in, with much else in it.
        suspects = [
            f for f in unused if File(f.path).is_document or challenge.id not in work.choices
        ]
        named = [f"{_file_name(path)} ({why})" for path, why in suspects[:_MOST_FILES_NAMED]]
        if named:
            more = f", and {len(suspects) - len(named)} more" * (len(suspects) > len(named))
            text = f"{challenge.id} has no answer. Is it in {', or '.join(named)}{more}?"
            yield _concern(challenge.id, text)


def _about_an_answer(choice: Choice) -> Iterator[str]:
    result = choice.result
    notes = [*_stoppage(result), *(note for note in result.notes if note not in choice.notes)]
    if result.status == "passed":  # Only a note on the code itself, such as what it imports.
        notes = list(choice.attempt.found.notes)
    if notes:
        yield " ".join(notes)
    # Whoever hands in again and again is in several downloads, which is no cause for doubt.
    beside_it = {a.found.code for a in choice.rivals if a.download == choice.attempt.download}
    if len(beside_it) > _MOST_RIVALS:
        yield f"the best of {len(beside_it)} different answers. Are they all this student's?"


def _stoppage(result: Result) -> list[str]:
    """The first time-out or crash."""
    checks = (check for rule in result.core + result.stretch for check in rule.checks)
    stopped = (check.failure for check in checks if check.outcome in ("timeout", "crashed"))
    return [failure.summary for failure in stopped if failure][:1]


def _concern(challenge: str | None, text: str) -> Concern:
    return Concern(challenge, " ".join(text.split()))


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]
