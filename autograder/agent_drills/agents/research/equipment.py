"""A run's model, its sources, and the tools that its scope is granted."""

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
from agent_drills.agents.screen import Screen
from agent_drills.agents.settings import Settings
from agent_drills.agents.sources.brave import open_web_search
from agent_drills.agents.sources.documents import Documents
from agent_drills.agents.sources.pages import PageReader
from agent_drills.agents.sources.search import Search


class Library(Search, Protocol):
    def read(self, source: str) -> str: ...


@dataclass(frozen=True)
class Equipment:
    model: Model
    documents: Library
    grants: Sequence[str]
    web: Search | None = None
    read_page: Callable[[str], str] | None = None
    price: Callable[[str, Usage], float | None] = cost_cents
    # Called when a granted tool starts. An eval uses it to count calls and to make them fail.
    on_tool: Callable[[str, str], None] = lambda name, scope: None
    unread: Sequence[str] = ()  # The files in the folder of documents that were not searched.


def equip(settings: Settings, home_folder: Path, parts: Parts, screen: Screen) -> Equipment:
    """Open what `settings` name. A missing key or an empty folder is refused here, at no cost."""
    model = open_model(settings.model, settings.base_url, SKILLS)
    documents = Documents(settings.docs, screen.warn, parts=parts)
    grants, pages = grants_of(settings.scope, home_folder), PageReader(settings.allow_hosts)
    return Equipment(
        model, documents, grants, open_web_search(), pages.read, unread=documents.left_out
    )
