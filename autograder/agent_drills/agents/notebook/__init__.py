"""What the agents' two notebooks call. Their cells are in `workspace/tours`."""

from pathlib import Path

from agent_drills.agents.settings import Settings


def settings_from(
    mine: str | Path | None, model: str, base_url: str | None, docs: str | Path | None
) -> Settings:
    """No shell has expanded `~` here, and a later cell may change the current folder."""
    paths = [str(Path(mine).expanduser())] if mine else []
    folder = str(Path(docs).expanduser()) if docs else None
    return Settings(model=model, base_url=base_url, docs=folder, mine=paths).pinned()
