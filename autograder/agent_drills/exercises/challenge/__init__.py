"""A challenge, written from its starter, with hints, a history and the reference.

A course hands out the same files, so `workspace/scaffold.py` writes them.
"""

from contextlib import suppress
from functools import cached_property
from pathlib import Path

from agent_drills.errors import DrillsError
from agent_drills.exercises.challenge import views
from agent_drills.exercises.challenge.other_ways import other_ways
from agent_drills.exercises.exercise import Exercise, Outcome, Tab
from agent_drills.exercises.kind import Kind, kinds
from agent_drills.exercises.question import Question
from agent_drills.grading.challenge import Challenge
from agent_drills.practice import events
from agent_drills.practice.record import Attempt
from agent_drills.views.blocks import Block, Box, Button, View, buttons
from agent_drills.workspace import again
from agent_drills.workspace.calls import Call, ChallengeCall
from agent_drills.workspace.files import FileVersion, Work, Workspace
from agent_drills.workspace.merge import read_notebook

_RELOAD = "What you have here is kept in History. Choose File > Reload Notebook from Disk."
_BEHIND = f"Nothing was changed, since another tab or a command has saved this notebook. {_RELOAD}"
_OUTDATED = (
    f"This notebook's answer was replaced in another tab or by a command. {_RELOAD} Until then, "
    "nothing is checked or recorded."
)


class Drill(Exercise):
    """A course's offers no reference and no fresh start."""

    call_type = ChallengeCall
    resettable = True

    @classmethod
    def always_in(cls, workspace: Workspace) -> list[Call]:
        return [ChallengeCall(challenge_id=challenge.id) for challenge in workspace.catalog]

    @cached_property
    def challenge(self) -> Challenge:
        return self.workspace.catalog[self.call.challenge_id]

    @property
    def name(self) -> str:
        return self.challenge.id

    def ask(self) -> list[Question]:
        return [Question(self.challenge)]

    @property
    def title(self) -> str:
        level = f", level {self._level} of {self.challenge.last_level}"
        return self.challenge.title + (level if self.challenge.levels else "")

    @property
    def history(self) -> list[Attempt]:
        """Of every round, and of other exercises that asked it."""
        return self.sitting.store.record.attempts(self.name)

    def attempt(self, number: int | str) -> Attempt:
        numbered = {str(n): attempt for n, attempt in enumerate(self.history, start=1)}
        if str(number) not in numbered:
            raise DrillsError(f"There is no attempt {number}: {self.name} has {len(numbered)}.")
        return numbered[str(number)]

    def tabs(self, work: Work) -> list[Tab]:
        round_, question, course = self.sitting.round, self.questions[0], self._is_a_courses
        hints = views.hints(self.challenge, round_, self._level, course)
        history = views.history(self.challenge, self.history, course)
        return [
            *super().tabs(work),
            Tab("hints", "Hints", hints, question=question, in_widget=True),
            Tab("history", "History", history, question=question, in_widget=True),
        ]

    def after_verdict(self) -> View:
        if self.state != "passed" or self._is_a_courses:
            return []
        ways = Button("Other ways", "ways") if self.challenge.right_paths else None
        return [buttons(views.reveal_button(self.sitting.round), ways, views.AGAIN, *self._offers)]

    def notes(self, work: Work) -> list[str]:
        if not (work.notebook and self._is_outdated(work)):
            return super().notes(work)
        if work.loaded not in self._rescued:  # Once, or History would get every keystroke.
            with suppress(DrillsError):
                again.keep_answer(self.sitting, self.challenge, work.notebook)
                self._rescued.add(work.loaded)
        return [*super().notes(work), _OUTDATED]

    def recognise(self, work: Work) -> None:
        """An answer's round is the present one, so that old code does not pass as a review."""
        if self._is_outdated(work):
            raise DrillsError(_OUTDATED)
        if (round_id := self._round_of(work)) != self.sitting.round.id:
            self.sitting.return_to(round_id)

    def act(self, action: str, value: str, work: Work) -> Outcome:
        match action:
            case "hint" if value == self._next_hint:  # A request that is repeated opens no other.
                self.open_hint()
            case "show":
                return self._compare(work, f"Attempt {value}", self.attempt(value).code)
            case "reveal" | "ways" | "again" | "restore" if self._is_a_courses:
                raise DrillsError("A course's notebook does not offer this.")
            case "reveal":
                reference, debrief = self.challenge.reference, self.challenge.debrief
                self.sitting.add(events.Revealed())
                return self._compare(work, "The reference", reference, debrief)
            case "ways" if self.state == "passed":
                self.sitting.add(events.Revealed())
                mine = views.side("Your answer", self._code_in(work))
                return [Box("sides", [mine, Box("side", other_ways(self.challenge))])]
            case "again" | "restore":
                attempt = self.attempt(value) if action == "restore" else None
                return self._replace_answer(work, attempt)
        return super().act(action, value, work)

    def open_hint(self) -> tuple[int, tuple[str, ...]]:
        return views.open_hint(self.sitting, self.challenge, self._level)

    @property
    def _level(self) -> int:
        return self.level(self.questions[0])

    @property
    def _next_hint(self) -> str:
        return views.next_hint(self.sitting.round, self._level)

    @cached_property
    def _is_a_courses(self) -> bool:
        return bool(self.call.course) or self.workspace.is_handout

    @cached_property
    def _offers(self) -> list[Button | None]:
        return [kind.offer(self.challenge) for kind in kinds().values()]

    def _code_in(self, work: Work) -> str:
        answer = self.questions[0].answer_in(work)
        return answer.code if answer.started else ""

    def _compare(self, work: Work, title: str, code: str, debrief: str = "") -> list[Block]:
        return views.comparison({"Your answer": self._code_in(work), title: code}, debrief)

    def _replace_answer(self, work: Work, attempt: Attempt | None) -> Outcome:
        sitting, challenge = self.sitting, self.challenge
        if work.notebook and work.is_behind_its_file:
            again.keep_answer(sitting, challenge, work.notebook)
            return _BEHIND
        if work.notebook:
            return again.restore_in_page(sitting, challenge, work.notebook, attempt)
        sitting.keep(challenge, self._code_in(work))
        again.restore(sitting.store, challenge, [work.path] if work.path else [], attempt)
        if work.path:
            return f"{work.path.name} has been changed. Reload it from disk."
        code = attempt.code if attempt else challenge.starter
        return views.comparison({"Copy this in place of your answer": code})

    def _round_of(self, work: Work) -> str:
        metadata = work.answer_metadata
        if not (metadata or work.notebook):
            with suppress(DrillsError):  # In a terminal, the answer may be a saved notebook's.
                saved = read_notebook(Path(self.questions[0].answer_in(work).source))
                metadata = again.answer_metadata(saved)
        named = again.round_of(self.sitting, metadata)
        if named == self.sitting.first_round_id != self.sitting.round.id and not self._code_in(
            work
        ):
            return self.sitting.round.id  # A look at a newly written notebook ends no review.
        return named

    def _is_outdated(self, work: Work) -> bool:
        """It is a forgotten tab, which the file has left behind in another round."""
        named = again.round_of(self.sitting, work.answer_metadata)
        return named != self.sitting.round.id and work.is_behind_its_file

    @cached_property
    def _rescued(self) -> set[FileVersion | None]:
        """The versions of the file whose forgotten tab has had its answer kept."""
        return set()


class Challenges(Kind):
    exercise = Drill


KIND = Challenges()
