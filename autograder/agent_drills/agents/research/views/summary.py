"""A run in words and as JSON, the same for the terminal and the notebook."""

from dataclasses import asdict
from typing import Any

from agent_drills.agents.prices import format_cost
from agent_drills.agents.research.storage import audit, runs
from agent_drills.agents.research.storage.home import Home
from agent_drills.agents.research.storage.runs import ApprovalRequest, Run
from agent_drills.agents.research.views.timeline import Bar

STAKES = "Publishing is irreversible. Denial publishes nothing, and keeps the draft."


def as_json(home: Home, run: Run) -> dict[str, Any]:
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


def standing(home: Home, run: Run) -> str:
    """One or two words. A run that is `running` with no process at work on it was stopped."""
    if run.status == "done":
        return "published" if run.published else "denied"
    if run.status == "running" and can_resume(home, run):
        return "stopped"
    return run.status.replace("_", " for ")


def can_resume(home: Home, run: Run) -> bool:
    return run.status == "failed" or (run.status == "running" and not home.is_locked(run.id))


def outcome(home: Home, run: Run) -> str:
    if run.status == "failed":
        return f"Failed: {run.error}"
    if run.status != "done":
        return f"{standing(home, run).capitalize()}."
    if run.published:
        return f"Published to {home.published_path(run.id)}, as {runs.decision(run)}."
    return f"Not published: {runs.decision(run)}. The draft is kept."


def denied_calls(home: Home, run: Run) -> str:
    """The approver should know of these: they suggest that a source gave the model orders."""
    tools = [entry.action for entry in audit.entries(home, run.id) if entry.outcome == "denied"]
    named = ", ".join(dict.fromkeys(tools))
    return f"The model made calls that were denied ({named}). See the audit." if tools else ""


def spending(run: Run) -> str:
    return f"Cost: {format_cost(run.cost_cents)}, for {run.tokens:,} tokens."


def label(bar: Bar) -> str:
    operation, _, target = bar.name.partition(" ")
    name = {"chat": "model call", "execute_tool": target}.get(operation, bar.name)
    return f"{name} ({bar.error})" if bar.error else name


def call_figures(bar: Bar) -> tuple[str, str]:
    """A call's tokens and cents. A node has neither."""
    if bar.tokens is None:
        return "", ""
    return f"{bar.tokens:,}", "unknown" if bar.cost_cents is None else f"{bar.cost_cents:.2f}"
