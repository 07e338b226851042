"""One challenge in a notebook's own cells: the timer with the hints, and Check."""

from functools import cache

from agent_drills.grading.answers import BETWEEN_CELLS, Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.results import Result
from agent_drills.notebook import display, kernel, runs
from agent_drills.notebook.widgets import PanelWidget
from agent_drills.panel.base import answer_in
from agent_drills.panel.challenge import ChallengePanel
from agent_drills.panel.html import highlighted, html, statements_html
from agent_drills.panel.messages import Reply, Request
from agent_drills.practice.records import Attempt
from agent_drills.practice.sitting import hints_of
from agent_drills.practice.store import Store
from agent_drills.views.wording import clock
from agent_drills.workspace import again
from agent_drills.workspace.calls import ChallengeCall


def start(challenge_id: str, challenges: str | None = None, course: bool = False) -> None:
    """Show the timer and the hints. `challenges` is the folder of a challenge of one's own."""
    with display.faults_as_notes():
        _drill(ChallengeCall(challenge_id, challenges, course)).start()


def check(challenge_id: str, challenges: str | None = None, course: bool = False) -> float:
    """Grade the last run of each cell, show the verdict, and give the score out of 100."""
    with display.faults_as_notes(), display.no_score_without_a_verdict():
        return display.Points(_drill(ChallengeCall(challenge_id, challenges, course)).check().score)
    return display.Points(0)


@cache
def _drill(call: ChallengeCall) -> "Drill":
    challenge = kernel.catalog(filter(None, [call.challenges]))[call.challenge_id]
    return Drill(challenge, call.course, call)


class KernelPanel(ChallengePanel):
    """A widget can send the page only in Jupyter. Elsewhere the runs and the file stand for it."""

    def __init__(self, challenge: Challenge, course: bool, call: ChallengeCall | None) -> None:
        self._progress = Store(kernel.folder())
        self._call = call
        # An instructor's grading, in which no button is ever pressed, leaves no progress behind.
        unattended = course and not self._progress.path.exists()
        super().__init__(challenge, None if unattended else self._progress, course)

    def serve(self, request: Request) -> Reply:
        self.sitting.store = self._progress
        return super().serve(request)

    def saved(self) -> runs.Saved | None:
        return kernel.read_saved(kernel.notebook_path(f"{self.challenge.stem}.ipynb", self._call))

    def answer_as_run(self, saved: runs.Saved | None) -> Answer:
        return kernel.answer_as_run(self.challenge, saved, self.sitting.round.replaced_at)

    def present_code(self, request: Request) -> str | None:
        if request.page:
            return super().present_code(request)
        answer = self.answer_as_run(self.saved())
        return answer.code if answer.started else None

    def replace_answer(self, request: Request, store: Store, attempt: Attempt | None) -> Reply:
        if request.page:
            return super().replace_answer(request, store, attempt)
        again.keep(store, self.challenge, self.present_code(request) or "")
        if path := kernel.notebook_path(f"{self.challenge.stem}.ipynb", self._call):
            again.replace_in_files(store, self.challenge, [path], attempt)
            return Reply(message=f"{path.name} has been changed. Reload it from disk.")
        code = highlighted(attempt.code if attempt else self.challenge.starter)
        sides = [("Copy this in place of your answer", code)]
        return Reply(comparison=html("comparison", sides=sides, debrief=""))


class Drill:
    def __init__(
        self, challenge: Challenge, course: bool, call: ChallengeCall | None = None
    ) -> None:
        self._challenge = challenge
        self._panel = KernelPanel(challenge, course, call)
        self._sitting = self._panel.sitting
        self._widget = PanelWidget(self._panel)

    def start(self) -> None:
        self._sitting.refresh()
        later = range(2, self._sitting.level(self._challenge) + 1)
        body = statements_html(self._challenge, later) if later else html("notes", notes=[])
        display.show(body, self._challenge.title)
        self._show_widget("The clock and the hints are in the workbench.")

    def check(self) -> Result:
        self._sitting.refresh()
        saved = self._panel.saved()
        answer = self._panel.answer_as_run(saved)
        verdict = self._panel.check(answer)
        if saved:
            verdict = verdict.noting(_about_the_file(saved, answer, verdict.result))
        display.show_verdict(verdict, self._sitting.level(self._challenge))
        self._show_widget("")
        return verdict.result

    def _show_widget(self, in_workbench: str) -> None:
        self._widget.update()
        challenge, level = self._challenge, self._sitting.level(self._challenge)
        hints = hints_of(challenge, level)
        opened = hints[: self._sitting.round.hints_at(level)]
        state = (
            f"Time {clock(self._sitting.seconds)} (par {challenge.par_minutes} minutes, "
            f"limit {challenge.limit_minutes}). {len(opened)} of {len(hints)} hints opened. "
            "Run this cell again for the timer."
        )
        display.show_widget(self._widget, "\n".join([state, *opened]), in_workbench)


def _about_the_file(saved: runs.Saved, graded: Answer, result: Result) -> str | None:
    """Advice for when the saved answer is not the one that was graded, if any would help."""
    in_file = answer_in(saved.submission, graded.challenge)
    if _lines(in_file) == _lines(graded):
        return None
    last_runs = runs.last_runs(graded.challenge.defines, saved)
    places = {s.cell.place for s in graded.statements} | {graded.broken and graded.broken.place}
    run_at = max((run.at for run in last_runs if run.place in places), default=0)
    if in_file.started and (saved.at > run_at or not graded.started):
        return (
            "You have changed your answer since you last ran it, and this verdict is on the older "
            "code. Run the changed cells, and check again."
        )
    if result.status == "passed":
        return "The saved notebook holds another answer. Save this one, for `drills grade` to see."
    return None


def _lines(answer: Answer) -> set[str]:
    """Equal for two answers whose cells are only in another order."""
    code = answer.code.replace(BETWEEN_CELLS, "\n") if answer.started else ""
    return {line.rstrip() for line in code.splitlines()} - {""}
