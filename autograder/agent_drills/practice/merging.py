"""Adds a record from elsewhere to this one. Nothing is replaced, and no time is made up."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from agent_drills.practice import events
from agent_drills.practice.events import Event
from agent_drills.practice.record import Record
from agent_drills.practice.store import row_of


def missing_from(ours: Sequence[Event], theirs: Sequence[Event]) -> Iterator[Event]:
    """The events to add. A second time, there are none.

    A round that has gone on in both places has two clocks, so what happened elsewhere becomes a
    round of its own.
    """
    known, told = set(map(_identity, ours)), set(map(_identity, theirs))
    own = {event.round for event in ours if _identity(event) not in told and _is_timed(event)}
    shared = {event.round for event in theirs if _identity(event) in known and _is_timed(event)}
    moved: dict[str, str] = {}
    untimed: defaultdict[str, set[str]] = defaultdict(set)
    rounds = Record().after(ours).rounds
    for event in theirs:
        if _identity(event) in known:
            continue
        if event.round not in own or not _is_timed(event):
            yield event
            continue
        if isinstance(event.fact, events.Entered):  # The present round stays the present one.
            continue
        digest = hashlib.sha256(repr(_identity(event)).encode()).hexdigest()[:8]
        copy = event._replace(round=moved.setdefault(event.round, f"{event.round}~{digest}"))
        if isinstance(event.fact, events.Checked):
            here, challenge = rounds[event.round], event.fact.challenge
            if challenge not in untimed[event.round]:
                untimed[event.round].add(challenge)
                mark = events.Untimed(challenge)
                if event.round in shared:  # The beginning of its clock is in the other round.
                    yield copy._replace(fact=mark)
                if not here.checks_of(challenge):  # Its code may now stand in place of the starter.
                    yield event._replace(at=here.last_event, fact=mark)
        yield copy


def _is_timed(event: Event) -> bool:
    return not isinstance(event.fact, events.Noted)


def _identity(event: Event) -> Hashable:
    """Without its round, which a merge may have changed."""
    return row_of(event._replace(round=""))
