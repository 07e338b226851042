"""What a user chooses for an agent, by flag or in a notebook. A research run stores it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agent_drills.agents.hosts import url_of


@dataclass(frozen=True)
class Settings:
    scope: str = "default"
    model: str = "offline"
    base_url: str | None = None
    docs: str | None = None
    mine: Sequence[str] = ()
    allow_hosts: Sequence[str] = ()
    web: bool = False  # Keep the web tools, although the model reads the user's documents.

    @property
    def may_use_the_web(self) -> bool:
        """A query or an address is a way to send out what the model has read."""
        return self.web or not self.docs

    def pinned(self) -> "Settings":
        """These settings, to mean the same in any other folder and environment."""
        return replace(
            self,
            base_url=url_of(self.model, self.base_url),
            docs=self.docs and str(Path(self.docs).resolve()),
            mine=[str(Path(path).resolve()) for path in self.mine],
        )

    def expects_the_web(self, task: str) -> bool:
        """Whether the user would be surprised to find it off."""
        return bool(os.environ.get("BRAVE_API_KEY") or self.allow_hosts or "://" in task)
