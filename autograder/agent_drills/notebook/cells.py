"""Any exercise in a notebook's own cells: the clock as a widget, and Check."""

import time
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import ClassVar

from click import unstyle

from agent_drills.errors import DrillsError
from agent_drills.exercises.checker import checker
from agent_drills.exercises.debugging import replay_call
from agent_drills.exercises.exercise import Exercise
from agent_drills.exercises.home import Home
from agent_drills.exercises.kind import exercise_types, open_exercise
from agent_drills.exercises.overview import Overview
from agent_drills.exercises.question import Question, without_hint
from agent_drills.grading.answers import BETWEEN_CELLS, Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.results import Result
from agent_drills.grading.submission import Submission
from agent_drills.notebook import display, kernel, runs
from agent_drills.notebook.widgets import PanelWidget
from agent_drills.panel.panel import ExercisePanel
from agent_drills.views.blocks import Banner, FailedCheck, Text, View, notes
from agent_drills.views.blocks.text import as_text
from agent_drills.workspace.calls import Call, ChallengeCall, Setting, StatusCall
from agent_drills.workspace.files import Work


def start(challenge_id: str, challenges: str | None = None, course: bool = False) -> None:
    """Show the timer and the hints. `challenges` is the folder of a challenge of one's own."""
    with display.faults_as_notes():
        _cells(ChallengeCall.of(challenge_id, challenges, course)).start()


def check(challenge_id: str, challenges: str | None = None, course: bool = False) -> float:
    """Grade the last run of each cell, show the verdict, and give the score out of 100."""
    with display.faults_as_notes(), display.no_score_without_a_verdict():
        result = _cells(ChallengeCall.of(challenge_id, challenges, course)).check()
        return display.Points(result.score)
    return display.Points(0)


def replay(challenge_id: str, check: str | None = None, challenges: str | None = None) -> None:
    """Run one check in this kernel, on the last run of each cell. Nothing is recorded.

    Without `check`, it is the first that fails. If it fails, so does this cell, for `%debug`.
    """
    __tracebackhide__ = True
    error = None
    with display.faults_as_notes():
        error = _cells(ChallengeCall.of(challenge_id, challenges)).replay(check)
    if error:
        raise error


def status(challenges: Sequence[str] = ()) -> None:
    """Show each challenge's state, the trend, the weak rules and what to do next."""
    with display.faults_as_notes():
        home = Home(Overview(kernel.workspace_of(StatusCall.of(challenges))))
        dated = (
            f"As of {time.strftime('%Y-%m-%d %H:%M')}. Run this cell again for today's progress."
        )
        view = [*notes(dated), *home.advice(), *home.status()]
        display.show(view, in_workbench="Your progress is in the workbench.")


class OneOffCells:
    """What `drills.<function>(...)` gives, for an exercise that was set for one occasion."""

    _setting: ClassVar[type[Setting]]

    def __init__(self, *arguments: object, **keywords: object) -> None:
        self._call = self._setting.of(*arguments, **keywords)

    def start(self) -> None:
        """Show the clock."""
        with display.faults_as_notes():
            _cells(self._call).start()

    def check(self, challenge_id: str | None = None) -> None:
        """Grade the last run of each cell, and show the verdict."""
        with display.faults_as_notes(), display.no_score_without_a_verdict():
            _cells(self._call).check(challenge_id)

    def scorecard(self) -> None:
        """Show how it has gone. This ends nothing, since Run All runs it too."""
        with display.faults_as_notes():
            _cells(self._call).show_outcome()

    def end(self) -> None:
        """As the button does: stop the clock for good, and show how it has gone."""
        with display.faults_as_notes():
            _cells(self._call).end()


def one_off_classes() -> dict[str, type[OneOffCells]]:
    return {
        name: type(name, (OneOffCells,), {"_setting": call})
        for call in exercise_types()
        for name in call.functions
        if issubclass(call, Setting)
    }


@cache
def _cells(call: Call) -> "Cells":
    workspace = kernel.workspace_of(call)
    if isinstance(call, ChallengeCall) and call.course:
        # An instructor's grading, in which no widget is ever shown, leaves no progress behind.
        workspace.store.may_create = False
    return Cells(open_exercise(workspace, call))


class Cells:
    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise
        self._store = exercise.sitting.store
        self.panel = ExercisePanel(exercise, kernel.folder(), self._as_run)
        self.panel.warm_up()

    def start(self) -> None:
        self._store.refresh()
        kernel.define(self.exercise.names())
        display.show([b for q in self.exercise.questions for b in self._later_levels(q)])
        self._show_widget("The clock is in the workbench.")

    def check(self, challenge_id: str | None = None) -> Result:
        self._store.refresh()
        exercise, work = self.exercise, self._as_run()
        wanted = challenge_id and exercise.workspace.catalog[challenge_id].id
        question = next((q for q in exercise.questions if wanted in (None, q.challenge.id)), None)
        if question is None:
            raise DrillsError(f"{challenge_id} is not asked here.")
        answer = question.answer_in(work)
        exercise.recognise(work)
        verdict = exercise.check(question, answer, work)
        self._store.refresh(patiently=True)  # No later request may come, to try again.
        saved = kernel.read_saved(work.path)
        about_the_file = _about_the_file(question, saved, answer, verdict.result) if saved else None
        levels = [] if verdict.opened else self._later_levels(question)
        debugging = None
        if verdict.offers_debugging:
            debugging = f"To debug it, run: `{replay_call(question.challenge, kernel.folder())}`"
        said = notes(about_the_file, self._store.trouble, debugging)
        display.show([*verdict.view, *said, *levels])
        self._show_widget("")
        return verdict.result

    def replay(self, wanted: str | None) -> BaseException | None:
        from agent_drills.grading import replay  # It imports pytest, which is slow.

        answer = self.exercise.questions[0].answer_in(self._as_run())
        result = checker().grader_for(answer.challenge).grade(answer)
        check = replay.check_to_replay(result, wanted)
        display.show([Text(f"Running the check: {check.name}", "quiet")])
        error = replay.replay(answer, result, check, runs.filenames())
        if error is None:
            display.show([Banner("passed", "This check passes")])
        elif check.failure:
            display.show([FailedCheck(without_hint(check))])
        return error

    def show_outcome(self) -> None:
        self._store.refresh()
        if self.exercise.state == "ended":
            display.show(self.exercise.outcome())
        else:
            self._show_widget("End it in the workbench.", self.exercise.outcome())

    def end(self) -> None:
        self._store.refresh()
        self.exercise.end(self._as_run())
        self._store.refresh(patiently=True)
        self._widget.update()
        self.show_outcome()

    @cached_property
    def _widget(self) -> PanelWidget:
        return PanelWidget(self.panel)

    def _show_widget(self, in_workbench: str, body: View | None = None) -> None:
        """Its plain text has the time, and `body` or else its first section."""
        self._widget.update()
        if body is None:
            tabs = self.exercise.tabs(self._as_run())
            body = next((tab.body for tab in tabs if tab.in_widget), [])
        time_ = f"{self.exercise.time_words}. Run this cell again for the timer."
        display.show_widget(self._widget, unstyle(as_text([*notes(time_), *body])), in_workbench)

    def _later_levels(self, question: Question) -> View:
        """The notebook's own cells have only the first."""
        return question.statements(2, self.exercise.level(question))

    def _path(self) -> Path | None:
        exercise = self.exercise
        is_one_off = isinstance(exercise.call, Setting)
        usual = exercise.name if is_one_off else exercise.questions[0].challenge.stem
        return kernel.notebook_path(f"{usual}.ipynb", exercise.call)

    def _as_run(self) -> Work:
        path, since = self._path(), self.exercise.sitting.round.entered_at
        since = since if since <= time.time() else 0  # The system's time has been set back.

        def last_runs(challenge: Challenge) -> Submission:
            return runs.as_submission(
                runs.last_runs(challenge.defines, kernel.read_saved(path), since)
            )

        missing = "No cell that defines {} has been run yet."
        return Work(last_runs, path, missing=missing, answer_metadata=runs.answer_metadata(since))


def _about_the_file(
    question: Question, saved: runs.Saved, graded: Answer, result: Result
) -> str | None:
    """Advice for when the saved answer is not the one that was graded, if any would help."""
    in_file = question.answer_in(Work(lambda _: saved.submission))
    if _lines(in_file) == _lines(graded):
        return None
    last_runs = runs.last_runs(graded.challenge.defines, saved)
    places = {s.cell.place for s in graded.statements} | {graded.broken and graded.broken.place}
    run_at = max((run.at for run in last_runs if run.place in places), default=0)
    if question.is_begun(in_file) and (saved.at > run_at or not graded.started):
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
