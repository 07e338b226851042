"""A demo that happens to have another challenge's name is no attempt at that challenge."""

from collections.abc import Sequence
from dataclasses import replace

from agent_drills.grading.answers import Answer
from agent_drills.grading.results import Result, Ungraded

Graded = tuple[Answer, Result | Ungraded]


def without_demos(graded: Sequence[Graded]) -> list[Graded]:
    """One file's outcomes, without its incidental answers that did not pass.

    Use it when no challenge was named. The file's own result says what was left out.
    """
    if all(answer.incidental for answer, _ in graded):
        return list(graded)
    kept: list[Graded] = []
    notes: list[str] = []
    for answer, outcome in graded:
        if not answer.incidental or not isinstance(outcome, Result) or outcome.status == "passed":
            kept.append((answer, outcome))
        elif outcome.score:
            notes.append(
                f"Other code in this file scores {outcome.score:g} on {outcome.challenge}, and was "
                f"taken for a demo. To count it, grade with --challenge {outcome.challenge}."
            )
    for index, (answer, outcome) in enumerate(kept):
        if notes and not answer.incidental and isinstance(outcome, Result):
            kept[index] = answer, replace(outcome, notes=(*outcome.notes, *notes))
            break
    return kept
