"""A mock interview under way: several questions under one clock, until it is ended."""

from collections.abc import Sequence
from dataclasses import replace

from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.results import Result
from agent_drills.practice import mock
from agent_drills.practice.bugs import challenge_of
from agent_drills.practice.hunts import hunt_verdict, recall
from agent_drills.practice.records import Attempt
from agent_drills.practice.sitting import FollowUp, Sitting, Verdict, without_hints
from agent_drills.practice.store import Store

_OVER = "The interview is over, so this Check does not change its scorecard."


class InterviewSitting(Sitting):
    def __init__(
        self,
        store: Store | None,
        name: str,
        questions: Sequence[Challenge],
        minutes: int,
        bug: str = "",
    ) -> None:
        """`bug` is the key of the one that is planted in a question, if any."""
        super().__init__(store, name)
        self.questions = questions
        self.minutes = minutes
        hunted = next((c for c in questions if c.id == challenge_of(bug)), None)
        self.hunted = hunted.id if hunted else None
        self.bug = recall(store, name, hunted, bug) if hunted else None

    @property
    def scorecard(self) -> mock.Scorecard:
        card = mock.Scorecard.of(self.questions, self.attempts, self.seconds, self.minutes)
        lines = (
            replace(line, hunt=True, bug=self.bug) if line.challenge.id == self.hunted else line
            for line in card.lines
        )
        return replace(card, lines=tuple(lines))

    def worked_on(self, challenge_id: str) -> None:
        """Its answer has changed, so the time since the last change to any answer was its."""
        if not self.round.ended:
            seconds = self.seconds - mock.time_on_others(self.attempts, challenge_id, self._spent)
            self._update(replace(self.round, spent=self.round.spent | {challenge_id: seconds}))

    def end(self) -> None:
        self.stop_clock()
        self._update(replace(self.round, ended=True))

    def settle(self, answer: Answer, result: Result) -> Verdict:
        """Record a result, unless the interview is over. The clock runs on."""
        challenge = answer.challenge
        earlier = [attempt for attempt in self.attempts if attempt.challenge == challenge.id]
        verdict = self.verdict_on(challenge, without_hints(result))
        verdict = replace(
            verdict,
            result=replace(verdict.result, rules=tuple(verdict.result.core)),
            follow_up=_follow_up(verdict.result, earlier),
            in_interview=True,
        )
        if challenge.id == self.hunted:
            verdict = hunt_verdict(replace(verdict, follow_up=None), self.bug, answer)
        if self.round.ended:
            return verdict.noting(_OVER)
        if answer.started and (not earlier or earlier[-1].code != answer.code):
            self.worked_on(challenge.id)
        self.record(answer, result, self.seconds - self._spent.get(challenge.id, 0))
        return verdict.noting(self.trouble)

    @property
    def _spent(self) -> dict[str, float]:
        """Version 0.1 kept a question's time only with its attempts."""
        return {a.challenge: a.seconds or 0 for a in self.attempts} | self.round.spent


def _follow_up(result: Result, earlier: list[Attempt]) -> FollowUp | None:
    if (rule := mock.follow_up(result)) is None:
        return None
    asked = any(a.status == "passed" and a.missed_stretch[:1] == (rule.id,) for a in earlier)
    failure = rule.failures[0] if asked and rule.failures else None
    return FollowUp(rule, result.stretch.index(rule) + 1, len(result.stretch), failure)
