"""A mock interview: several questions under one clock, with no help, until it is ended."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from agent_drills.basics.tables import Slug
from agent_drills.errors import DrillsError
from agent_drills.exercises.exercise import Outcome, Tab
from agent_drills.exercises.hunt.bugs import challenge_of
from agent_drills.exercises.hunt.question import BugQuestion
from agent_drills.exercises.kind import Kind, Summary
from agent_drills.exercises.mock.choosing import plan_mock, to_test, without
from agent_drills.exercises.mock.question import InterviewQuestion
from agent_drills.exercises.mock.scorecard import passes_of, scorecard
from agent_drills.exercises.one_off import OneOff, plain_code
from agent_drills.exercises.question import Question
from agent_drills.exercises.tests.question import TestsQuestion
from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.practice.progress import Progress
from agent_drills.views.blocks import Block, Box, Button, Span, Text, View, buttons
from agent_drills.workspace.calls import Setting
from agent_drills.workspace.files import Work, Workspace
from agent_drills.workspace.notebooks import NotebookCell, example_cells, new_cell
from agent_drills.workspace.pages import page

_MOST_LISTED = 10
_ABOUT = "Your weakest challenges under one clock, with no help. The clock starts when it opens."
_ENDING = "# Scorecard\n\nWhen you are done, press **End the interview**, in the panel or below."
_END = Button(
    "End the interview",
    "end",
    confirm="What you have changed is checked, the clock stops, and your scorecard stands.",
    consent="End it",
)


class InterviewSetting(Setting):
    functions = ("Interview",)
    positions = ("name", "ids", "minutes", "challenges", "bug")

    ids: tuple[Slug, ...] = Field(min_length=1)
    minutes: int = Field(gt=0)
    bug: str = ""
    """The key of the bug that is planted in a question, if any."""
    tests: str = ""
    """The challenge whose tests are to be written, if any."""

    @model_validator(mode="before")
    @classmethod
    def _from_table(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """`mock.toml` calls the ids "challenges"."""
        if "ids" in fields:
            return fields
        return fields | {"ids": fields.get("challenges"), "challenges": ()}

    def as_table(self) -> dict[str, Any]:
        table = super().as_table()
        return {("challenges" if key == "ids" else key): value for key, value in table.items()}


class Interview(OneOff):
    kind = "mock"
    call_type = InterviewSetting
    starts_on_opening = True  # Its questions can be read from then on.
    counts_time_away = True
    has_question_tabs = True
    title = "Mock interview"
    par_minutes = 0

    def ask(self) -> list[Question]:
        catalog = self.workspace.catalog
        return [self._question(catalog[challenge_id]) for challenge_id in self.call.ids]

    def _question(self, challenge: Challenge) -> Question:
        if challenge.id == challenge_of(self.call.bug):
            return BugQuestion.of(self.sitting, self.workspace.catalog, self.call.bug)
        return (TestsQuestion if challenge.id == self.call.tests else InterviewQuestion)(challenge)

    @property
    def limit_minutes(self) -> int:
        return int(self.call.minutes)

    @property
    def state(self) -> Literal["open", "ended"]:
        return "ended" if self.sitting.round.ended else "open"

    def counts(self, question: Question, answer: Answer) -> bool:
        return question.is_begun(answer)  # Run All checks even the bug that nobody has read.

    def intro(self, suffix: str) -> str:
        asked = [question.challenge for question in self.questions]
        return page(
            "intro", __package__, challenges=asked, minutes=self.call.minutes, suffix=suffix
        )

    def cells(self, variable: str) -> list[NotebookCell]:
        cells = []
        for n, question in enumerate(self.questions, start=1):
            cells += [
                new_cell(f"statement-{n}", "markdown", _statement(n, question)),
                new_cell(f"answer-{n}", "code", question.given.strip(), solution=True),
                *(
                    example_cells(f"example-{n}", question.challenge)
                    if question.has_example
                    else ()
                ),
                new_cell(f"check-{n}", "code", f'{variable}.check("{question.challenge.id}")'),
            ]
        card = new_cell("scorecard", "code", f"{variable}.scorecard()")
        return [*cells, new_cell("ending", "markdown", _ENDING), card]

    def plain_files(self) -> dict[str, str]:
        files = {"README.md": self.intro(".py")}
        for n, question in enumerate(self.questions, start=1):
            stem = question.challenge.stem
            files[f"{stem}.md"] = _statement(n, question)
            files[f"{stem}.py"] = plain_code(question, f"{stem}.md")
        return files

    def tabs(self, work: Work) -> list[Tab]:
        round_, cells, tabs = self.sitting.round, _cells_by_question(work), []
        for n, question in enumerate(self.questions, start=1):
            name, mark = f"question-{n}", " ✓" if passes_of(question, round_) else ""
            body = [Text(question.title, "subject"), *question.statements(1, self.level(question))]
            own = cells.get(name, ())
            tabs.append(
                Tab(
                    name,
                    f"Question {n}{mark}",
                    body,
                    question=question,
                    has_verdict=True,
                    cells=own,
                )
            )
        passed = sum(bool(passes_of(question, round_)) for question in self.questions)
        so_far = Span(f"{passed} of {len(self.questions)} passed so far", tone="quiet")
        card = self.outcome() if round_.ended else [buttons(_END, so_far)]
        return [*tabs, Tab("scorecard", "Scorecard", card, in_widget=True)]

    def outcome(self) -> View:
        sitting = self.sitting
        return scorecard(self.questions, sitting.round, sitting.seconds, self.limit_minutes)


def set_mock(workspace: Workspace, minutes: int, plain: bool = False) -> tuple[Path, int]:
    """Gives its file, and how many questions it has."""
    progress = workspace.progress()
    tested = to_test(progress, minutes)
    rest = minutes - (TestsQuestion(tested).par_minutes if tested else 0)
    challenges, bug = plan_mock(workspace.store.record, without(progress, tested), rest)
    ids = [challenge.id for challenge in (*challenges, tested) if challenge]
    setting = {"bug": bug.key if bug else "", "tests": tested.id if tested else ""}
    return Interview.write(workspace, "mock", plain, ids=ids, minutes=minutes, **setting), len(ids)


class Mocks(Kind):
    exercise = Interview

    def summary(self, workspace: Workspace, progress: Progress) -> Summary:
        record = workspace.store.record
        asked = {
            a.round for a in record.attempts() if record.rounds[a.round].subject != a.challenge
        }
        past = list(Interview.all_in(workspace, _MOST_LISTED))
        unfinished = (_link(path, mock) for path, mock in past if mock.state == "open")
        offers = [
            Button("Mock interview, 45 minutes", "mock.set", 45),
            Button("90 minutes", "mock.set", 90, name="Mock interview, 90 minutes"),
        ]
        body = [Text(_ABOUT), buttons(*offers), *(_entry(path, mock) for path, mock in past)]
        return Summary(
            due=next(unfinished, ""),
            step=Button("Mock interview", "mock.set", 45),
            buttons=offers,
            tab=Tab("mocks", "Mock interviews", body),
            done=len(asked),
        )

    def act(self, workspace: Workspace, action: str, value: str) -> Outcome:
        if not value.isdecimal():
            raise DrillsError("A mock interview needs its minutes.")
        return set_mock(workspace, int(value))[0]


KIND = Mocks()


def _link(path: Path, mock: Interview) -> Span:
    verb = "Resume" if mock.sitting.seconds else "Begin"
    return Span(f"{verb} the mock interview of {_day_of(mock)}", opens=path.as_posix())


def _entry(path: Path, mock: Interview) -> Block:
    round_ = mock.sitting.round
    passed = sum(bool(passes_of(question, round_)) for question in mock.questions)
    tally = f" {passed} of {len(mock.questions)} passed"
    if mock.state == "open":
        return Text([_link(path, mock), Span(f"{tally} so far", tone="quiet")])
    card = [*mock.outcome(), Text(Span("Open it", opens=path.as_posix()))]
    return Box("level", card, [_day_of(mock), Span(tally, tone="quiet")], key=mock.name)


def _day_of(mock: Interview) -> str:
    """Its name has the day on which it was set."""
    return mock.name.removeprefix("mock_").partition("_")[0]


def _statement(number: int, question: Question) -> str:
    return question.statement(1, f"# Question {number}: {question.title}")


def _cells_by_question(work: Work) -> dict[str, list[str]]:
    """A question has the cells from its statement to the next one, with its answer first."""
    cells: dict[str, list[str]] = {}
    present: list[str] = []
    for cell_id in work.cell_ids.values():
        if opening := re.fullmatch(r"statement-(\d+)|ending", cell_id):
            present = cells.setdefault(f"question-{opening[1]}", [])
        present.insert(0 if cell_id.startswith("answer-") else len(present), cell_id)
    return cells
