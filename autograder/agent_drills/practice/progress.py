"""Where a learner stands, worked out from their attempts, and what they should do next."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge, Rule
from agent_drills.practice.record import Attempt
from agent_drills.practice.review import due_at, help_had

State = Literal["not_started", "in_progress", "passed", "due"]
MOST_WEAK_RULES = 5


@dataclass(frozen=True)
class Standing:
    """A learner's record on one challenge."""

    challenge: Challenge
    attempts: tuple[Attempt, ...]
    now: float

    @cached_property
    def checks(self) -> list[Attempt]:
        return [attempt for attempt in self.attempts if attempt.status != "kept"]

    @cached_property
    def passes(self) -> list[Attempt]:
        """The first of each round. Later ones are the same answer, or work on stretch rules."""
        first: dict[str, Attempt] = {}
        for attempt in self.checks:
            if attempt.status == "passed":
                first.setdefault(attempt.origin, attempt)
        return list(first.values())

    @property
    def due(self) -> float | None:
        return due_at(self.passes, self.challenge)

    @property
    def state(self) -> State:
        if not self.checks:
            return "not_started"
        if self.checks[-1].origin not in {attempt.origin for attempt in self.passes}:
            return "in_progress"
        return "due" if (self.due or 0) <= self.now else "passed"

    @property
    def timed_passes(self) -> list[tuple[Attempt, float]]:
        """Each with its seconds. An answer that took less than one was pasted in."""
        return [(a, a.seconds) for a in self.passes if a.seconds and a.seconds >= 1]

    @property
    def best_seconds(self) -> float | None:
        """Of the passes that were made without seeing the reference."""
        return min((time for a, time in self.timed_passes if not a.saw_reference), default=None)

    @property
    def help_last_time(self) -> str | None:
        return help_had(self.passes[-1], self.challenge) if self.passes else None

    @property
    def misses(self) -> Counter[str]:
        """How many different tries missed each core rule that the latest try missed too."""
        # An answer that meets nothing is unfinished, which says nothing about any one rule.
        telling = [attempt for attempt in self.checks if attempt.score > 0]
        tries = {(attempt.round, attempt.code): attempt for attempt in telling}.values()
        lately = telling[-1].missed if telling else ()
        return Counter(rule for attempt in tries for rule in attempt.missed if rule in lately)


@dataclass(frozen=True)
class WeakRule:
    challenge: Challenge
    rule: Rule
    misses: int


@dataclass(frozen=True)
class Advice:
    action: Literal["finish", "review", "start", "mock"]
    """Without a challenge, it is the command to run."""
    challenge: Challenge | None
    reason: str

    @property
    def verb(self) -> str:
        return self.action if self.challenge else "try a mock interview"


@dataclass(frozen=True)
class Progress:
    standings: tuple[Standing, ...]
    order: tuple[str, ...] = ()
    """The ids of the challenges that are to be started first."""

    @classmethod
    def of(
        cls, challenges: Iterable[Challenge], attempts: Sequence[Attempt], now: float
    ) -> "Progress":
        return cls(
            tuple(
                Standing(c, tuple(a for a in attempts if a.challenge == c.id), now)
                for c in challenges
            )
        )

    def standing_of(self, challenge_id: str) -> Standing:
        for standing in self.standings:
            if standing.challenge.id == challenge_id:
                return standing
        raise DrillsError(f"This workspace does not offer {challenge_id}.")

    @property
    def passed(self) -> int:
        return sum(bool(standing.passes) for standing in self.standings)

    @property
    def tracks(self) -> dict[str, "Progress"]:
        names = dict.fromkeys(standing.challenge.track for standing in self.standings)
        return {
            name: Progress(tuple(s for s in self.standings if s.challenge.track == name))
            for name in names
        }

    @property
    def due(self) -> list[Standing]:
        """The reviews that are due, the oldest first."""
        return sorted(self._in_state("due"), key=lambda standing: standing.due or 0)

    @property
    def weak_rules(self) -> list[WeakRule]:
        weak = [
            WeakRule(standing.challenge, rule, misses)
            for standing in self.standings
            for rule in standing.challenge.rules
            if (misses := standing.misses[rule.id]) > 1
        ]
        return sorted(weak, key=lambda rule: -rule.misses)[:MOST_WEAK_RULES]

    @property
    def pace(self) -> list[tuple[Attempt, float]]:
        """Each timed pass, oldest first, with its time as a share of par."""
        timed = [
            (attempt, seconds / (standing.challenge.par_minutes * 60))
            for standing in self.standings
            for attempt, seconds in standing.timed_passes
        ]
        return sorted(timed, key=lambda entry: entry[0].number)

    @property
    def advice(self) -> Advice:
        """A review that is due, or else what was left unfinished, or else something new."""
        if due := self.due:
            first = due[0]
            how = (
                f"You last passed it {first.help_last_time}, and it"
                if first.help_last_time
                else "It"
            )
            return Advice("review", first.challenge, f"{how} is due for review.")
        if unfinished := self._in_state("in_progress"):
            latest = max(unfinished, key=lambda standing: standing.checks[-1].number)
            missed = ", ".join(latest.checks[-1].missed)
            reason = (
                f"Your last Check missed: {missed}." if missed else "It did not load last time."
            )
            return Advice("finish", latest.challenge, reason)
        if new := {s.challenge.id: s.challenge for s in self._in_state("not_started")}:
            challenge = next(new[name] for name in (*self.order, *new) if name in new)
            return Advice("start", challenge, challenge.summary)
        return Advice("mock", None, "Everything is passed, and nothing is due.")

    def _in_state(self, state: State) -> list[Standing]:
        return [s for s in self.standings if s.state == state and not s.challenge.install_advice]
