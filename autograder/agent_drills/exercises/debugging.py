"""What is offered with a failure, so that the learner can run the check themselves."""

import json
from dataclasses import dataclass
from pathlib import Path

from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.results import CheckResult
from agent_drills.workspace.files import Work
from agent_drills.workspace.notebooks import IMPORT, MAY_FAIL
from agent_drills.workspace.pages import challenges_dir


@dataclass(frozen=True)
class Scratch:
    """A new cell for an open notebook."""

    source: str
    tags: list[str]
    needs: list[str]
    """The ids of the cells to run first. It goes below the last of them."""
    run: bool


def replay_call(challenge: Challenge, folder: Path, check: CheckResult | None = None) -> str:
    """For a notebook in `folder`."""
    arguments = [_quoted(challenge.id), *([_quoted(check.id)] if check else [])]
    if own := challenges_dir(challenge, folder):
        arguments.append(f"challenges={_quoted(own)}")
    return f"drills.replay({', '.join(arguments)})"


def debugging_cell(answer: Answer, check: CheckResult, work: Work) -> Scratch:
    """A check that hung or crashed is not run unasked, since it would take the kernel with it."""
    advice = "Prints and breakpoint() work in your answer, and then %debug."
    if check.outcome != "failed":
        advice = "This check hung or crashed. Run it, interrupt it, and use %debug."
    call = replay_call(answer.challenge, work.path.parent if work.path else Path(), check)
    places = {statement.cell.place for statement in answer.statements}
    return Scratch(
        source=f"# {advice}\n{IMPORT}\n{call}",
        tags=MAY_FAIL,
        needs=[cell_id for place, cell_id in work.cell_ids.items() if place in places],
        run=check.outcome == "failed",
    )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
