"""The research agent in a notebook. It holds no database open between cells."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import traitlets

from agent_drills.agents.assembly import choose_parts, open_researcher
from agent_drills.agents.errors import RunInterrupted, require
from agent_drills.agents.notebook import settings_from
from agent_drills.agents.research import DEFAULT_HOME, NEEDS, PART_IDS
from agent_drills.agents.research.storage import audit, runs
from agent_drills.agents.research.storage.home import Home, open_home
from agent_drills.agents.research.storage.runs import ResearchRun
from agent_drills.agents.screen import Screen
from agent_drills.agents.views import research as views
from agent_drills.agents.views.blocks import Paragraph, View
from agent_drills.agents.views.html import STYLES, render_html
from agent_drills.agents.views.text import Printer, render_text
from agent_drills.errors import DrillsError
from agent_drills.notebook.transport import AnsweringWidget, script

Arguments = ParamSpec("Arguments")
Shown = TypeVar("Shown")


@dataclass
class Output:
    """A view as the result of a cell."""

    view: View

    def _repr_html_(self) -> str:
        return render_html(self.view, "output", styles=STYLES)

    def __repr__(self) -> str:
        return render_text(self.view)


class ApprovalPanel(AnsweringWidget):
    _esm = script("approval")
    _css = str(STYLES)
    _page = traitlets.Unicode().tag(sync=True)

    def __init__(self, home: Home, run: ResearchRun) -> None:
        super().__init__()
        self._folder, self._run = home.folder, run
        self._show(home, [])

    def answer(self, request: dict[str, Any]) -> None:
        with open_home(self._folder, create=False) as home:
            problems: View = []
            try:
                researcher = open_researcher(home, self._run.settings, Screen())
                researcher.decide(self._run.id, request["approved"] is True, request["actor"])
            except (DrillsError, KeyboardInterrupt) as error:
                problems = [_problem(error, "Interrupted.")]
            self._show(home, problems)

    def _show(self, home: Home, problems: View) -> None:
        run = runs.get(home, self._run.id)
        request = [views.heading(run), *views.request(home, run), *views.audited(home, run)]
        outcome = [*problems, *_standing(home, run)]
        stakes = views.STAKES if run.status == "waiting_approval" else None
        self._page = render_html(
            request, "approval", outcome=outcome, stakes=stakes, actor=audit.login_name()
        )
        self._text = render_text([*request, *outcome, *views.commands(home, run)])

    def __repr__(self) -> str:
        return self._text


def _cell(method: Callable[Arguments, Shown]) -> Callable[Arguments, Shown | Output]:
    """A wrong argument or a missing library is shown, not raised."""

    @wraps(method)
    def shown(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Shown | Output:
        try:
            require(*NEEDS)
            return method(*args, **kwargs)
        except (DrillsError, OSError, KeyboardInterrupt) as error:
            return Output([_problem(error, "Interrupted. Run this cell again.")])

    return shown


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
        web: bool = False,
    ) -> None:
        self._settings = replace(settings_from(mine, model, base_url, docs), scope=scope, web=web)
        self._folder = Path(home).expanduser().resolve()

    @_cell
    def graph(self) -> Output:
        """The graph as a picture, which marks the parts that are yours."""
        choose_parts(self._settings, PART_IDS, screen := Screen())
        return Output(views.graph(screen))

    @_cell
    def start(self, question: str) -> Output:
        """Research `question` up to the approval, printing each step as it happens."""
        with open_home(self._folder) as home:
            researcher = open_researcher(home, self._settings, _printer())
            return _work(home, lambda: researcher.start(question, self._settings))

    @_cell
    def resume(self, run: str | None = None) -> Output:
        """Carry on a run that was interrupted or that failed: by default, the newest."""
        with open_home(self._folder, create=False) as home:
            found = _find(home, run)
            researcher = open_researcher(home, found.settings, _printer())
            return _work(home, lambda: researcher.resume(found.id))

    @_cell
    def trace(self, run: str | None = None) -> Output:
        """The spans of a run: by default, of the newest."""
        with open_home(self._folder, create=False) as home:
            found = _find(home, run)
            heading = Paragraph(f"Run {found.id}, on {found.settings.model}.", "quiet")
            return Output([heading, *views.trace(home, found), views.spending(found)])

    @_cell
    def approval(self, run: str | None = None) -> ApprovalPanel:
        """The report of a run, by default of the newest, with buttons to approve or deny it."""
        with open_home(self._folder, create=False) as home:
            return ApprovalPanel(home, _find(home, run))


def _printer() -> Printer:
    return Printer(sys.stdout, sys.stdout, width=120)  # Jupyter paints standard error red.


def _problem(error: BaseException, if_interrupted: str) -> Paragraph:
    return Paragraph(str(error) if isinstance(error, Exception) else if_interrupted, "problem")


def _work(home: Home, act: Callable[[], ResearchRun]) -> Output:
    try:
        run = act()
    except RunInterrupted as interrupt:
        run = runs.get(home, interrupt.run_id)
    return Output(_standing(home, run))


def _find(home: Home, run_id: str | None) -> ResearchRun:
    if run_id is not None:
        return runs.get(home, run_id)
    if not (found := runs.newest_first(home)):
        raise DrillsError("There is no run yet. Start one with tour.start(...).")
    return found[0]


def _standing(home: Home, run: ResearchRun) -> View:
    view = views.standing(home, run)
    if views.can_resume(home, run):
        advice = f'To carry it on, run tour.resume("{run.id}") in a cell.'
        view.append(Paragraph(f"{advice} No finished step is repeated."))
    return view
