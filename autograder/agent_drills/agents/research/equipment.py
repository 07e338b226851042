"""A run's model, its sources, and the tools that its scope is granted."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from agent_drills.agents.model import Model, Usage
from agent_drills.agents.models import open_model
from agent_drills.agents.parts import Parts
from agent_drills.agents.prices import cost_cents
from agent_drills.agents.research.grants import grants_of
from agent_drills.agents.research.offline import SKILLS
from agent_drills.agents.research.storage.runs import Settings
from agent_drills.agents.sources.brave import BraveSearch
from agent_drills.agents.sources.documents import Documents
from agent_drills.agents.sources.pages import PageReader
from agent_drills.agents.sources.search import Search


class Library(Search, Protocol):
    def read(self, source: str) -> str: ...


def _ignore_tool(name: str, scope: str) -> None:
    pass


@dataclass(frozen=True)
class Equipment:
    model: Model
    documents: Library
    grants: Sequence[str]
    web: Search | None = None
    read_page: Callable[[str], str] | None = None
    warnings: Sequence[str] = ()  # Such as a document that cannot be read.
    price: Callable[[str, Usage], float | None] = cost_cents
    # Called when a granted tool starts. An eval uses it to count calls and to make them fail.
    on_tool: Callable[[str, str], None] = _ignore_tool
    unread: Sequence[str] = ()  # The files in the folder of documents that were not searched.


def equip(settings: Settings, home_folder: Path, parts: Parts | None = None) -> Equipment:
    """Open what `settings` name. A missing key or an empty folder is refused here, at no cost."""
    warnings: list[str] = []
    key = os.environ.get("BRAVE_API_KEY")
    model = open_model(settings.model, settings.base_url, SKILLS)
    folder = Path(settings.docs) if settings.docs else None
    documents = Documents(folder, warnings.append, parts=parts)
    return Equipment(
        model=model,
        documents=documents,
        grants=grants_of(settings.scope, home_folder),
        web=BraveSearch(key) if key else None,
        read_page=PageReader(allow_hosts=settings.allow_hosts).read,
        warnings=warnings,
        unread=documents.left_out,
    )
