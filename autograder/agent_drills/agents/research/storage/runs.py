"""The record of each run: what was asked, where it stands, what it cost and who decided."""

import json
import secrets
import sqlite3
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Literal

from agent_drills.agents.research.storage import audit
from agent_drills.agents.research.storage.home import Home, now
from agent_drills.agents.settings import Settings
from agent_drills.errors import DrillsError

Status = Literal["running", "waiting_approval", "done", "failed"]

MAX_QUESTION = 2000
MAX_NAME = 100


@dataclass(frozen=True)
class ApprovalRequest:
    """What the approver is shown. `report` is, to the letter, what would be published."""

    report: str = ""
    citations: list[dict[str, str]] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    recalled: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ResearchRun:
    id: str
    started: str
    question: str
    settings: Settings
    status: Status
    error: str | None
    request: ApprovalRequest | None
    tokens: int
    cost_cents: float | None
    approved: bool | None
    decided_by: str | None
    decided_at: str | None
    published: bool


def create(home: Home, question: str, settings: Settings) -> ResearchRun:
    question = " ".join(question.split())
    _check_text("question", question, MAX_QUESTION)
    _check_text("scope", settings.scope, MAX_NAME)
    run_id = secrets.token_hex(4)
    home.query(
        "INSERT INTO runs (id, started, question, settings) VALUES (?, ?, ?, ?)",
        run_id,
        now(),
        question,
        json.dumps(asdict(settings.pinned())),
    )
    return get(home, run_id)


def get(home: Home, run_id: str) -> ResearchRun:
    rows = home.query("SELECT * FROM runs WHERE id = ?", run_id) if run_id.isascii() else []
    if not rows:
        raise DrillsError(
            f"There is no run {run_id!r} in {home.folder}. "
            "`drills research list` shows the runs there, and --home looks elsewhere."
        )
    return _from_row(rows[0])


def newest_first(home: Home) -> list[ResearchRun]:
    return [_from_row(row) for row in home.query("SELECT * FROM runs ORDER BY rowid DESC")]


def remembers_documents(home: Home, scope: str) -> bool:
    """Whether a run on the user's documents was decided, and so added to the scope's memory."""
    decided = home.query("SELECT settings FROM runs WHERE approved IS NOT NULL")
    stored = (Settings(**json.loads(row["settings"])) for row in decided)
    return any(settings.docs and settings.scope == scope for settings in stored)


def set_status(home: Home, run_id: str, status: Status, error: str | None = None) -> None:
    home.query("UPDATE runs SET status = ?, error = ? WHERE id = ?", status, error, run_id)


def charge(home: Home, run_id: str, tokens: int, cents: float | None) -> None:
    """Kept outside the graph's state, since a call is paid for even if its node never ends."""
    home.query(
        "UPDATE runs SET tokens = tokens + ?, cost_cents = cost_cents + ? WHERE id = ?",
        tokens,
        cents,
        run_id,
    )


def request_approval(home: Home, run_id: str, request: ApprovalRequest) -> None:
    """Once there is a decision, what it was made on can no longer change."""
    home.query(
        "UPDATE runs SET request = ? WHERE id = ? AND approved IS NULL",
        json.dumps(asdict(request)),
        run_id,
    )


def await_decision(home: Home, run_id: str) -> None:
    home.query(
        "UPDATE runs SET status = 'waiting_approval' WHERE id = ? AND approved IS NULL", run_id
    )


def decide(home: Home, run_id: str, approved: bool, actor: str) -> bool:
    """Record a decision, and say whether it is new. The first one stands.

    LangGraph lets two resumes of one thread both run, so this transaction picks the winner.
    """
    _check_text("actor's name", actor, MAX_NAME)
    action = "approve" if approved else "deny"
    with home.transaction():
        run = get(home, run_id)
        if run.request is None:
            raise DrillsError(
                f"Run {run_id} has no report to {action} yet. "
                f"`drills research resume {run_id}` carries it on."
            )
        if run.approved is None:
            home.query(
                "UPDATE runs SET approved = ?, decided_by = ?, decided_at = ?, status = 'running' "
                "WHERE id = ?",
                approved,
                actor,
                now(),
                run_id,
            )
            audit.record(home, run_id, actor, action, "recorded", "")
            return True
        audit.record(home, run_id, actor, action, "ignored", f"already {decision(run)}")
    if run.approved != approved:
        raise DrillsError(f"Run {run_id} was already {decision(run)}, and that stands.")
    return False


def decision(run: ResearchRun) -> str:
    when = f"{datetime.fromisoformat(str(run.decided_at)):%Y-%m-%d at %H:%M} UTC"
    return f"{'approved' if run.approved else 'denied'} by {run.decided_by} on {when}"


def _check_text(what: str, text: str, limit: int) -> None:
    if not text.strip():
        raise DrillsError(f"The {what} is empty.")
    if len(text) > limit:
        raise DrillsError(f"The {what} has {len(text):,} characters, and the limit is {limit:,}.")
    if any(character < " " or "\ud800" <= character <= "\udfff" for character in text):
        raise DrillsError(f"The {what} holds a control character, or bytes that are not text.")


def _from_row(row: sqlite3.Row) -> ResearchRun:
    fields = dict(row)
    fields["settings"] = Settings(**json.loads(row["settings"]))
    fields["request"] = row["request"] and ApprovalRequest(**json.loads(row["request"]))
    fields["approved"] = None if row["approved"] is None else bool(row["approved"])
    fields["published"] = bool(row["published"])
    return ResearchRun(**fields)
