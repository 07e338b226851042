"""A challenge as an interviewer asks it: no hints, and its stretch rules one at a time."""

from collections.abc import Sequence
from dataclasses import replace

from agent_drills.exercises.question import Check, Question, Verdict, only_core, without_hints
from agent_drills.grading.answers import Answer
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import Result
from agent_drills.practice.record import Attempt
from agent_drills.views.blocks import Block, Box, FailedCheck, Span, Text


class InterviewQuestion(Question):
    shows_stretch = False

    def grade(self, grader: Grader, answer: Answer, earlier: Sequence[Attempt]) -> Result:
        return without_hints(super().grade(grader, answer, earlier))

    def verdict(self, check: Check) -> Verdict:
        verdict = super().verdict(only_core(check))
        if check.result.status != "passed":
            return verdict
        return replace(verdict, view=[*verdict.view, Box("question", _follow_up(check))])


def _follow_up(check: Check) -> list[Block]:
    """The first stretch rule that is not met. Its failure shows once it was asked and tried."""
    stretch = check.result.stretch
    if (rule := next((rule for rule in stretch if rule.failures), None)) is None:
        return [Text("The interviewer has no more questions on this one.")]
    asked = any(a.status == "passed" and a.missed_stretch[:1] == (rule.id,) for a in check.earlier)
    debugs = check.result.challenge if check.cell_ids else None
    number = f"follow-up {stretch.index(rule) + 1} of {len(stretch)}"
    return [
        Text(f"The interviewer asks: {number}", "heading"),
        Text(["Good. Can you also make this hold? ", Span(rule.text, markdown=True)]),
        *(FailedCheck(failure, debugs) for failure in rule.failures[:1] if asked),
    ]
