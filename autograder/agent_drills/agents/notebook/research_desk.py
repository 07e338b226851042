"""Does the research notebook's work. It holds no database open between cells."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from agent_drills.agents.assembly import Choices, choose_parts, open_researcher
from agent_drills.agents.errors import AgentError
from agent_drills.agents.models import notice_for
from agent_drills.agents.notebook.research_views import ApprovalPanel, View
from agent_drills.agents.notebook.screen import Notes, Printer
from agent_drills.agents.research import PART_IDS
from agent_drills.agents.research.agent import Researcher, RunInterrupted
from agent_drills.agents.research.storage import audit, runs
from agent_drills.agents.research.storage.home import Home, open_home
from agent_drills.agents.research.storage.runs import Run
from agent_drills.agents.research.views import summary
from agent_drills.agents.research.views.timeline import timeline
from agent_drills.agents.sources import SEARCH_PARTS
from agent_drills.errors import DrillsError

_NOT_DRAWN = (*SEARCH_PARTS, "structured-output")


class Desk:
    def __init__(self, folder: Path, choices: Choices, scope: str) -> None:
        self._folder, self._choices = folder, choices
        self._settings = choices.for_research(scope)

    def graph(self) -> View:
        notes = Notes()
        parts = choose_parts(self._choices, PART_IDS, notes)
        return View("graph", mine=parts.mine, also=_NOT_DRAWN, notes=notes.lines)

    def start(self, question: str) -> View:
        with open_home(self._folder) as home:
            researcher = open_researcher(home, self._settings, Printer())
            return _work(researcher, lambda: researcher.start(question, self._settings))

    def resume(self, run_id: str | None) -> View:
        with open_home(self._folder, create=False) as home:
            run = _find(home, run_id)
            researcher = open_researcher(home, run.settings, Printer())
            return _work(researcher, lambda: researcher.resume(run.id))

    def trace(self, run_id: str | None) -> View:
        with open_home(self._folder, create=False) as home:
            run = _find(home, run_id)
            return View("trace", run=run, bars=timeline(home, run.id), summary=summary)

    def approval(self, run_id: str | None) -> ApprovalPanel:
        with open_home(self._folder, create=False) as home:
            run = _find(home, run_id)
            return ApprovalPanel(_request(home, run), partial(self._decide, run))

    def _decide(self, run: Run, approved: bool, actor: str) -> View:
        with open_home(self._folder, create=False) as home:
            problem = ""
            try:
                open_researcher(home, run.settings, Notes()).decide(run.id, approved, actor)
            except DrillsError as error:
                problem = str(error)
            except KeyboardInterrupt:
                problem = "Interrupted."
            return _request(home, runs.get(home, run.id), problem)


def _work(researcher: Researcher, act: Callable[[], Run]) -> View:
    try:
        run = act()
    except RunInterrupted as interrupt:
        run = runs.get(researcher.home, interrupt.run_id)
    return View("standing", **_standing(researcher.home, run))


def _find(home: Home, run_id: str | None) -> Run:
    if run_id is not None:
        return runs.get(home, run_id)
    if not (found := runs.newest_first(home)):
        raise AgentError("There is no run yet. Start one with tour.start(...).")
    return found[0]


def _standing(home: Home, run: Run) -> dict[str, object]:
    return {
        "run": run,
        "outcome": summary.outcome(home, run),
        "can_resume": summary.can_resume(home, run),
        "summary": summary,
    }


def _request(home: Home, run: Run, problem: str = "") -> View:
    return View(
        "approval",
        **_standing(home, run),
        entries=audit.entries(home, run.id),
        denied=summary.denied_calls(home, run),
        actor=audit.login_name(),
        problem=problem,
        notice=notice_for(run.settings.model, run.settings.base_url),
    )
