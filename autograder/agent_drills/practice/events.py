"""What can happen in a learner's practice. These names and fields are the stored format."""

import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from agent_drills.grading.results import Status


class Moment(NamedTuple):
    wall: float
    """Seconds since the epoch."""
    steady: float = 0.0
    """Seconds on a clock that cannot be set, but starts anew with the machine."""

    def since(self, earlier: "Moment") -> float:
        """Still right if the system's time was set back in between."""
        passed = self.wall - earlier.wall
        return passed if passed >= 0 else max(self.steady - earlier.steady, 0)


def now() -> Moment:
    return Moment(time.time(), time.monotonic())


@dataclass(frozen=True)
class Fact:
    """What an event says."""


class Entered(Fact):
    """The round, new or old, became its subject's present one: the answer was replaced."""


@dataclass(frozen=True)
class Started(Fact):
    counts_time_away: bool = False


class Paused(Fact):
    pass


@dataclass(frozen=True)
class ClockSet(Fact):
    """The clock was reset, or took over an earlier round's time."""

    seconds: float = 0.0
    spent: dict[str, float] = field(default_factory=dict)


class Present(Fact):
    """The learner is still there."""


@dataclass(frozen=True)
class Typed(Fact):
    challenge: str


@dataclass(frozen=True)
class Untimed(Fact):
    """Some of this answer was written while no clock ran."""

    challenge: str


@dataclass(frozen=True)
class Hinted(Fact):
    level: int
    number: int


class Revealed(Fact):
    """The learner saw the reference, or as good as."""


class Ended(Fact):
    """The clock is stopped for good, and no later Check counts."""


@dataclass(frozen=True)
class Checked(Fact):
    challenge: str
    code: str
    status: Status
    score: float = 0.0
    missed: tuple[str, ...] = ()
    missed_stretch: tuple[str, ...] = ()
    changed: bool = True
    """The learner had changed the code since it was given to them, or last checked."""
    counts: bool = True
    """If not, it gave a verdict but is no attempt."""
    aside: bool = False
    """As `Attempt.aside`."""
    result: str = ""
    """JSON, which is read only to show the last verdict."""
    cell_ids: dict[str, str] = field(default_factory=dict)
    """By `Cell.place`, for the verdict's links."""


@dataclass(frozen=True)
class Kept(Fact):
    """Code that was about to be replaced."""

    challenge: str
    code: str


@dataclass(frozen=True)
class Carried(Fact):
    """An `Attempt`'s fields from format 1, which kept its time and help, and no events."""

    fields: dict[str, Any]


@dataclass(frozen=True)
class Noted(Fact):
    """Something that only one kind of exercise understands."""

    kind: str
    fields: dict[str, Any]


class Event(NamedTuple):
    """Their order is that of the record, and never that of their times."""

    at: Moment
    subject: str
    """A challenge's id, or the name of another exercise."""
    round: str
    fact: Fact
