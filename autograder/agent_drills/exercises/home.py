"""The parts of the home page, the start page's panel and `drills status`, as views."""

from collections.abc import Iterator
from dataclasses import replace

from agent_drills.exercises.exercise import Tab
from agent_drills.exercises.overview import Overview
from agent_drills.practice.progress import Standing, State
from agent_drills.practice.review import wait_words
from agent_drills.practice.routes import RouteItem
from agent_drills.views.blocks import (
    Banner,
    Bar,
    Bars,
    Block,
    Button,
    Line,
    Meter,
    Piece,
    Span,
    Table,
    Text,
    buttons,
)
from agent_drills.views.wording import clock
from agent_drills.workspace.notebooks import tour_titles

_STATE_WORDS: dict[State, str] = {
    "not_started": "○ not started",
    "in_progress": "◐ in progress",
    "passed": "✓ passed",
    "due": "↻ due",
}
_MOST_BARS = 10
_HOW_TO_REVIEW = Span(" Open it, and press “Again from blank” under History.", in_terminal="")
_HOW_IT_WORKS = (
    "Open a challenge, write your answer in place of the starter, and press Check in the panel "
    "beside it. None needs a key or a network."
)


class Home:
    def __init__(self, overview: Overview) -> None:
        self._overview = overview
        self._progress = overview.progress
        self._summaries = overview.summaries.values()
        self._link_to = overview.link_to

    def cards(self) -> list[Tab]:
        """For a whole page."""
        is_new = not any(standing.checks for standing in self._progress.standings)
        weak, kinds = self._weak_rules(), (s.tab for s in self._summaries if s.tab)
        tours = [Text(Span(title, opens=f"{name}.ipynb")) for name, title in tour_titles()]
        return [
            Tab("next", "agent-drills", [self._next(), *[Text(_HOW_IT_WORKS, "quiet")] * is_new]),
            Tab("due", "Due", list(self._due()) or [Text("Nothing is due.", "quiet")]),
            Tab("route", "Route", self.route(), aside=True),
            Tab("tracks", "Tracks", self._tracks()),
            *[Tab("weak", "Rules that you keep missing", weak, aside=True)] * bool(weak),
            *(replace(tab, aside=True) for tab in kinds),
            *[Tab("tours", "See your answers work", tours, aside=True)] * bool(tours),
        ]

    def tabs(self) -> list[Tab]:
        """For a side panel."""
        starters = buttons(*(b for summary in self._summaries for b in summary.buttons))
        return [
            Tab("progress", "Progress", [*self.advice(), starters, *self.status()]),
            Tab("route", "Route", self.route()),
            *(summary.tab for summary in self._summaries if summary.tab),
        ]

    def advice(self) -> list[Block]:
        also: list[Piece] = []
        for standing in self._progress.due[1:]:
            also += (", " if also else "Also due: ", self._link_to(standing.challenge))
        return [self._next(), Text(also)]

    def status(self) -> list[Block]:
        weak, route = self._weak_rules(), self._overview.route
        return [
            Text(f"Route: {route.title}, {route.position}." if route else "", "quiet"),
            *(Text(summary.line, "quiet") for summary in self._summaries),
            *self._tracks(),
            *[Text("Rules that you keep missing", "heading")] * bool(weak),
            *weak,
        ]

    def route(self) -> list[Block]:
        if (route := self._overview.route) is None:
            return [Text("No route has these challenges.", "quiet")]
        choices = (
            Button(other.title, "route", other.id, chosen=other.id == route.id)
            for other in self._overview.routes
        )
        state = Span(f" {route.position}, {route.effort}", tone="quiet")
        view: list[Block] = [
            buttons(*choices),
            Text([Span(route.title, tone="strong"), state]),
            Text(route.aim, "quiet"),
        ]
        for number, day in enumerate(route.days, start=1):
            steps = (piece for item in day for piece in self._step(item))
            line = [Span(f"Day {number} ", tone="quiet"), *steps]
            view.append(Text(line, "today" if number == route.today else "day"))
        return view

    def _step(self, item: RouteItem) -> list[Piece]:
        mark = Span("✓ ", tone="passed") if item.done else Span("○ ", tone="not_started")
        named: list[Piece] = [item.title]
        if item.challenge:
            named = [self._link_to(item.challenge)]
        elif not item.done and (step := self._overview.summaries[item.id].step):
            named = [step, Span("", in_terminal=item.title)]
        return [mark, *named, "\N{EM SPACE}"]

    def _next(self) -> Banner:
        advice = self._progress.advice
        named: list[Piece] = [" ", self._link_to(advice.challenge)] if advice.challenge else []
        how = [_HOW_TO_REVIEW] if advice.action == "review" else []
        reason = Span(advice.reason, markdown=True)
        return Banner("next", [f"Next: {advice.verb}", *named], [reason, *how])

    def _due(self) -> Iterator[Text]:
        for standing in self._progress.due:
            yield Text(["Review ", self._link_to(standing.challenge)])
        yield from (Text(summary.due) for summary in self._summaries if summary.due)

    def _tracks(self) -> list[Block]:
        progress = self._progress
        rows: list[list[Line]] = []
        for name, track in progress.tracks.items():
            meter = Meter(track.passed, len(track.standings))
            rows += (
                [Span(name.capitalize(), tone="strong"), meter],
                *map(self._row, track.standings),
            )
        columns = ["challenge", "state", "best", "par", "scores", "review"]
        return [
            Text(f"{progress.passed} of {len(progress.standings)} passed", "heading"),
            Table(columns, rows, minor=["scores", "review"]),
            *self._pace(),
        ]

    def _row(self, standing: Standing) -> list[Line]:
        scores = [
            Bar(a.score / 100, f"{a.score:g}%", "passed" if a.status == "passed" else "not_started")
            for a in standing.checks[-_MOST_BARS:]
        ]
        best, par = standing.best_seconds, standing.challenge.par_minutes * 60
        return [
            self._link_to(standing.challenge),
            Span(_STATE_WORDS[standing.state], tone=standing.state),
            Span(clock(best), tone="passed" if best <= par else "due") if best else "",
            Span(clock(par), tone="quiet"),
            Bars(scores),
            wait_words(standing.due - standing.now) if standing.due else "",
        ]

    def _pace(self) -> list[Block]:
        bars = [
            Bar(share, f"{a.challenge}: {share:.0%} of par", "passed" if share <= 1 else "due")
            for a, share in self._progress.pace[-_MOST_BARS:]
        ]
        if not bars:
            return []
        last = Span("", in_terminal=f"  The last took {bars[-1].share:.0%} of par.")
        heading = Text("Time to pass, as a share of par, oldest first", "heading")
        return [heading, Text([Bars(bars, mark="par"), last])]

    def _weak_rules(self) -> list[Block]:
        return [
            Text(
                [
                    self._link_to(weak.challenge),
                    ": ",
                    Span(weak.rule.id, tone="strong"),
                    f", missed {weak.misses} times. ",
                    Span(weak.rule.text, tone="quiet", markdown=True, in_terminal=""),
                ]
            )
            for weak in self._progress.weak_rules
        ]
