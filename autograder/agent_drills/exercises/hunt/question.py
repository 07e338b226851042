"""A bug to find: the reference with one mistake in it, and a user's report of the symptom."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from agent_drills.basics.text import count
from agent_drills.exercises.hunt.bugs import Bug, challenge_of, lines_changed
from agent_drills.exercises.hunt.choosing import recall
from agent_drills.exercises.question import (
    Check,
    Question,
    Verdict,
    only_core,
    verdict_of,
    without_hints,
)
from agent_drills.grading.answers import Answer, answer_from_code
from agent_drills.grading.challenge import Catalog
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import Result
from agent_drills.practice.record import Attempt
from agent_drills.practice.sitting import Sitting
from agent_drills.views.blocks import Banner, Block, Code, Span, Text, notes
from agent_drills.views.wording import tally
from agent_drills.workspace.pages import page

_SHORTEST, _LONGEST = 5, 10


@dataclass(frozen=True)
class BugQuestion(Question):
    """Its one statement has every level. Its bug is None if only another workspace knows it."""

    bug: Bug | None = None
    mark = "hunt"

    @classmethod
    def of(cls, sitting: Sitting, catalog: Catalog, key: str) -> "BugQuestion":
        challenge = catalog[challenge_of(key)]
        return cls(challenge, recall(sitting, challenge, key))

    @property
    def title(self) -> str:
        return f"Bug hunt: {self.challenge.title}"

    @property
    def par_minutes(self) -> int:
        return min(max(self.challenge.par_minutes // 4, _SHORTEST), _LONGEST)

    @property
    def limit_minutes(self) -> int:
        return 2 * self.par_minutes

    @property
    def given(self) -> str:
        return self.bug.planted if self.bug else ""

    def statement(self, level: int = 1, heading: str = "") -> str:
        known = {"challenge": self.challenge, "bug": self.bug, "heading": heading}
        return page("statement", __package__, **known)

    def level(self, attempts: Sequence[Attempt]) -> int:
        return 1

    def is_begun(self, answer: Answer) -> bool:
        planted = answer_from_code(self.challenge, self.given)
        return answer.started and _shape(answer) != _shape(planted)

    def grade(self, grader: Grader, answer: Answer, earlier: Sequence[Attempt]) -> Result:
        return without_hints(grader.grade(answer))  # They often name the bug.

    def verdict(self, check: Check) -> Verdict:
        verdict = verdict_of(only_core(check))
        result = verdict.result
        if self.bug is None or result.status != "passed":
            return verdict
        heading = Banner("passed", "Mended", tally(result))
        return replace(verdict, view=[heading, *notes(*result.notes), *self.finding(check.code)])

    def finding(self, mend: str | None) -> list[Block]:
        """The bug, for when it has been mended or given up."""
        if (bug := self.bug) is None:
            return []
        ours = count(lines_changed(self.challenge, bug.planted, bug.mended), "line")
        yours = mend and count(lines_changed(self.challenge, bug.planted, mend), "line")
        sizes = f"You changed {yours}. " if yours else ""
        name, rule = Span(bug.name, tone="strong", markdown=True), Span(bug.rule, tone="code")
        return [
            Text(["The bug: ", name, ", which breaks the rule ", rule, "."]),
            Text(f"{sizes}The reference differs in {ours}:"),
            Code("\n".join(bug.mend), "diff"),
        ]


def _shape(answer: Answer) -> object:
    """With the imports, since a mend may be no more than one of those."""
    return answer.fingerprint, {s.text.strip() for s in answer.statements if s.is_import}
