"""Loads a learner's passing answers into this process, to run in place of the references."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType

from agent_drills.basics.threads import in_a_thread, side_by_side
from agent_drills.grading.answers import Answer, find_answers
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.grader import Grader
from agent_drills.grading.paths import expand
from agent_drills.grading.results import Result
from agent_drills.grading.submission import UnreadableError, read_submission


@dataclass(frozen=True)
class Mine:
    modules: dict[str, ModuleType]
    """By challenge id: the answers that meet their core rules."""
    left_out: list[str]
    """A sentence for each started answer, or unreadable file, that is not among them."""


def load_mine(paths: Sequence[Path], challenges: Sequence[Challenge]) -> Mine:
    """Each answer is graded first, confined. Those that pass then run here, unconfined."""
    mine = Mine({}, [])
    answers: list[Answer] = []
    for file in expand(paths):
        try:
            found = find_answers(read_submission(file), challenges)
            # The code in a bug hunt is ours, not the learner's.
            answers += (answer for answer in found if answer.started and not answer.hunt)
        except UnreadableError as error:
            mine.left_out.append(f"{file} is left out. {error}")
    if not answers:
        return mine
    with Grader() as grader:
        for answer, result in zip(answers, side_by_side(grader.grade, answers), strict=True):
            challenge_id = answer.challenge.id
            if answer.program and result.status == "passed":
                name = f"my_{challenge_id.replace('-', '_')}"
                # In a thread, since a kernel's event loop would refuse a top-level `await`.
                load = partial(answer.program.load, whole=result.whole_notebook)
                mine.modules[challenge_id] = in_a_thread(load, name, result.dropped_steps)
            else:
                mine.left_out.append(
                    f"{challenge_id} in {answer.source} is left out. {_why(result)}"
                )
    return mine


def _why(result: Result) -> str:
    if not result.was_checked:
        return result.notes[0]
    return f"It misses the core rules: {', '.join(r.id for r in result.core if not r.met)}."
