"""A project's one question, whose answer is the whole folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent_drills.exercises.question import Check, Question, Verdict
from agent_drills.grading.answers import Answer, answer_from_files
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import Result
from agent_drills.practice.record import Attempt
from agent_drills.views.blocks import Rules
from agent_drills.workspace.files import Work


@dataclass(frozen=True)
class ProjectQuestion(Question):
    mark = "project"

    def answer_in(self, work: Work) -> Answer:
        folder = work.submission_for(self.challenge)
        return answer_from_files(self.challenge, dict(folder.files), folder.source)

    def grade(self, grader: Grader, answer: Answer, earlier: Sequence[Attempt]) -> Result:
        """The starter is checked too, since it is code that runs, and its failures are a map."""
        return super().grade(grader, replace(answer, started=True), earlier)

    def verdict(self, check: Check) -> Verdict:
        """There is no kernel to debug a check in."""
        verdict = super().verdict(check)
        view = [replace(b, debugs=False) if isinstance(b, Rules) else b for b in verdict.view]
        return replace(verdict, view=view)
