"""All of a learner's practice at one moment, as data. `home.py` shows it."""

from dataclasses import replace
from datetime import UTC, datetime

from agent_drills.errors import DrillsError
from agent_drills.exercises.kind import kinds
from agent_drills.grading.challenge import Challenge
from agent_drills.practice import events
from agent_drills.practice.progress import Standing
from agent_drills.practice.routes import followed, routes
from agent_drills.views.blocks import Span
from agent_drills.workspace.files import Workspace
from agent_drills.workspace.renames import renamed_files

STATUS_FORMAT = 1


class Overview:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        progress = workspace.progress()
        self.summaries = {name: kind.summary(workspace, progress) for name, kind in kinds().items()}
        done = {standing.challenge.id: len(standing.passes) for standing in progress.standings}
        done |= {name: summary.done for name, summary in self.summaries.items()}
        self.routes = routes(workspace.catalog, done)
        chosen = [note.fields["id"] for note in workspace.store.record.noted("route")]
        self.route = followed(self.routes, *chosen[-1:])
        order = tuple(step.id for step in self.route.steps) if self.route else ()
        self.progress = replace(progress, order=order)
        self._renamed = renamed_files(workspace.folder, ".ipynb", workspace.catalog)

    def link_to(self, challenge: Challenge) -> Span:
        """A terminal gives the id, which its commands take."""
        renamed = self._renamed.get(challenge.stem)
        name = renamed.name if renamed else f"{challenge.stem}.ipynb"
        return Span(challenge.title, opens=name, in_terminal=challenge.id)

    def as_json(self) -> dict[str, object]:
        progress, advice, route = self.progress, self.progress.advice, self.route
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
            "route": route
            and {"id": route.id, "day": route.today, "done": route.done, "steps": len(route.steps)},
        } | {key: part for one in self.summaries.values() for key, part in one.json.items()}


def follow_route(workspace: Workspace, route_id: str) -> None:
    if route_id not in (known := [route.id for route in routes(workspace.catalog)]):
        raise DrillsError(f"There is no route {route_id!r}. There are: {', '.join(known)}.")
    workspace.store.add("", "", events.Noted("route", {"id": route_id}))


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
