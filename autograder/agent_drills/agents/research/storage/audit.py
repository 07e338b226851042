"""Who tried what in a run, and what came of it. Entries are only ever added."""

import getpass
from dataclasses import dataclass

from agent_drills.agents.research.storage.home import Home, now


@dataclass(frozen=True)
class Entry:
    at: str
    actor: str
    action: str
    outcome: str
    detail: str


def record(home: Home, run_id: str, actor: str, action: str, outcome: str, detail: str) -> None:
    home.query(
        "INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?)", run_id, now(), actor, action, outcome, detail
    )


def entries(home: Home, run_id: str) -> list[Entry]:
    rows = home.query(
        "SELECT at, actor, action, outcome, detail FROM audit WHERE run = ? ORDER BY rowid", run_id
    )
    return [Entry(*row) for row in rows]


def login_name() -> str:
    """Empty where the system knows none, as in some containers."""
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):  # Which of these depends on the system and Python.
        return ""
