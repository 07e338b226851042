"""A learner at work on one subject: it adds what they do to the present round."""

import secrets
from collections.abc import Iterable

from agent_drills.grading.challenge import Challenge
from agent_drills.practice import events
from agent_drills.practice.events import Fact, now
from agent_drills.practice.record import Attempt, Round
from agent_drills.practice.store import Store

_PRESENCE_SECONDS, _TYPING_SECONDS = 15, 5
"""The record is told no more often than this that the same thing is still going on."""


class Sitting:
    """It keeps no state of its own, so any number of them may share a subject."""

    def __init__(self, store: Store, subject: str, counts_time_away: bool = False) -> None:
        self.store = store
        self.subject = subject
        self._started = events.Started(counts_time_away)
        store.refresh()

    @property
    def round(self) -> Round:
        return self.store.record.round_of(self.subject)

    @property
    def round_ids(self) -> list[str]:
        return [r.id for r in self.store.record.rounds.values() if r.subject == self.subject]

    @property
    def first_round_id(self) -> str:
        """Of the round that was under way before any Again or Restore that the record has."""
        return self.store.record.turns_of(self.subject)[0]

    @property
    def seconds(self) -> float:
        return self.round.clock(now())

    def add(self, *facts: Fact) -> None:
        self.store.add(self.subject, self.round.id, *facts)

    def start_clock(self) -> None:
        if not (self.round.running or self.round.ended) or self.round.is_away(now()):
            self.add(self._started)

    def stop_clock(self) -> None:
        if self.round.running:
            self.add(events.Paused())

    def be_present(self) -> None:
        if self.round.running and self._quiet_for > _PRESENCE_SECONDS:
            self.add(events.Present())

    def type_in(self, challenge_id: str) -> None:
        round_ = self.round
        goes_on = round_.worked_on == challenge_id and challenge_id in round_.typed
        if not goes_on or self._quiet_for > _TYPING_SECONDS:
            self.add(events.Typed(challenge_id))

    def keep(self, challenge: Challenge, code: str, round_id: str = "") -> None:
        """Raises unless it is on disk, so that nothing is replaced that was not kept."""
        known = self.store.read().attempts(challenge.id)
        if code.strip() not in {"", challenge.starter.strip(), *(a.code.strip() for a in known)}:
            self.store.add(self.subject, round_id or self.round.id, events.Kept(challenge.id, code))
            self.store.read()

    def begin_again(self, attempt: Attempt | None = None) -> None:
        """Begin a new round, or go back to an attempt's, so that old code is no review."""
        new = secrets.token_hex(8)
        if attempt is None:
            self.return_to(new)
        elif attempt.round in self.round_ids:
            self.return_to(attempt.round)
        else:  # Its round has other challenges too, so a new one goes on from it.
            self.return_to(f"{attempt.origin}/{new}")
            known = attempt.seconds
            self.add(events.ClockSet(known) if known else events.Untimed(self.subject))

    def return_to(self, round_id: str) -> None:
        """Make a round the present one, with the clock and the help that it had."""
        if round_id != self.round.id:
            self.stop_clock()
        self.store.add(self.subject, round_id, events.Entered())

    @property
    def _quiet_for(self) -> float:
        return now().since(self.round.last_event)


def level_reached(challenge: Challenge, attempts: Iterable[Attempt]) -> int:
    """The highest level that these attempts at it have opened."""
    levels = {rule.id: rule.level for rule in challenge.rules}
    reached = (
        challenge.last_level
        if attempt.status == "passed"
        else min((levels.get(rule, 1) for rule in attempt.missed), default=1)
        for attempt in attempts
    )
    return max(reached, default=1)
