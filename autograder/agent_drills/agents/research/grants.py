"""Which tools a scope may use: all that only read, unless the home's `grants.toml` names fewer."""

from pathlib import Path
from typing import Literal, get_args

from pydantic import ConfigDict, Field

from agent_drills.agents.research.storage import runs
from agent_drills.agents.research.storage.home import Home
from agent_drills.agents.settings import Settings
from agent_drills.basics.tables import Table, read_table

# `publish_report` is not among them, so no file can grant it.
Grantable = Literal["search_documents", "read_document", "web_search", "read_url", "note"]
GRANTABLE: tuple[Grantable, ...] = get_args(Grantable)
WEB_TOOLS = ("web_search", "read_url")


class _GrantsFile(Table):
    model_config = ConfigDict(str_strip_whitespace=False)  # A scope's name must match exactly.

    format: Literal[1] = 1
    default: tuple[Grantable, ...] = GRANTABLE
    scopes: dict[str, list[Grantable]] = Field(default_factory=dict)


def grants_of(scope: str, folder: Path) -> list[str]:
    path = folder / "grants.toml"
    grants = read_table(path, _GrantsFile) if path.exists() else _GrantsFile()
    return list(grants.scopes.get(scope, grants.default))


def may_use_the_web(home: Home, settings: Settings) -> bool:
    """Documents reach the model through the scope's memory too, in a run that names none."""
    return settings.web or not (settings.docs or runs.remembers_documents(home, settings.scope))
