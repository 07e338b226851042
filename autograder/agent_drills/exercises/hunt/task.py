"""A bug hunt in a course. Its code meets most rules as it is given, so only a mend scores."""

import hashlib
from dataclasses import replace
from typing import Self

from agent_drills.errors import DrillsError
from agent_drills.exercises.hunt.bugs import Bug, bugs_of
from agent_drills.exercises.hunt.setting import HuntSetting
from agent_drills.grading.answers import Answer, answer_in
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import Result, Share
from agent_drills.grading.submission import Submission
from agent_drills.grading.tasks import Task
from agent_drills.workspace.calls import call_in


class HuntTask(Task):
    mark = "hunt"

    @classmethod
    def on(cls, challenge: Challenge) -> Self:
        if challenge.is_project or not bugs_of(challenge):
            raise DrillsError(f"{challenge.id} has no bug hunts.")
        core = tuple(rule for rule in challenge.rules if rule.tier == "core")
        return cls.of(challenge, title=f"Bug hunt: {challenge.title}", rules=core)

    def bug_for(self, student: str) -> Bug:
        """By the bugs' names, so that adding one moves few students to another."""

        def distance(bug: Bug) -> bytes:
            return hashlib.sha256(ascii((student.casefold(), bug.name)).encode()).digest()

        return min(bugs_of(self.base), key=distance)

    def variant_for(self, student: str) -> str:
        return self.bug_for(student).key

    def find(self, submission: Submission) -> Answer:
        call = call_in(submission, [HuntSetting])
        answer = answer_in(submission, self.base)
        return replace(answer, challenge=self, exercise=None, variant=call.bug if call else "")

    def grade(self, grader: Grader, answer: Answer) -> Result:
        core = self.base.model_copy(update={"rules": self.rules})
        result = grader.grade(replace(answer, challenge=core))
        mended = result.status == "passed"
        share = Share(mended, 1, "bug mended") if result.was_checked else None
        return replace(result, challenge=self.id, score=100.0 * mended, share=share)
