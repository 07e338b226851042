"""All of a learner's practice at one moment: the start page, `drills status` and its JSON."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property

from agent_drills.exercises.exercise import Tab
from agent_drills.exercises.kind import Summary, kinds
from agent_drills.grading.challenge import Challenge
from agent_drills.practice.progress import Progress, Standing, State
from agent_drills.practice.review import wait_words
from agent_drills.practice.routes import Route, RouteItem, routes
from agent_drills.views.blocks import (
    Banner,
    Bar,
    Bars,
    Block,
    Box,
    Line,
    Meter,
    Piece,
    Span,
    Table,
    Text,
    buttons,
)
from agent_drills.views.wording import clock
from agent_drills.workspace.files import Workspace
from agent_drills.workspace.renames import renamed_files

STATUS_FORMAT = 1
_STATE_WORDS: dict[State, str] = {
    "not_started": "○ not started",
    "in_progress": "◐ in progress",
    "passed": "✓ passed",
    "due": "↻ due",
}
_MOST_BARS = 10
_HOW_TO_REVIEW = Span(" Open it, and press “Again from blank” under History.", in_terminal="")

Link = Callable[[Challenge], Span]


class Overview:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.progress = workspace.progress()
        self._renamed = renamed_files(workspace.folder, ".ipynb", workspace.catalog)

    def link_to(self, challenge: Challenge) -> Span:
        """A terminal gives the id, which its commands take."""
        renamed = self._renamed.get(challenge.stem)
        name = renamed.name if renamed else f"{challenge.stem}.ipynb"
        return Span(challenge.title, opens=name, in_terminal=challenge.id)

    @cached_property
    def summaries(self) -> dict[str, Summary]:
        return {name: k.summary(self.workspace, self.progress) for name, k in kinds().items()}

    @property
    def routes(self) -> list[Route]:
        done = {s.challenge.id: len(s.passes) for s in self.progress.standings}
        done |= {name: summary.done for name, summary in self.summaries.items()}
        return routes(self.workspace.catalog, done)

    def tabs(self) -> list[Tab]:
        starters = buttons(*(b for summary in self.summaries.values() for b in summary.buttons))
        opening = Text("How long do you have? Do any reviews that are due first.", "quiet")
        return [
            Tab("progress", "Progress", [*self.advice(), starters, *self.status()]),
            Tab("route", "Route", [opening, *(_route(r, self.link_to) for r in self.routes)]),
            *(summary.tab for summary in self.summaries.values() if summary.tab),
        ]

    def advice(self) -> list[Block]:
        advice = self.progress.advice
        named: list[Piece] = [" ", self.link_to(advice.challenge)] if advice.challenge else []
        how = [_HOW_TO_REVIEW] if advice.action == "review" else []
        view: list[Block] = [
            Banner("next", [f"Next: {advice.verb}", *named], [advice.reason, *how])
        ]
        also: list[Piece] = []
        for standing in self.progress.due[1:]:
            also += (", " if also else "Also due: ", self.link_to(standing.challenge))
        return [*view, Text(also)]

    def status(self) -> list[Block]:
        progress = self.progress
        rows: list[list[Line]] = []
        for name, track in progress.tracks.items():
            rows.append(
                [Span(name.capitalize(), tone="strong"), Meter(track.passed, len(track.standings))]
            )
            rows += (_row(standing, self.link_to) for standing in track.standings)
        columns = ["challenge", "state", "best", "par", "scores", "review"]
        return [
            *(Text(summary.line, "quiet") for summary in self.summaries.values()),
            Text(f"{progress.passed} of {len(progress.standings)} passed", "heading"),
            Table(columns, rows, minor=["scores", "review"]),
            *_pace(progress),
            *_weak_rules(progress, self.link_to),
        ]

    def as_json(self) -> dict[str, object]:
        progress, advice = self.progress, self.progress.advice
        return {
            "format": STATUS_FORMAT,
            "challenges": list(map(_standing_as_json, progress.standings)),
            "weak_rules": [
                {"challenge": weak.challenge.id, "rule": weak.rule.id, "misses": weak.misses}
                for weak in progress.weak_rules
            ],
            "next": {
                "action": advice.action,
                "challenge": advice.challenge and advice.challenge.id,
                "reason": advice.reason,
            },
        } | {key: part for one in self.summaries.values() for key, part in one.json.items()}


def _row(standing: Standing, link_to: Link) -> list[Line]:
    scores = [
        Bar(a.score / 100, f"{a.score:g}%", "passed" if a.status == "passed" else "not_started")
        for a in standing.checks[-_MOST_BARS:]
    ]
    return [
        link_to(standing.challenge),
        Span(_STATE_WORDS[standing.state], tone=standing.state),
        clock(standing.best_seconds) if standing.best_seconds else "",
        Span(clock(standing.challenge.par_minutes * 60), tone="quiet"),
        Bars(scores),
        wait_words(standing.due - standing.now) if standing.due else "",
    ]


def _pace(progress: Progress) -> list[Block]:
    bars = [
        Bar(share, f"{attempt.challenge}: {share:.0%} of par", "passed" if share <= 1 else "due")
        for attempt, share in progress.pace[-_MOST_BARS:]
    ]
    if not bars:
        return []
    last = Span("", in_terminal=f"  The last took {bars[-1].share:.0%} of par.")
    heading = Text("Time to pass, as a share of par, oldest first", "heading")
    return [heading, Text([Bars(bars, mark="par"), last])]


def _weak_rules(progress: Progress, link_to: Link) -> list[Block]:
    lines = [
        Text(
            [
                link_to(weak.challenge),
                ": ",
                Span(weak.rule.id, tone="strong"),
                f", missed {weak.misses} times. ",
                Span(weak.rule.text, tone="quiet", markdown=True, in_terminal=""),
            ]
        )
        for weak in progress.weak_rules
    ]
    return [Text("Rules that you keep missing", "heading"), *lines] if lines else []


def _route(route: Route, link_to: Link) -> Box:
    def ticked(item: RouteItem) -> list[Piece]:
        mark = Span("✓ ", tone="passed") if item.done else Span("○ ", tone="not_started")
        return [mark, link_to(item.challenge) if item.challenge else item.title, "\N{EM SPACE}"]

    days = [
        Text([Span(f"Day {n}", tone="quiet"), *(p for item in day for p in ticked(item))], "day")
        for n, day in enumerate(route.days, start=1)
    ]
    state = Span(f" {route.effort}, {route.done} of {len(route.steps)} done", tone="quiet")
    return Box("level", [Text(route.aim), *days], [route.title, state], key=route.title)


def _standing_as_json(standing: Standing) -> dict[str, object]:
    due = standing.due and datetime.fromtimestamp(standing.due, UTC).isoformat(timespec="seconds")
    return {
        "id": standing.challenge.id,
        "state": standing.state,
        "attempts": len(standing.checks),
        "scores": [attempt.score for attempt in standing.checks],
        "pass_seconds": [attempt.seconds for attempt in standing.passes],
        "best_seconds": standing.best_seconds,
        "par_seconds": standing.challenge.par_minutes * 60,
        "due": due,
    }
