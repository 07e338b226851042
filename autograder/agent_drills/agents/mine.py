"""Loads a learner's passing answers into this process, to run in place of the references."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from agent_drills.agents.parts import Parts
from agent_drills.basics.threads import in_a_thread, side_by_side
from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import load_catalog
from agent_drills.grading.files import grade_file
from agent_drills.grading.grader import Grader
from agent_drills.grading.paths import expand
from agent_drills.grading.results import Result


def load_mine(
    paths: Sequence[Path], challenge_ids: Sequence[str], warn: Callable[[str], None]
) -> Parts:
    """Each answer is graded first, confined. Those that pass then run here, unconfined."""
    for gone in (path for path in paths if not path.exists()):
        warn(f"{gone} is not there, so the references stand in for its answers.")
    files = list(expand([path for path in paths if path.exists()]))
    challenges, modules = load_catalog().select(challenge_ids), {}
    with Grader() as grader:
        grade = partial(grade_file, challenges=challenges, attempt=grader.grade, wanted=_is_own)
        for file, graded in zip(files, side_by_side(grade, files), strict=True):
            if graded.error:
                warn(f"{file} is left out. {graded.error.notes[0]}")
            for answer, result in graded.counted:
                assert isinstance(result, Result)  # Grader.grade raises, and gives no Ungraded.
                challenge_id = answer.challenge.id
                if answer.program and result.status == "passed":
                    name = f"my_{challenge_id.replace('-', '_')}"
                    # In a thread, since a kernel's event loop would refuse a top-level `await`.
                    load = partial(answer.program.load, whole=result.whole_notebook)
                    modules[challenge_id] = in_a_thread(load, name, result.dropped_steps)
                else:
                    warn(f"{challenge_id} in {answer.source} is left out. {_why(result)}")
    return Parts(modules)


def _is_own(answer: Answer) -> bool:
    """The code in an exercise such as a bug hunt is ours, not the learner's."""
    return answer.started and not answer.exercise


def _why(result: Result) -> str:
    if not result.was_checked:
        return result.notes[0]
    return f"It misses the core rules: {', '.join(r.id for r in result.core if not r.met)}."
