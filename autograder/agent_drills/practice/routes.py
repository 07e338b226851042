"""What to do with one evening or some weeks, and how far along each a learner is."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from agent_drills.basics.tables import Slug, Table, Text, read_table
from agent_drills.grading.challenge import Challenge


@dataclass(frozen=True)
class RouteItem:
    id: str
    title: str
    minutes: int
    challenge: Challenge | None
    done: bool


@dataclass(frozen=True)
class Route:
    id: str
    title: str
    aim: str
    days: tuple[tuple[RouteItem, ...], ...]

    @property
    def steps(self) -> list[RouteItem]:
        return [step for day in self.days for step in day]

    @property
    def done(self) -> int:
        return sum(step.done for step in self.steps)

    @property
    def today(self) -> int | None:
        """The first day with a step left to do, counted from 1."""
        unfinished = (n for n, day in enumerate(self.days, 1) if not all(s.done for s in day))
        return next(unfinished, None)

    @property
    def position(self) -> str:
        steps = f"{self.done} of {len(self.steps)} done"
        has_days = self.today and self.days[1:]
        return f"day {self.today} of {len(self.days)}, {steps}" if has_days else steps

    @property
    def effort(self) -> str:
        """At par, to the nearest five minutes."""
        minutes = 5 * round(sum(step.minutes for step in self.steps) / len(self.days) / 5)
        return f"about {minutes} minutes{' a day' if len(self.days) > 1 else ''}"


class _Plan(Table):
    id: Slug
    title: Text
    aim: Text
    days: tuple[tuple[Slug, ...], ...]


class _Activity(Table):
    title: Text
    minutes: int


class _Plans(Table):
    usual: Slug
    activities: dict[Slug, _Activity]
    routes: tuple[_Plan, ...]


def routes(challenges: Iterable[Challenge], done: Mapping[str, int] | None = None) -> list[Route]:
    """`done` says how often each step has been done. A challenge not on offer is left out."""
    offered = {challenge.id: challenge for challenge in challenges}
    found = (_route(plan, offered, Counter(done)) for plan in _plans().routes)
    return [route for route in found if any(step.challenge for step in route.steps)]


def followed(offered: Sequence[Route], chosen: str | None = None) -> Route | None:
    by_id = {route.id: route for route in offered}
    return by_id.get(chosen or "") or by_id.get(_plans().usual) or next(iter(offered), None)


def _route(plan: _Plan, offered: dict[str, Challenge], credit: Counter[str]) -> Route:
    known = {name: (one.title, one.minutes) for name, one in _plans().activities.items()}
    known |= {c.id: (c.title, c.par_minutes) for c in offered.values()}

    def step(name: str) -> RouteItem:
        credit[name] -= 1
        return RouteItem(name, *known[name], offered.get(name), done=credit[name] >= 0)

    days = (tuple(step(name) for name in day if name in known) for day in plan.days)
    return Route(plan.id, plan.title, plan.aim, tuple(filter(None, days)))


@cache
def _plans() -> _Plans:
    return read_table(Path(__file__).with_name("routes.toml"), _Plans)
