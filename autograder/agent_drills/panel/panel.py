"""The panel of any notebook: it does what a request asks, and gives the view."""

import os
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from agent_drills.errors import DrillsError, MachineError
from agent_drills.exercises.checker import checker
from agent_drills.exercises.debugging import Scratch
from agent_drills.exercises.exercise import Exercise, Outcome, Tab
from agent_drills.exercises.home import Home
from agent_drills.exercises.kind import kinds, open_exercise, setting_in
from agent_drills.exercises.one_off import OneOff
from agent_drills.exercises.overview import Overview, follow_route
from agent_drills.grading.submission import Submission
from agent_drills.panel.messages import Page, Reply, Request, Section, Shown, Timer, View
from agent_drills.practice.events import now
from agent_drills.views.blocks.html import as_html
from agent_drills.workspace.again import answer_metadata
from agent_drills.workspace.calls import Call, StatusCall
from agent_drills.workspace.files import Work, Workspace


class Panel:
    """By itself, it is the start page's, and the home page. `folder` is the notebook's."""

    def __init__(self, workspace: Workspace, folder: Path) -> None:
        self.workspace = workspace
        self._folder = folder
        has_home = not (workspace.is_handout or setting_in(workspace.folder))
        self._home = self._relative(workspace.folder) if has_home else None

    def serve(self, request: Request, widget: bool = False) -> Reply:
        """A fault that the user can mend comes back as the reply's message."""
        try:
            reply = self._act(request)
        except MachineError as error:
            reply = Reply(message=not_checked(error))
        except (DrillsError, OSError) as error:
            reply = Reply(message=str(error))
        return replace(reply, view=self.view(request.page, widget))

    def view(self, page: Page | None, widget: bool = False) -> View:
        """With no page, it is the home page itself."""
        home = Home(Overview(self.workspace))
        if page is None:
            return View("agent-drills", list(map(_section, home.cards())))
        return View("Your progress", list(map(_section, home.tabs())), home=self._home)

    def warm_up(self) -> None:
        """For a host that has threads."""

    def _act(self, request: Request) -> Reply:
        if request.action == "route":
            follow_route(self.workspace, request.value)
        kind, _, action = request.action.partition(".")
        if not action or kind not in kinds():
            return Reply()
        return self._reply(kinds()[kind].act(self.workspace, action, request.value))

    def _reply(self, outcome: Outcome) -> Reply:
        match outcome:
            case str():
                return Reply(message=outcome)
            case Path():
                return Reply(open=self._relative(outcome))
            case list():
                return Reply(comparison=as_html(outcome))
            case Scratch():
                return Reply(scratch=outcome)
        return Reply(edit=outcome)

    def _relative(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._folder)).as_posix()


class ExercisePanel(Panel):
    """Requests may come from several threads. None waits while another's answer is graded."""

    def __init__(self, exercise: Exercise, folder: Path, without_page: Callable[[], Work]) -> None:
        """`without_page` gives the notebook's file, and its code if a request has no page."""
        super().__init__(exercise.workspace, folder)
        self.exercise = exercise
        self._without_page = without_page
        self._one_button = threading.Lock()

    def view(self, page: Page | None, widget: bool = False) -> View:
        exercise, work = self.exercise, self._work(page)
        exercise.sitting.store.refresh()
        tabs = exercise.tabs(work)
        if widget:
            sections = [_section(tab) for tab in tabs if tab.in_widget]
        else:
            sections = [_section(tab, self._last_verdict(tab, work)) for tab in tabs]
        notes = exercise.notes(work)
        timer, questions = self._timer(), exercise.has_question_tabs
        return View(exercise.title, sections, timer, notes, questions, self._home)

    def warm_up(self) -> None:
        for question in self.exercise.questions:
            checker().warm_up(question)

    def _act(self, request: Request) -> Reply:
        if request.action == "view" and not request.present:
            return Reply()
        exercise, work = self.exercise, self._work(request.page)
        exercise.sitting.store.refresh()
        if request.action != "view":
            exercise.recognise(work)
        if request.action != "check" and self._is_for_another_round(request):
            return Reply()
        if exercise.state != "ended":
            exercise.sitting.be_present()
        match request.action:
            case "view":
                pass
            case "open":
                exercise.open(work)
            case "typed":
                exercise.type_in(request.cell, work)
            case "start":
                exercise.start(work)
            case "pause":
                exercise.sitting.stop_clock()
            case "reset":
                exercise.reset(work)
            case "check":
                return self._check(request.section, work)
            case action if "." in action:
                return super()._act(request)
            case action:
                with self._one_button:  # The press that it waited for may have begun a new round.
                    if not self._is_for_another_round(request):
                        return self._reply(exercise.act(action, request.value, work))
        return Reply()

    def _is_for_another_round(self, request: Request) -> bool:
        return request.round not in ("", self.exercise.sitting.round.id)

    def _check(self, section: str, work: Work) -> Reply:
        tabs = self.exercise.tabs(work)
        question = next((tab.question for tab in tabs if section in ("", tab.name)), None)
        if question is None:
            raise DrillsError("Choose the question to check.")
        self.exercise.check(question, question.answer_in(work), work)
        return Reply(checked=next(t.name for t in tabs if t.has_verdict and t.question == question))

    def _work(self, page: Page | None) -> Work:
        work = self._without_page()
        if page is None:
            return work
        notebook = page.notebook
        return Work(
            lambda _: page.submission,
            work.path,
            notebook,
            page.cell_ids,
            loaded=page.file,
            answer_metadata=answer_metadata(notebook),
        )

    def _last_verdict(self, tab: Tab, work: Work) -> Shown | None:
        question = tab.question
        if not (question and tab.has_verdict and (check := self.exercise.last_check(question))):
            return None
        verdict = question.verdict(check)
        outdated = question.answer_in(work).code != check.code
        return Shown(as_html(verdict.view), verdict.summary, outdated)

    def _timer(self) -> Timer:
        exercise, round_, moment = self.exercise, self.exercise.sitting.round, now()
        away, ended = round_.is_away(moment), exercise.state == "ended"
        return Timer(
            round=round_.id,
            seconds=round_.clock(moment),
            running=round_.running and not (away or ended),
            par=exercise.par_minutes * 60,
            limit=exercise.limit_minutes * 60,
            state=exercise.state,
            resettable=exercise.resettable,
            label=exercise.ended_words if ended else "Away" if away else "",
        )


def panel_for(workspace: Workspace, call: Call, path: Path) -> Panel:
    if isinstance(call, StatusCall):
        return Panel(workspace, path.parent)
    exercise = open_exercise(workspace, call)
    if isinstance(exercise, OneOff) and path.is_dir():
        return ExercisePanel(exercise, path, partial(exercise.work_in, path))
    no_code = Work(lambda _: Submission("", ()), path)
    return ExercisePanel(exercise, path.parent, lambda: no_code)


def not_checked(error: Exception) -> str:
    return f"Your answer was not checked, and nothing was recorded. {error}"


def _section(tab: Tab, verdict: Shown | None = None) -> Section:
    return Section(
        name=tab.name,
        title=tab.title,
        html=as_html(tab.body),
        checkable=tab.question is not None,
        cells=tuple(tab.cells),
        in_widget=tab.in_widget,
        verdict=verdict,
        aside=tab.aside,
    )
