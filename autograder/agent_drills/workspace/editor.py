"""A folder of plain files that a learner works in: a workspace, or a mock or a hunt in one."""

from collections.abc import Sequence
from pathlib import Path

from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Catalog, Challenge
from agent_drills.grading.grader import Grader
from agent_drills.practice.bugs import challenge_of
from agent_drills.practice.hunts import HuntSitting
from agent_drills.practice.interview import InterviewSitting
from agent_drills.practice.sitting import Sitting, Verdict
from agent_drills.practice.store import Store
from agent_drills.workspace.hunts import read_plain_hunt
from agent_drills.workspace.mocks import read_plain_mock
from agent_drills.workspace.scaffold import write_level


class EditorFolder:
    def __init__(self, folder: Path, workspace: Path, catalog: Catalog) -> None:
        self.path = folder
        self.catalog = catalog
        self.interview: InterviewSitting | None = None
        self.hunt: HuntSitting | None = None
        self._store = Store(workspace)
        name = folder.resolve().name
        if mock := read_plain_mock(folder):
            self.catalog = Catalog(tuple(catalog[name] for name in mock.challenges))
            self.interview = InterviewSitting(
                self._store, name, self.challenges, mock.minutes, mock.bug
            )
        elif hunt := read_plain_hunt(folder):
            self.catalog = Catalog((catalog[challenge_of(hunt.bug)],))
            self.hunt = HuntSitting(self._store, name, self.challenges[0], hunt.bug)

    @property
    def challenges(self) -> Sequence[Challenge]:
        return self.catalog.challenges

    def sitting_of(self, challenge_id: str) -> Sitting:
        if own := self.interview or self.hunt:
            own.refresh()
        return own or Sitting(self._store, challenge_id)

    def check(self, grader: Grader, answer: Answer) -> tuple[Verdict, list[Path]]:
        """The verdict, and the statements that were written for the levels that it opened."""
        result = grader.grade(answer)
        verdict = self.sitting_of(answer.challenge.id).settle(answer, result)
        stretch = self.interview is None
        return verdict, [
            write_level(self.path, answer.challenge, level, stretch) for level in verdict.opened
        ]
