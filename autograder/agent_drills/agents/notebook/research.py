"""The research agent in a notebook. A wrong argument or a missing library is shown, not raised."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from agent_drills.agents.errors import AgentError, require
from agent_drills.agents.notebook.research_views import ApprovalPanel, View
from agent_drills.agents.notebook.screen import choices_from
from agent_drills.agents.research import DEFAULT_HOME, NEEDS
from agent_drills.errors import DrillsError

if TYPE_CHECKING:
    from agent_drills.agents.notebook.research_desk import Desk


class ResearchTour:
    """The arguments are the flags of `drills research start`."""

    def __init__(
        self,
        mine: str | Path | None = ".",
        model: str = "offline",
        base_url: str | None = None,
        docs: str | Path | None = None,
        scope: str = "default",
        home: str | Path = DEFAULT_HOME,
    ) -> None:
        self._desk: Desk | None = None
        try:
            require(*NEEDS)
        except AgentError as error:
            self._missing = str(error)
            return
        from agent_drills.agents.notebook import research_desk

        choices = choices_from(mine or None, model, base_url, docs)
        self._desk = research_desk.Desk(Path(home).expanduser().resolve(), choices, scope)

    def graph(self) -> View | ApprovalPanel:
        """The graph as a picture, which marks the parts that are yours."""
        return self._show(lambda desk: desk.graph())

    def start(self, question: str) -> View | ApprovalPanel:
        """Research `question` up to the approval, printing each step as it happens."""
        return self._show(lambda desk: desk.start(question))

    def resume(self, run: str | None = None) -> View | ApprovalPanel:
        """Carry on a run that was interrupted or that failed: by default, the newest."""
        return self._show(lambda desk: desk.resume(run))

    def trace(self, run: str | None = None) -> View | ApprovalPanel:
        """The spans of a run: by default, of the newest."""
        return self._show(lambda desk: desk.trace(run))

    def approval(self, run: str | None = None) -> View | ApprovalPanel:
        """The report of a run, by default of the newest, with buttons to approve or deny it."""
        return self._show(lambda desk: desk.approval(run))

    def _show(self, make: Callable[["Desk"], View | ApprovalPanel]) -> View | ApprovalPanel:
        if self._desk is None:
            return View("problem", problem=self._missing)
        try:
            return make(self._desk)
        except (DrillsError, OSError) as error:
            return View("problem", problem=str(error))
        except KeyboardInterrupt:
            return View("problem", problem="Interrupted. Run this cell again.")
