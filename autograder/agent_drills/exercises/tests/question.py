"""Tests to write, from a challenge's statement alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from agent_drills.basics.text import count
from agent_drills.exercises.question import Check, Question, Verdict, verdict_of
from agent_drills.exercises.tests.task import FAIR, PASS_MARK, TestsTask
from agent_drills.grading.answers import Answer, given_names
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import Result, RuleResult
from agent_drills.grading.submission import Submission
from agent_drills.practice.record import Attempt
from agent_drills.views.blocks import (
    Banner,
    Block,
    Box,
    FailedCheck,
    Line,
    Meter,
    Span,
    Table,
    Text,
    notes,
)
from agent_drills.views.wording import STATUS_WORDS, tally
from agent_drills.workspace.files import Work
from agent_drills.workspace.pages import page

_HOW_TO_BEGIN = "There is no test yet. Write functions whose names begin with `test_`."
_UNFAIR = "A right answer fails these, so they demand more than the rules say, and catch nothing."
_MORE_MINUTES = 10
_MOST_EXPLAINED = 8


@dataclass(frozen=True)
class TestsQuestion(Question):
    """Its one statement has every level."""

    mark = "tests"
    has_example = False

    @cached_property
    def task(self) -> TestsTask:
        return TestsTask.on(self.challenge)

    @property
    def title(self) -> str:
        return self.task.title

    @property
    def par_minutes(self) -> int:
        """Tests that pass are longer than the code."""
        return self.challenge.par_minutes + _MORE_MINUTES

    @property
    def limit_minutes(self) -> int:
        return self.challenge.limit_minutes + _MORE_MINUTES

    @property
    def given(self) -> str:
        return page("starter", __package__, names=self._names)

    def statement(self, level: int = 1, heading: str = "") -> str:
        known = {"challenge": self.challenge, "heading": heading, "mark": PASS_MARK}
        return page("statement", __package__, names=self._names, **known)

    def level(self, attempts: Sequence[Attempt]) -> int:
        return 1

    def answer_in(self, work: Work) -> Answer:
        return self.task.find(work.submission_for(self.challenge))

    def grade(self, grader: Grader, answer: Answer, earlier: Sequence[Attempt]) -> Result:
        return grader.grade(answer)

    def warm_up(self, grader: Grader) -> None:
        grader.grade(self.task.find(Submission.of_code("def test_nothing(): assert False")))

    def verdict(self, check: Check) -> Verdict:
        result = check.result
        if not result.was_checked:
            advice = result.notes or (_HOW_TO_BEGIN,)
            return verdict_of(replace(check, result=replace(result, notes=advice)))
        words, needed = STATUS_WORDS[result.status].capitalize(), f"{PASS_MARK}% passes"
        view = [
            Banner(result.status, words, f"{tally(result)}: {result.score:g}%. {needed}."),
            *notes(*result.notes),
            Table(["rule", "caught", "still alive"], [_row(rule) for rule in result.core]),
            *_unfair(next(rule for rule in result.rules if rule.id == FAIR.id)),
        ]
        return Verdict(result, view, f"{words}: {tally(result)}")

    @property
    def _names(self) -> list[str]:
        public = (name for name in given_names(self.challenge) if not name.startswith("_"))
        return list(dict.fromkeys([*self.challenge.defines, *sorted(public)]))


def _row(rule: RuleResult) -> list[Line]:
    caught, alive = sum(check.outcome == "passed" for check in rule.checks), len(rule.failures)
    left = Span(str(alive), tone="failed") if alive else Span("✓ none", tone="passed")
    return [Span(rule.id, tone="code"), Meter(caught, caught + alive), left]


def _unfair(rule: RuleResult) -> list[Block]:
    if not (unfair := rule.failures):
        return []
    firsts = {test.name.partition("[")[0]: test for test in reversed(unfair)}  # Of each function.
    explained = [test for test in unfair if test in firsts.values()][:_MOST_EXPLAINED]
    rest = ", ".join(test.name for test in unfair if test not in explained)
    named = (
        Box("question", [Text(Span("", in_terminal=f"\n✗ {test.name}")), FailedCheck(test)])
        for test in explained
    )
    heading = Text(f"{count(len(unfair), 'test')} not counted", "heading")
    return [heading, Text(_UNFAIR), *named, Text(rest and f"And: {rest}.")]
