"""One thing to answer: what the learner is given, how it is graded, and what a Check shows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from agent_drills.grading.answers import Answer, answer_in
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import CheckResult, Result
from agent_drills.practice.record import Attempt
from agent_drills.practice.sitting import level_reached
from agent_drills.views.blocks import Banner, Block, Box, Prose, Rules, View, notes
from agent_drills.views.wording import STATUS_WORDS, tally
from agent_drills.workspace import pages
from agent_drills.workspace.files import Work

_HOW_TO_BEGIN = (
    "This is still the starter, so it is no attempt. Write `{}` in place of each `raise "
    "NotImplementedError`. The example below it is a quick way to try what you have."
)


@dataclass(frozen=True)
class Check:
    """A Check as the record has it. A verdict is worked out from this alone."""

    result: Result
    code: str
    earlier: Sequence[Attempt]
    """At the same question, in the same round."""
    cell_ids: Mapping[str, str]


@dataclass(frozen=True)
class Verdict:
    result: Result
    view: View
    summary: str
    """A few words, for a screen reader."""
    opened: range = range(0)
    """The levels that it has opened."""

    @property
    def offers_debugging(self) -> bool:
        failures = (check for rule in self.result.core for check in rule.failures)
        return not self.opened and any(check.can_be_replayed for check in failures)


@dataclass(frozen=True)
class Question:
    """As it stands, it asks for a challenge from its starter. A kind overrides what differs."""

    challenge: Challenge
    mark: ClassVar[str | None] = None
    """The kind's name, if an answer to this is no answer to the challenge. Its files then say so,
    and it counts toward no pass, review or score of the challenge."""
    shows_stretch: ClassVar[bool] = True
    has_example: ClassVar[bool] = True

    @property
    def title(self) -> str:
        return self.challenge.title

    @property
    def par_minutes(self) -> int:
        return self.challenge.par_minutes

    @property
    def limit_minutes(self) -> int:
        return self.challenge.limit_minutes

    @property
    def given(self) -> str:
        """The code that the learner begins with."""
        return self.challenge.starter

    def statement(self, level: int = 1, heading: str = "") -> str:
        return pages.statement(self.challenge, level, heading, self.shows_stretch)

    def level(self, attempts: Sequence[Attempt]) -> int:
        """The last whose statement is open. It stays open for the rest of the round."""
        return level_reached(self.challenge, attempts)

    def statements(self, first: int, last: int) -> list[Block]:
        """Of these levels. The last is open, and the earlier ones are folded below it."""
        folded = (
            Box("level", [Prose(self.statement(n))], f"Level {n}: {level.title}", f"level-{n}")
            for n, level in reversed([*enumerate(self.challenge.levels, 1)][first - 1 : last - 1])
        )
        return [Prose(self.statement(last)), *folded] if first <= last else []

    def answer_in(self, work: Work) -> Answer:
        missing = work.missing.format(" or ".join(self.challenge.defines))
        return answer_in(work.submission_for(self.challenge), self.challenge, missing)

    def is_begun(self, answer: Answer) -> bool:
        """Whether the learner has done anything to what they were given."""
        return answer.started

    def grade(self, grader: Grader, answer: Answer, earlier: Sequence[Attempt]) -> Result:
        """As far as the learner may know it: no rule of a level that is still closed."""
        result = grader.grade(answer)
        return result.up_to_level(max(result.level, self.level(earlier)))

    def warm_up(self, grader: Grader) -> None:
        """Do what would make the first Check slow."""
        grader.checks_of(self.challenge)

    def verdict(self, check: Check) -> Verdict:
        result, before = check.result, self.level(check.earlier)
        if result.status == "not_started" and not result.notes:
            advice = _HOW_TO_BEGIN.format("`, `".join(self.challenge.defines))
            return verdict_of(replace(check, result=replace(result, notes=(advice,))))
        if result.status != "failed" or result.level <= before:
            return verdict_of(check)
        # The new level has not been read yet, so its failures would teach nothing.
        words = f"Level {result.level - 1} of {self.challenge.last_level} passed"
        view = [
            Banner("passed", words, "The next is open, and the clock runs on."),
            *notes(*result.notes),
            *self.statements(before + 1, result.level),
        ]
        return Verdict(result, view, words, opened=range(before + 1, result.level + 1))


def verdict_of(check: Check) -> Verdict:
    """Rule by rule."""
    result = check.result
    summary = ": ".join(filter(None, [STATUS_WORDS[result.status].capitalize(), tally(result)]))
    return Verdict(result, [Rules(result, check.cell_ids)], summary)


def without_hint(check: CheckResult) -> CheckResult:
    return replace(check, failure=check.failure and replace(check.failure, hint=""))


def without_hints(result: Result) -> Result:
    rules = (replace(rule, checks=tuple(map(without_hint, rule.checks))) for rule in result.rules)
    return replace(result, rules=tuple(rules))


def only_core(check: Check) -> Check:
    return replace(check, result=replace(check.result, rules=tuple(check.result.core)))
