"""What another kind of exercise gives to grading, if its answers are found or graded otherwise."""

from typing import TYPE_CHECKING, ClassVar, Self

from agent_drills.grading.challenge import Challenge
from agent_drills.grading.results import Result
from agent_drills.grading.submission import Submission

if TYPE_CHECKING:
    from agent_drills.grading.answers import Answer
    from agent_drills.grading.grader import Grader


class Task(Challenge):
    """It stands wherever a challenge does. In a course its id is "KIND:ID", and else `base`'s."""

    base: Challenge
    mark: ClassVar[str]
    """The kind's name, by which a file says that it holds such an exercise."""

    @classmethod
    def of(cls, base: Challenge, **changes: object) -> Self:
        return cls.model_construct(None, **dict(base) | {"base": base, "levels": ()} | changes)

    def in_a_course(self) -> Self:
        return self.model_copy(update={"id": f"{self.mark}:{self.base.id}"})

    @property
    def exercise(self) -> str | None:
        """For its answers and results. One with an id of its own counts as what it is."""
        return self.mark if self.id == self.base.id else None

    @property
    def first_file(self) -> str:
        return f"{self.mark}_{self.stem}.ipynb"

    def variant_for(self, student: str) -> str:
        """Empty if all students get the same."""
        return ""

    def is_held_by(self, submission: Submission) -> bool:
        return (self.mark, self.base.id) in submission.exercises

    def find(self, submission: Submission) -> "Answer":
        raise NotImplementedError

    def grade(self, grader: "Grader", answer: "Answer") -> Result:
        """For an answer that has a program, and has been started."""
        raise NotImplementedError
