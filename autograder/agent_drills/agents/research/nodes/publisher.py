"""The one irreversible act: writing an approved report to `published/`, exactly once."""

import os

from agent_drills.agents.research.storage import audit, runs
from agent_drills.agents.research.storage.home import Home
from agent_drills.errors import DrillsError


def publish(home: Home, run_id: str) -> str:
    """Safe to call again after a kill at any line. The caller holds the run's lock."""
    run = runs.get(home, run_id)
    # The approval is read from the database, so that no model or faulty graph can claim one.
    if not (run.approved and run.request and run.decided_by):
        raise DrillsError("Only a person's approval publishes a report.")
    target = home.published_path(run_id)
    if run.published:
        return str(target)

    if not target.exists():
        target.parent.mkdir(exist_ok=True)
        # Written beside the folder and moved in, so that whoever watches it never sees half a file.
        unfinished = home.folder / f"{run_id}.unfinished"
        with unfinished.open("w", encoding="utf-8", newline="\n") as file:
            file.write(run.request.report)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(target)
    with home.transaction():
        home.query("UPDATE runs SET published = 1 WHERE id = ?", run_id)
        audit.record(home, run_id, run.decided_by, "publish", "done", f"published/{target.name}")
    return str(target)
