"""Builds each agent from a user's settings, the same for the terminal and the notebook."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from agent_drills.agents import assistant, research
from agent_drills.agents.assistant.conversation import Assistant
from agent_drills.agents.assistant.routes import open_embeddings
from agent_drills.agents.assistant.skills import SKILLS
from agent_drills.agents.models import notice_for, open_model
from agent_drills.agents.parts import Parts
from agent_drills.agents.research.storage.home import Home
from agent_drills.agents.screen import Screen
from agent_drills.agents.settings import Settings
from agent_drills.agents.sources.brave import open_web_search
from agent_drills.agents.sources.documents import Documents
from agent_drills.agents.sources.pages import PageReader
from agent_drills.agents.tool_agent.tools import OutsideTool, Toolbox

if TYPE_CHECKING:
    from agent_drills.agents.research.agent import Researcher


def choose_parts(settings: Settings, challenge_ids: Sequence[str], screen: Screen) -> Parts:
    """The learner's answers that meet their core rules. `screen` hears which those are."""
    parts = Parts()
    if settings.mine:
        from agent_drills.agents.mine import load_mine  # It imports the grader, which is slow.

        parts = load_mine(list(map(Path, settings.mine)), challenge_ids, screen.warn)
        if not parts.mine:
            screen.warn(
                "No passing answer was found for this agent, so every part is the reference."
            )
    if notice := notice_for(settings.model, settings.base_url):
        screen.note(notice)
    screen.begin(parts, challenge_ids)
    return parts


def open_assistant(settings: Settings, embeddings: str, screen: Screen) -> Assistant:
    model = open_model(settings.model, settings.base_url, SKILLS)
    embed = open_embeddings(embeddings)
    parts = choose_parts(settings, assistant.PARTS, screen)
    # Vectors that only count words would add nothing to the search's own ranking by words.
    by_meaning = None if embeddings == "words" else embed
    documents = Documents(settings.docs, screen.warn, parts=parts, embed=by_meaning)
    return Assistant(model, documents, parts, embed, screen.tell)


def open_toolbox(
    settings: Settings, parts: Parts, outside: Sequence[OutsideTool], screen: Screen
) -> Toolbox:
    """For the tool agent. What its model has read of the user's documents stays off the web."""
    web = open_web_search() if settings.may_use_the_web else None
    pages = PageReader(settings.allow_hosts) if settings.may_use_the_web else None
    if web and not settings.docs:
        return Toolbox({"web_search": web}, pages, parts, outside)
    documents = Documents(settings.docs, screen.warn, parts=parts)
    if web:
        return Toolbox({"search_documents": documents, "web_search": web}, pages, parts, outside)
    return Toolbox({"web_search": documents}, pages, parts, outside)


def open_researcher(home: Home, settings: Settings, screen: Screen) -> "Researcher":
    from agent_drills.agents.research.agent import Researcher  # LangGraph may not be installed.

    return Researcher(home, choose_parts(settings, research.PART_IDS, screen), screen)
