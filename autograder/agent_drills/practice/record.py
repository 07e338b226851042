"""The record's events, added up into rounds and attempts. A time in them is true or absent."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from agent_drills.grading.results import Status
from agent_drills.practice import events
from agent_drills.practice.events import Checked, Event, Moment

AWAY_SECONDS = 120
"""After so long with no sign of the learner, they were away. A hidden tab gives one a minute."""
_LEAST_WORK_SECONDS = 10
"""Two answers that are found changed within this were written in the same stretch of time."""


@dataclass(frozen=True)
class Attempt:
    """One Check, or code that was `kept` when it was about to be replaced."""

    round: str
    challenge: str
    at: float
    status: Status | Literal["kept"]
    code: str
    score: float = 0.0
    seconds: float | None = None
    """None unless the clock ran for all of the work on it."""
    hints: int = 0
    saw_reference: bool = False
    missed: tuple[str, ...] = ()
    missed_stretch: tuple[str, ...] = ()
    aside: bool = False
    """It is other work about the challenge, and no answer to it: never a pass or a review."""
    number: int = field(default=0, compare=False)
    """Its place in the record."""

    def __post_init__(self) -> None:
        for name in ("missed", "missed_stretch"):  # JSON gives lists.
            object.__setattr__(self, name, tuple(getattr(self, name)))

    @property
    def origin(self) -> str:
        """The round in which this answer was begun from blank.

        A round that goes on from another subject's answer has the id "<that round>/<its own>".
        """
        return self.round.partition("/")[0]


class Note(NamedTuple):
    kind: str
    subject: str
    at: float
    fields: dict[str, Any]


class LastCheck(NamedTuple):
    check: Checked
    earlier: list[Attempt]
    """The round's attempts at the same challenge before it."""


@dataclass
class Round:
    """One go at an exercise, from blank until it is begun again.

    Each stretch of its clock goes to the answer that is changed next.
    """

    id: str
    subject: str
    attempts: list[Attempt] = field(default_factory=list)
    last_checks: dict[str, LastCheck] = field(default_factory=dict)
    hints: dict[int, int] = field(default_factory=dict)
    """How many are open, by level."""
    saw_reference: bool = False
    ended: bool = False
    entered_at: float = 0.0
    """When the starter or an earlier attempt was last put in place of the answer."""
    last_event: Moment = field(default=Moment(0))
    seconds: float = 0.0
    """On the clock at `last_event`."""
    running: bool = False
    counts_time_away: bool = False
    spent: dict[str, float] = field(default_factory=dict)
    """Each answer's share of the clock, by its challenge."""
    worked_on: str = ""
    """The answer that was changed last."""
    typed: frozenset[str] = frozenset()
    """The answers that were seen being typed since their last Check."""
    untimed: frozenset[str] = frozenset()

    @property
    def passed(self) -> bool:
        return any(attempt.status == "passed" for attempt in self.attempts)

    def checks_of(self, challenge: str) -> list[Attempt]:
        return [a for a in self.attempts if a.challenge == challenge and a.status != "kept"]

    def is_away(self, now: Moment) -> bool:
        long_ago = now.since(self.last_event) > AWAY_SECONDS
        return self.running and long_ago and not self.counts_time_away

    def clock(self, now: Moment) -> float:
        counting = self.running and not self.is_away(now)
        return self.seconds + (now.since(self.last_event) if counting else 0)

    def time_on(self, challenge: str) -> float | None:
        return None if challenge in self.untimed else self.spent.get(challenge) or None

    def take_in(self, event: Event, number: int) -> None:
        """Its lists and dictionaries are replaced and never changed, so a copy may share them."""
        fact = event.fact
        if self.is_away(event.at):
            # Anything but a sign of their return means that they worked where nobody watched.
            self.running = isinstance(fact, events.Present)
            self.typed = frozenset()
        else:
            self.seconds = self.clock(event.at)
        self.last_event = event.at
        match fact:
            case events.Typed(challenge):
                self._give_time_to(challenge)
                self.typed |= {challenge}
            case events.Started(counts_time_away):
                self.running, self.counts_time_away = not self.ended, counts_time_away
            case events.Paused():
                self.running = False
            case events.Ended():
                self.running, self.ended = False, True
            case events.ClockSet(seconds, spent):
                self.seconds, self.spent, self.running = seconds, spent, False
                self.typed = self.untimed = frozenset()
            case events.Untimed(challenge):
                self.untimed |= {challenge}
            case events.Hinted(level, opened):
                self.hints = self.hints | {level: max(opened, self.hints.get(level, 0))}
            case events.Revealed():
                self.saw_reference = True
            case events.Entered():
                self.entered_at = event.at.wall
            case events.Checked():
                self._take_in_check(fact, number)
            case events.Kept(challenge, code):
                self._add(Attempt(self.id, challenge, event.at.wall, "kept", code, number=number))
            case events.Carried(fields):
                self._add(Attempt(self.id, at=event.at.wall, number=number, **fields))

    def _take_in_check(self, check: Checked, number: int) -> None:
        challenge = check.challenge
        last = LastCheck(check, self.checks_of(challenge))
        self.last_checks = self.last_checks | {challenge: last}
        if not check.counts:
            return
        if check.changed:
            if challenge not in self.typed:
                self._doubt_the_time_of(challenge)
            self._give_time_to(challenge)
        self.typed -= {challenge}
        attempt = Attempt(
            round=self.id,
            challenge=challenge,
            at=self.last_event.wall,
            status=check.status,
            code=check.code,
            score=check.score,
            seconds=self.time_on(challenge),
            hints=sum(self.hints.values()),
            saw_reference=self.saw_reference,
            missed=check.missed,
            missed_stretch=check.missed_stretch,
            aside=check.aside,
            number=number,
        )
        self._add(attempt)

    def _doubt_the_time_of(self, challenge: str) -> None:
        """Its answer has changed, and nobody saw when."""
        other = self.worked_on
        if not self.running:
            self.untimed |= {challenge}
        elif other not in ("", challenge) and self._unclaimed < _LEAST_WORK_SECONDS:
            # Both were written before the other's Check, which took the time of both.
            self.untimed |= {challenge, other}
            latest = self.checks_of(other)[-1:]
            self.attempts = [replace(a, seconds=None) if a in latest else a for a in self.attempts]

    @property
    def _unclaimed(self) -> float:
        return max(self.seconds - sum(self.spent.values()), 0)

    def _give_time_to(self, challenge: str) -> None:
        self.spent = self.spent | {challenge: self.spent.get(challenge, 0) + self._unclaimed}
        self.worked_on = challenge

    def _add(self, attempt: Attempt) -> None:
        self.attempts = [*self.attempts, attempt]


@dataclass(frozen=True)
class Record:
    """All of a workspace's practice at one moment. It never changes, so threads may share it."""

    length: int = 0
    rounds: dict[str, Round] = field(default_factory=dict)
    turns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each subject, the id of each round that has been its present one, in order."""
    notes: tuple[Note, ...] = ()

    def after(self, later: Iterable[Event]) -> "Record":
        touched: dict[str, Round] = {}
        turns, notes, number = dict(self.turns), [], self.length
        for event in later:
            number += 1
            subject = event.subject
            if isinstance(event.fact, events.Noted):
                notes.append(Note(event.fact.kind, subject, event.at.wall, event.fact.fields))
                continue
            if isinstance(event.fact, events.Entered):
                turns[subject] = (*turns.get(subject, [subject]), event.round)
            turns.setdefault(subject, (event.round,))
            if event.round not in touched:
                known = self.rounds.get(event.round)
                touched[event.round] = copy(known) if known else Round(event.round, subject)
            touched[event.round].take_in(event, number)
        return Record(number, self.rounds | touched, turns, (*self.notes, *notes))

    def turns_of(self, subject: str) -> tuple[str, ...]:
        """The first round has the subject's own name, so that looking at it writes nothing."""
        return self.turns.get(subject, (subject,))

    def round_of(self, subject: str) -> Round:
        """The one that is under way."""
        present = self.turns_of(subject)[-1]
        return self.rounds.get(present) or Round(present, subject)

    def attempts(self, challenge: str | None = None) -> list[Attempt]:
        """At all challenges or at one, in any round, oldest first. None that is `aside`."""
        every = (a for round_ in self.rounds.values() for a in round_.attempts if not a.aside)
        wanted = (a for a in every if challenge in (None, a.challenge))
        return sorted(wanted, key=lambda attempt: attempt.number)

    def noted(self, kind: str) -> list[Note]:
        return [note for note in self.notes if note.kind == kind]
