"""Builds each agent from a user's choices, the same for the terminal and the notebook.

The agents are imported only when one is built, so that `drills --help` starts quickly.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from agent_drills.agents.parts import Parts
from agent_drills.agents.steps import Step

if TYPE_CHECKING:
    from agent_drills.agents.assistant.conversation import Assistant
    from agent_drills.agents.research.agent import Researcher
    from agent_drills.agents.research.storage.home import Home
    from agent_drills.agents.research.storage.runs import Settings


class Screen(Protocol):
    """Where a front end shows what an agent says while it starts and works."""

    def begin(self, notice: str, parts: Parts, challenge_ids: Sequence[str]) -> None:
        """`notice` is what to know of the model, if anything. `parts` says whose code runs."""

    def warn(self, text: str) -> None: ...

    def step(self, step: Step) -> None: ...


@dataclass(frozen=True)
class Choices:
    """The flags that the agents share."""

    model: str = "offline"
    base_url: str | None = None
    docs: Path | None = None
    mine: Sequence[Path] = ()

    def for_research(self, scope: str, allow_hosts: Sequence[str] = ()) -> Settings:
        """As a run stores them, with absolute paths."""
        from agent_drills.agents.models.hosts import url_of
        from agent_drills.agents.research.storage.runs import Settings

        docs = str(self.docs.resolve()) if self.docs else None
        mine = [str(path.resolve()) for path in self.mine]
        return Settings(
            scope, self.model, url_of(self.model, self.base_url), docs, mine, list(allow_hosts)
        )


def choose_parts(choices: Choices, challenge_ids: Sequence[str], screen: Screen) -> Parts:
    """The learner's answers that meet their core rules. `screen` hears which those are."""
    from agent_drills.agents.models import notice_for

    parts = Parts()
    if choices.mine:
        from agent_drills.agents.mine import load_mine
        from agent_drills.grading.challenge import load_catalog

        answers = load_mine(choices.mine, load_catalog().select(challenge_ids))
        for note in answers.left_out:
            screen.warn(note)
        if not answers.modules:
            screen.warn(
                "No passing answer was found for this agent, so every part is the reference."
            )
        parts = Parts(answers.modules)
    screen.begin(notice_for(choices.model, choices.base_url), parts, challenge_ids)
    return parts


def open_assistant(choices: Choices, embeddings: str, screen: Screen) -> Assistant:
    from agent_drills.agents.assistant import PARTS
    from agent_drills.agents.assistant.conversation import Assistant
    from agent_drills.agents.assistant.routes import open_embeddings
    from agent_drills.agents.assistant.skills import SKILLS
    from agent_drills.agents.models import open_model
    from agent_drills.agents.sources.documents import Documents

    model = open_model(choices.model, choices.base_url, SKILLS)
    embed = open_embeddings(embeddings)
    parts = choose_parts(choices, PARTS, screen)
    # Vectors that only count words would add nothing to the search's own ranking by words.
    by_meaning = None if embeddings == "words" else embed
    documents = Documents(choices.docs, screen.warn, parts=parts, embed=by_meaning)
    return Assistant(model, documents, parts, embed, screen.step)


def open_researcher(home: Home, settings: Settings, screen: Screen) -> Researcher:
    """For a new run or a stored one, whose answers may have been moved since it started."""
    from agent_drills.agents.research import PART_IDS
    from agent_drills.agents.research.agent import Researcher

    mine = []
    for path in map(Path, settings.mine):
        if path.exists():
            mine.append(path)
        else:
            screen.warn(f"{path} is gone, so the references stand in for its answers.")
    parts = choose_parts(Choices(settings.model, settings.base_url, mine=mine), PART_IDS, screen)
    return Researcher(home, parts, screen.step, screen.warn)
