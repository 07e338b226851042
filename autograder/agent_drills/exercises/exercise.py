"""An exercise that is under way: its questions under one clock, for any front end."""

import json
from collections.abc import Sequence
from dataclasses import KW_ONLY, asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, Literal

from pydantic import TypeAdapter

from agent_drills.errors import DrillsError
from agent_drills.exercises.checker import checker
from agent_drills.exercises.debugging import Scratch, debugging_cell
from agent_drills.exercises.question import Check, Question, Verdict
from agent_drills.grading.answers import Answer
from agent_drills.grading.results import Result
from agent_drills.practice import events
from agent_drills.practice.record import Attempt, LastCheck
from agent_drills.practice.sitting import Sitting
from agent_drills.views.blocks import Block, Text, View
from agent_drills.views.wording import clock
from agent_drills.workspace.again import Edit
from agent_drills.workspace.calls import Call
from agent_drills.workspace.files import Work, Workspace
from agent_drills.workspace.merge import find_cell

Outcome = str | Path | list[Block] | Edit | Scratch | None
"""What came of a button: a message, a file to open, code to compare, or a change to the page."""

_RESULT = TypeAdapter(Result)
UNTIMED = "This try has no time, since some of it was written while the clock did not run."


@dataclass(frozen=True)
class Tab:
    name: str
    title: str
    body: View
    _: KW_ONLY
    question: Question | None = None
    """What Check is for while this is shown."""
    has_verdict: bool = False
    """That question's last verdict is at its top."""
    cells: Sequence[str] = ()
    """The ids of the cells that belong to it, with the one to go to first."""
    in_widget: bool = False
    """A notebook's widget leaves out what its cells already show."""
    aside: bool = False
    """On a wide page, it is in the second column."""


class Exercise:
    """As it stands it has one question, and is over when that passes."""

    call_type: ClassVar[type[Call]]
    starts_on_opening: ClassVar[bool] = False
    counts_time_away: ClassVar[bool] = False
    resettable: ClassVar[bool] = False
    has_question_tabs: ClassVar[bool] = False
    """Each question has a tab, and the active cell chooses among them."""
    ended_words: ClassVar[str] = "Ended"
    check_advice: ClassVar[str] = (
        "Check grades the cells as they are on the page, run or not, and saved or not. It shows "
        "each rule here, met or not, and why."
    )

    def __init__(self, workspace: Workspace, call: Any) -> None:
        self.workspace = workspace
        self.call = call
        self.sitting = Sitting(workspace.store, self.name, self.counts_time_away)
        self.questions = self.ask()

    @classmethod
    def always_in(cls, workspace: Workspace) -> list[Call]:
        """Those that the workspace's own folder holds, without their being set."""
        return []

    # How it is set.

    @property
    def name(self) -> str:
        """Its subject in the record."""
        return str(self.call.name)

    def ask(self) -> Sequence[Question]:
        raise NotImplementedError

    @property
    def title(self) -> str:
        return self.questions[0].title

    @property
    def par_minutes(self) -> int:
        """0 if it has none."""
        return self.questions[0].par_minutes

    @property
    def limit_minutes(self) -> int:
        return self.questions[0].limit_minutes

    # What it shows, and what its buttons do.

    @property
    def state(self) -> Literal["open", "passed", "ended"]:
        round_ = self.sitting.round
        return "ended" if round_.ended else "passed" if round_.passed else "open"

    def tabs(self, work: Work) -> list[Tab]:
        question = self.questions[0]
        answer = work.notebook and find_cell(work.notebook, "answer")
        task = question.statements(1, self.level(question))
        after = [Text(self.check_advice, "until-checked"), *self.after_verdict()]
        return [
            Tab("task", "Task", task, question=question, cells=[answer["id"]] if answer else []),
            Tab("verdict", "Verdict", after, question=question, has_verdict=True),
        ]

    def after_verdict(self) -> View:
        return []

    def notes(self, work: Work) -> list[str]:
        untimed = self.sitting.round.untimed and self.sitting.seconds and UNTIMED
        advice = (question.challenge.install_advice for question in self.questions)
        return [note for note in (*advice, self.sitting.store.trouble, untimed) if note]

    def act(self, action: str, value: str, work: Work) -> Outcome:
        if action == "end":
            self.end(work)
        return self._debug(value, work) if action == "debug" else None

    def open_hint(self) -> tuple[int, tuple[str, ...]]:
        """Gives how many of the present hints are now open, and all of them."""
        raise DrillsError(f"A {self.title.partition(':')[0].lower()} has no hints.")

    def again(self) -> str:
        """For a terminal: keep the work and bring back the starter. Gives what to say."""
        raise DrillsError("This exercise cannot be begun again. Set a new one.")

    def names(self) -> dict[str, object]:
        """What its notebook's first cell defines in the kernel."""
        return {}

    def _debug(self, value: str, work: Work) -> Scratch:
        """`value` is the challenge's id and the check's."""
        for question in self.questions:
            last = self.last_check(question)
            for check in (c for rule in (last.result.rules if last else ()) for c in rule.failures):
                if check.can_be_replayed and value == f"{question.challenge.id} {check.id}":
                    return debugging_cell(question.answer_in(work), check, work)
        raise DrillsError("That is no failure of the last Check. Check again.")

    def end(self, work: Work) -> None:
        """For good. What was written and not checked yet still counts."""
        if self.state != "ended":
            for question in self.questions:
                if self.has_changed(question, answer := question.answer_in(work)):
                    self.check(question, answer, work)
            self.sitting.add(events.Ended())

    def outcome(self) -> View:
        """How it has gone."""
        return []

    # The clock.

    @property
    def time_words(self) -> str:
        """Such as "Time 3:05 (par 15:00, limit 20:00)"."""
        seconds, limit = self.sitting.seconds, self.limit_minutes * 60
        par = f"par {clock(self.par_minutes * 60)}, " if self.par_minutes else ""
        late = ", over the limit" if seconds > limit else ""
        return f"Time {clock(seconds)} ({par}limit {clock(limit)}){late}"

    def recognise(self, work: Work) -> None:
        """Sees the learner's code before anything is recorded. May raise `DrillsError`."""

    def open(self, work: Work) -> None:
        if self._is_unstarted:
            self._note_untimed(work)
            if self.starts_on_opening and self.state == "open":
                self.sitting.start_clock()

    def start(self, work: Work) -> None:
        if self.state != "ended":
            if self._is_unstarted:
                self._note_untimed(work)
            self.sitting.start_clock()

    def reset(self, work: Work) -> None:
        if self.resettable:
            self.sitting.add(events.ClockSet())
            self._note_untimed(work)

    def type_in(self, cell_id: str, work: Work) -> None:
        """Typing runs the clock, even a paused one."""
        if self.state == "open":
            self.sitting.start_clock()
            if question := self.question_at(cell_id, work):
                self.sitting.type_in(question.challenge.id)

    def question_at(self, cell_id: str, work: Work) -> Question | None:
        if not self.has_question_tabs:
            return self.questions[0]
        return next((tab.question for tab in self.tabs(work) if cell_id in tab.cells), None)

    @property
    def _is_unstarted(self) -> bool:
        return not (self.sitting.round.running or self.sitting.round.seconds)

    def _note_untimed(self, work: Work) -> None:
        for question in self.questions:
            known = question.challenge.id in self.sitting.round.untimed
            if not known and question.is_begun(question.answer_in(work)):
                self.sitting.add(events.Untimed(question.challenge.id))

    # Checks.

    def attempts(self, question: Question) -> list[Attempt]:
        return self.sitting.round.checks_of(question.challenge.id)

    def level(self, question: Question) -> int:
        return question.level(self.attempts(question))

    def has_changed(self, question: Question, answer: Answer) -> bool:
        """Since it was given, or last checked."""
        checked = [attempt.code for attempt in self.attempts(question)[-1:]]
        return question.is_begun(answer) and checked != [answer.code]

    def counts(self, question: Question, answer: Answer) -> bool:
        """Whether a Check of it is an attempt."""
        return True

    def check(self, question: Question, answer: Answer, work: Work) -> Verdict:
        """Raises `MachineError`, and records nothing, if the machine failed and not the answer."""
        # Grading takes a while, and the Check belongs to the round in which it began.
        round_, earlier = self.sitting.round, self.attempts(question)
        changed = self.has_changed(question, answer)
        grader = checker().grader_for(question.challenge)
        result = question.grade(grader, answer, earlier).concealed()
        refusal = self._why_not_counted(question, answer)
        result = replace(result, notes=(*result.notes, *filter(None, [refusal])))
        checked = events.Checked(
            challenge=question.challenge.id,
            code=answer.code,
            status=result.status,
            score=result.score,
            missed=tuple(rule.id for rule in result.core if rule.failures),
            missed_stretch=tuple(rule.id for rule in result.stretch if rule.failures),
            changed=changed,
            counts=result.status != "not_started" and not refusal and self.counts(question, answer),
            aside=question.mark is not None,
            result=json.dumps(asdict(result), default=sorted),
            cell_ids=dict(work.cell_ids),
        )
        self.sitting.store.add(self.name, round_.id, checked)
        if result.status == "passed" and self.state == "passed":
            self.sitting.stop_clock()
        return question.verdict(Check(result, answer.code, earlier, work.cell_ids))

    def last_check(self, question: Question) -> Check | None:
        last = self.sitting.round.last_checks.get(question.challenge.id)
        return _as_check(last) if last and last.check.result else None

    def _why_not_counted(self, question: Question, answer: Answer) -> str | None:
        if self.sitting.round.ended:
            return f"The {self.title.lower()} is over, so this Check changes nothing."
        if answer.exercise not in (None, question.mark):
            kind = answer.exercise
            return f"This is a {kind}'s code, outside its {kind}, so the Check does not count."
        return None


def _as_check(last: LastCheck) -> Check:
    check = last.check
    return Check(_result_from(check.result), check.code, last.earlier, check.cell_ids)


@lru_cache(maxsize=32)  # A panel asks every few seconds.
def _result_from(text: str) -> Result:
    return _RESULT.validate_python(json.loads(text))
