"""Which tools a scope may use: all that only read, unless the home's `grants.toml` names fewer."""

from pathlib import Path
from typing import Literal, get_args

from pydantic import ConfigDict, Field

from agent_drills.agents.errors import as_agent_error
from agent_drills.basics.tables import Table, read_table

# `publish_report` is not among them, so no file can grant it.
Grantable = Literal["search_documents", "read_document", "web_search", "read_url", "note"]
GRANTABLE: tuple[Grantable, ...] = get_args(Grantable)


class _GrantsFile(Table):
    model_config = ConfigDict(str_strip_whitespace=False)  # A scope's name must match exactly.

    format: Literal[1] = 1
    default: tuple[Grantable, ...] = GRANTABLE
    scopes: dict[str, list[Grantable]] = Field(default_factory=dict)


def grants_of(scope: str, folder: Path) -> list[str]:
    path = folder / "grants.toml"
    with as_agent_error():
        grants = read_table(path, _GrantsFile) if path.exists() else _GrantsFile()
    return list(grants.scopes.get(scope, grants.default))
