"""Stored research runs as views and as JSON, the same for the terminal and the notebook."""

import shlex
import subprocess
import sys
from dataclasses import asdict
from typing import Any

from agent_drills.agents.models import notice_for
from agent_drills.agents.prices import format_cost
from agent_drills.agents.research import DEFAULT_HOME
from agent_drills.agents.research.storage import audit, runs
from agent_drills.agents.research.storage.home import Home
from agent_drills.agents.research.storage.runs import ApprovalRequest, ResearchRun
from agent_drills.agents.research.storage.timeline import Bar, timeline
from agent_drills.agents.screen import Screen
from agent_drills.agents.sources import SEARCH_PARTS
from agent_drills.agents.views.blocks import Paragraph, Report, Row, Stretch, Table, View
from agent_drills.agents.views.diagram import diagram
from agent_drills.basics.text import one_line

STAKES = "Publishing is irreversible. Denial publishes nothing, and keeps the draft."
_SKETCH = """\
load memory -> plan -> execute -> check -> synthesise -> verify -> approval -> write memory
                ^-- at most 2 re-plans --'      ^-- at most 2 repairs --'"""


def graph(screen: Screen) -> View:
    drawn = ("plan-executor", "citation-verifier", "permissioned-tools", "approval-graph")
    others = (*SEARCH_PARTS, "structured-output")
    return diagram("research", _SKETCH, dict(enumerate(drawn, 12)), others, screen)


def as_json(home: Home, run: ResearchRun) -> dict[str, Any]:
    return {
        "run": run.id,
        "status": run.status,
        "published": run.published,
        **asdict(run.request or ApprovalRequest()),
        "cost_cents": run.cost_cents,
        "tokens": run.tokens,
        "question": run.question,
        "scope": run.settings.scope,
        "model": run.settings.model,
        "started": run.started,
        "error": run.error,
        "approved": run.approved,
        "decided_by": run.decided_by,
        "decided_at": run.decided_at,
        "published_path": str(home.published_path(run.id)) if run.published else None,
    }


def listing(home: Home) -> tuple[View, dict[str, Any]]:
    found = runs.newest_first(home)
    rows = [
        Row([r.id, _status(home, r), r.started[:10], r.settings.scope, r.question]) for r in found
    ]
    table = Table(rows, ["run", "status", "started", "scope", "question"])
    view: View = [table if rows else Paragraph(f"There are no runs in {home.folder}.")]
    return view, {"runs": [as_json(home, run) for run in found]}


def in_full(home: Home, run: ResearchRun) -> tuple[View, dict[str, Any]]:
    recalled = [Row(line.split(": ", 1)) for line in run.request.recalled] if run.request else []
    view: View = [
        heading(run),
        Paragraph(run.question),
        *trace(home, run),
        *audited(home, run),
        *([Table(recalled, title="Recalled")] if recalled else []),
        *request(home, run),
        *standing(home, run),
        *commands(home, run),
    ]
    bars, entries = timeline(home, run.id), audit.entries(home, run.id)
    more = {"trace": list(map(asdict, bars)), "audit": list(map(asdict, entries))}
    return view, as_json(home, run) | more


def heading(run: ResearchRun) -> Paragraph:
    settings = run.settings
    notice = notice_for(settings.model, settings.base_url)
    return Paragraph(
        f"Run {run.id}, scope {settings.scope}, model {settings.model}. {notice}", "quiet"
    )


def trace(home: Home, run: ResearchRun) -> View:
    rows = list(map(_trace_row, timeline(home, run.id)))
    numbers = ["ms", "tokens", "cents"]
    return [Table(rows, ["span", "step", *numbers, "time"], numbers)] if rows else []


def audited(home: Home, run: ResearchRun) -> View:
    # One line each, so that nothing a model wrote can pose as another entry.
    rows = [
        Row([entry.at, one_line(f"{entry.actor} {entry.action} {entry.outcome} {entry.detail}")])
        for entry in audit.entries(home, run.id)
    ]
    return [Table(rows, title=f"Audit ({len(rows)})", folded=True)] if rows else []


def request(home: Home, run: ResearchRun) -> View:
    """The report as it would be published, and what its approver should know."""
    if run.request is None:
        return []
    view: View = [Report(run.request.report)]
    if problems := run.request.problems:
        view.append(
            Paragraph("\n- ".join(["The citation check still fails:", *problems]), "problem")
        )
    # These suggest that a source gave the model orders.
    if denied := [e.action for e in audit.entries(home, run.id) if e.outcome == "denied"]:
        named = ", ".join(dict.fromkeys(denied))
        said = f"The model made calls that were denied ({named}). See the audit."
        view.append(Paragraph(said, "problem"))
    return view


def standing(home: Home, run: ResearchRun) -> View:
    if run.status == "failed":
        return [spending(run), Paragraph(f"Failed: {run.error}", "warning")]
    if run.status != "done":
        said = f"{_status(home, run).capitalize()}."
    elif run.published:
        said = f"Published to {home.published_path(run.id)}, as {runs.decision(run)}."
    else:
        said = f"Not published: {runs.decision(run)}. The draft is kept."
    return [spending(run), Paragraph(said, "strong")]


def spending(run: ResearchRun) -> Paragraph:
    return Paragraph(f"Cost: {format_cost(run.cost_cents)}, for {run.tokens:,} tokens.")


def commands(home: Home, run: ResearchRun) -> View:
    """What can be typed next."""
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    flag = [] if home.folder == DEFAULT_HOME.resolve() else ["--home", str(home.folder)]

    def command(verb: str) -> Paragraph:
        return Paragraph(f"  {join(['drills', 'research', verb, run.id, *flag])}", "command")

    if run.status == "waiting_approval":
        return [Paragraph(STAKES), command("approve"), command("deny")]
    return [command("resume")] if can_resume(home, run) else []


def can_resume(home: Home, run: ResearchRun) -> bool:
    return run.status == "failed" or (run.status == "running" and not home.is_locked(run.id))


def _status(home: Home, run: ResearchRun) -> str:
    """One or two words. A run that is `running` with no process at work on it was stopped."""
    if run.status == "done":
        return "published" if run.published else "denied"
    if run.status == "running" and can_resume(home, run):
        return "stopped"
    return run.status.replace("_", " for ")


def _trace_row(bar: Bar) -> Row:
    operation, _, target = bar.name.partition(" ")
    name = {"chat": "model call", "execute_tool": target}.get(operation, bar.name)
    tokens = cents = ""  # A node has neither.
    if bar.tokens is not None:
        tokens = f"{bar.tokens:,}"
        cents = "unknown" if bar.cost_cents is None else f"{bar.cost_cents:.2f}"
    label = f"{name} ({bar.error})" if bar.error else name
    figures = (f"{bar.milliseconds:,.0f}", tokens, cents, Stretch(bar.left, bar.width))
    return Row([label, bar.step, *figures], "problem" if bar.error else "plain", bar.is_call)
