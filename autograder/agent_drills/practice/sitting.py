"""A learner at work on one round: its clock, the help they have had, and each Check."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.grader import Grader
from agent_drills.grading.results import CheckResult, Result, RuleResult
from agent_drills.practice.bugs import Finding
from agent_drills.practice.records import Attempt, Clock, Round
from agent_drills.practice.store import Store, StoreError

_STRAY_HUNT = "This is a bug hunt's code, outside its hunt, so the Check was not recorded."


@dataclass(frozen=True)
class FollowUp:
    """An interviewer's next question: a stretch rule that the answer does not meet yet."""

    rule: RuleResult
    number: int
    total: int
    failure: CheckResult | None
    """Shown only once the question has been asked, and tried."""


@dataclass(frozen=True)
class Verdict:
    """What a learner is shown after a Check."""

    challenge: Challenge
    result: Result
    """Without hidden checks' inputs, and without the rules of levels that are still closed."""
    opened: range = range(0)
    """The levels that this Check has opened."""
    follow_up: FollowUp | None = None
    in_interview: bool = False
    finding: Finding | None = None
    """For a bug hunt that this Check has ended."""

    def noting(self, *notes: str | None) -> "Verdict":
        result = replace(self.result, notes=(*self.result.notes, *filter(None, notes)))
        return replace(self, result=result)


def without_hints(result: Result) -> Result:
    def bare(check: CheckResult) -> CheckResult:
        return replace(check, failure=check.failure and replace(check.failure, hint=""))

    rules = (replace(rule, checks=tuple(map(bare, rule.checks))) for rule in result.rules)
    return replace(result, rules=tuple(rules))


def hints_of(challenge: Challenge, level: int) -> tuple[str, ...]:
    """Those that this level adds."""
    earlier = len(challenge.hints_up_to(level - 1)) if level > 1 else 0
    return challenge.hints_up_to(level)[earlier:]


class Sitting:
    """It goes on in memory if there is no store, or if that fails; `trouble` then says why."""

    def __init__(self, store: Store | None, subject: str) -> None:
        self.store = store
        self.round = Round("", subject)
        self.attempts: list[Attempt] = []
        """Those of this round."""
        self.hunted: str | None = None
        """The challenge in which this round hunts a bug, if any."""
        self.trouble: str | None = None
        self.refresh()

    @property
    def passed(self) -> bool:
        return any(attempt.status == "passed" for attempt in self.attempts)

    @property
    def seconds(self) -> float:
        return self.round.clock.read(time.time())

    def refresh(self) -> None:
        """Take up what other kernels and commands have done."""
        if self.store is None:
            return
        with self._tolerantly():
            if self.trouble and self.round.id:
                self.store.save_round(self.round)  # What happened while it could not be saved.
            self.round = self.store.present_round(self.round.subject)
            self.attempts = self.store.attempts(round_id=self.round.id)
            self.trouble = None

    def set_clock(self, clock: Clock) -> None:
        if not self.round.ended:
            self._update(replace(self.round, clock=clock))

    def start_clock(self) -> None:
        self.set_clock(self.round.clock.started(time.time()))

    def stop_clock(self) -> None:
        if self.round.clock.running:
            self.set_clock(self.round.clock.stopped(time.time()))

    def open_hint(self, level: int = 1) -> None:
        opened = self.round.hints_at(level) + 1
        if level == 1:
            self._update(replace(self.round, hints=opened))
        else:
            self._update(replace(self.round, later_hints=self.round.later_hints | {level: opened}))

    def see_reference(self) -> None:
        self._update(replace(self.round, saw_reference=True))

    def level(self, challenge: Challenge) -> int:
        """The highest level that a Check of this round has opened. It stays open."""
        if challenge.id == self.hunted:
            return challenge.last_level
        levels = {rule.id: rule.level for rule in challenge.rules}
        reached = (
            challenge.last_level
            if attempt.status == "passed"
            else min((levels.get(rule, 1) for rule in attempt.missed), default=1)
            for attempt in self.attempts
            if attempt.challenge == challenge.id
        )
        return max(reached, default=1)

    def check(self, grader: Grader, answer: Answer) -> Result:
        """Grade and record."""
        return self.settle(answer, grader.grade(answer)).result

    def settle(self, answer: Answer, result: Result) -> Verdict:
        """Record a result. A pass stops the clock."""
        if answer.hunt and answer.challenge.id != self.hunted:
            return self.verdict_on(answer.challenge, result).noting(_STRAY_HUNT)
        if result.status == "passed":
            self.stop_clock()
        verdict = self.verdict_on(answer.challenge, result)
        self.record(answer, result)
        return verdict.noting(self.trouble)

    def verdict_on(self, challenge: Challenge, result: Result) -> Verdict:
        """For a result that has not been recorded yet."""
        before = self.level(challenge)
        if result.status == "failed" and result.level > before:
            # The new level has not been read yet, so its failures would teach nothing.
            shown = result.up_to_level(result.level - 1).concealed()
            return Verdict(challenge, shown, opened=range(before + 1, result.level + 1))
        level = challenge.last_level if result.status == "passed" else before
        return Verdict(challenge, result.up_to_level(level).concealed())

    def record(self, answer: Answer, result: Result, spent_before: float = 0) -> None:
        """`spent_before` is time on the clock that went into other challenges."""
        if result.status == "not_started":
            return
        seconds = self.seconds - spent_before
        result = result.up_to_level(max(result.level, self.level(answer.challenge)))
        attempt = Attempt(
            round=self.round.id,
            challenge=answer.challenge.id,
            at=time.time(),
            status=result.status,
            code=answer.code,
            score=result.score,
            seconds=seconds if seconds > 0 else None,
            hints=self.round.hints + sum(self.round.later_hints.values()),
            saw_reference=self.round.saw_reference,
            missed=tuple(rule.id for rule in result.core if rule.failures),
            missed_stretch=tuple(rule.id for rule in result.stretch if rule.failures),
            hunt=answer.challenge.id == self.hunted,
        )
        self.attempts.append(attempt)
        if self.store and not self.trouble:
            with self._tolerantly():
                self.store.add(attempt)

    def _update(self, round_: Round) -> None:
        self.round = round_
        if self.store and not self.trouble:
            with self._tolerantly():
                self.store.save_round(round_)

    @contextmanager
    def _tolerantly(self) -> Iterator[None]:
        try:
            yield
        except StoreError as error:
            self.trouble = f"Progress is not being recorded. {error}"
