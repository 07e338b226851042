"""What a kind's folder gives as its `KIND`, and how an exercise of any kind is found and opened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import ClassVar

from agent_drills.exercises import kind_folders
from agent_drills.exercises.exercise import Exercise, Outcome, Tab
from agent_drills.exercises.one_off import OneOff
from agent_drills.grading.challenge import Catalog, Challenge
from agent_drills.grading.submission import Submission
from agent_drills.grading.tasks import Task
from agent_drills.practice.progress import Progress
from agent_drills.views.blocks import Button, Line, Span
from agent_drills.workspace.calls import Call, Setting
from agent_drills.workspace.files import Workspace


@dataclass(frozen=True, kw_only=True)
class Summary:
    """A kind's part of the home page and of `drills status`."""

    line: Line = ""
    due: Line = ""
    """What waits for the learner now."""
    step: Button | Span | None = None
    """What a route's step of this kind leads to."""
    buttons: Sequence[Button] = ()
    tab: Tab | None = None
    json: Mapping[str, object] = field(default_factory=dict)
    done: int = 0
    """How many of a route's steps of this kind it ticks."""


class Kind:
    exercise: ClassVar[type[Exercise] | None] = None
    """None if there is no code to write."""

    def summary(self, workspace: Workspace, progress: Progress) -> Summary:
        return Summary()

    def offer(self, challenge: Challenge) -> Button | None:
        """For the panel of a challenge that has been passed."""
        return None

    def act(self, workspace: Workspace, action: str, value: str) -> Outcome:
        """For a button whose action is "<the kind's folder>.<action>", in any panel."""
        return None

    def task(self, challenge: Challenge) -> Task | None:
        """How a file of this kind is graded, if not as an answer to its challenge."""
        return None

    def assigned(self, challenge: Challenge) -> Task | None:
        """For "<the kind's folder>:<id>" in a course file."""
        return self.task(challenge)

    def hand_out(self, workspace: Workspace, assigned: Challenge, student: str) -> None:
        """Write it into a course's handout, if it is of this kind, and not there yet."""

    def folder_for(self, workspace: Workspace, challenge: Challenge) -> Path | None:
        """Where a command that names this challenge finds it, if not in the workspace itself."""
        return None


@cache
def kinds() -> dict[str, Kind]:
    return {f.name: import_module(f"{__package__}.{f.name}").KIND for f in kind_folders()}


def exercise_types() -> dict[type[Call], type[Exercise]]:
    """By the call that a notebook of theirs makes."""
    return {kind.exercise.call_type: kind.exercise for kind in kinds().values() if kind.exercise}


def workspace_folder(call: Call, folder: Path) -> Path:
    """Of a notebook in `folder` that makes this call."""
    found = exercise_types().get(type(call))
    return found.workspace_of(folder) if found and issubclass(found, OneOff) else folder


def open_exercise(workspace: Workspace, call: Call) -> Exercise:
    return exercise_types()[type(call)](workspace, call)


def one_off_types() -> list[type[OneOff]]:
    return [found for found in exercise_types().values() if issubclass(found, OneOff)]


def setting_in(folder: Path) -> Setting | None:
    """How the exercise was set, if this is the folder of a one-off's plain files."""
    return next(filter(None, (found.setting_in(folder) for found in one_off_types())), None)


def workspace_around(setting: Setting, folder: Path) -> Path:
    """Of the folder of plain files in which this setting was found."""
    [found] = (found for found in one_off_types() if found.call_type is type(setting))
    return found.workspace_around(folder)


def tasks_in(submission: Submission, catalog: Catalog) -> list[Task]:
    """For the exercises in a file that are graded otherwise than their challenges."""
    known = {challenge.id: challenge for challenge in catalog.known}
    marked = ((kinds().get(kind), known.get(name)) for kind, name in submission.exercises)
    return [task for kind, base in marked if kind and base and (task := kind.task(base))]
