"""Write the tests: a statement and no implementation, and known wrong answers to catch."""

from pathlib import Path
from typing import Literal

from agent_drills.basics.tables import Slug
from agent_drills.basics.text import count, diff_lines
from agent_drills.errors import DrillsError
from agent_drills.exercises.exercise import Outcome, Tab
from agent_drills.exercises.hunt.choosing import spoils
from agent_drills.exercises.kind import Kind, Summary
from agent_drills.exercises.one_off import OneOff
from agent_drills.exercises.question import Question, Verdict
from agent_drills.exercises.tests.question import TestsQuestion
from agent_drills.exercises.tests.task import PASS_MARK, TestsTask, survivors_in, targets_in
from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.mistakes import Mistake, wrong_code
from agent_drills.practice import events
from agent_drills.practice.progress import Progress
from agent_drills.practice.sitting import Sitting
from agent_drills.views.blocks import (
    Block,
    Box,
    Button,
    Code,
    Line,
    Prose,
    Span,
    Table,
    Text,
    View,
    buttons,
)
from agent_drills.workspace.calls import Setting
from agent_drills.workspace.files import Work, Workspace
from agent_drills.workspace.pages import page

_MOST_LISTED = 10
_ABOUT = "A statement, and no code. Your tests are tried on right answers, and on wrong ones."
_GIVE_UP = Button(
    "Give up, and show the survivors",
    "end",
    confirm="The clock stops, and no later Check counts. They show parts of the reference.",
    consent="Show them",
)


class TestsSetting(Setting):
    functions = ("Tests",)

    challenge: Slug


class Tests(OneOff):
    kind = folder_name = "tests"
    call_type = TestsSetting
    ended_words = "Gave up"
    check_advice = (
        "Check tries your tests on right answers, and then on known wrong ones. It shows, rule by "
        "rule, how many they catch."
    )

    def ask(self) -> list[TestsQuestion]:
        self.question = TestsQuestion(self.workspace.catalog[self.call.challenge])
        return [self.question]

    def intro(self, suffix: str) -> str:
        return page(
            "intro", __package__, question=self.question, suffix=suffix, back=self.to_the_start
        )

    def names(self) -> dict[str, object]:
        return {} if self.workspace.is_handout else self.question.task.reference_names()

    @property
    def state(self) -> Literal["open", "passed", "ended"]:
        return "ended" if self.sitting.round.ended else super().state

    def tabs(self, work: Work) -> list[Tab]:
        if self.workspace.is_handout:
            return super().tabs(work)
        offer = Button("Describe a survivor", "hint", len(self._hints), enabled=bool(self._next))
        advice = "" if self.last_check(self.question) else "Check first, to see which survive."
        hints: View = [
            buttons(offer, Span(advice, tone="quiet")),
            Box("hints", list(map(Prose, self._hints))),
        ]
        survivors = self.outcome() if self.state != "open" else [buttons(_GIVE_UP)]
        return [
            *super().tabs(work),
            Tab("hints", "Hints", hints, question=self.question, in_widget=True),
            Tab("survivors", "Survivors", survivors, question=self.question, in_widget=True),
        ]

    def act(self, action: str, value: str, work: Work) -> Outcome:
        if action == "hint" and value == str(len(self._hints)):
            self.open_hint()
        return super().act(action, value, work)

    def open_hint(self) -> tuple[int, tuple[str, ...]]:
        if hint := self._next:
            number = len(self._hints) + 1
            self.sitting.add(events.Noted("tests", {"hint": hint}), events.Hinted(1, number))
        return len(self._hints), self._hints

    def check(self, question: Question, answer: Answer, work: Work) -> Verdict:
        verdict = super().check(question, answer, work)
        self._note_what_is_shown()
        return verdict

    def end(self, work: Work) -> None:
        if self.workspace.is_handout:
            raise DrillsError("This is a course's handout, which shows no survivor.")
        super().end(work)
        self._note_what_is_shown()

    def outcome(self) -> View:
        """Each survivor, as a diff from the reference."""
        challenge = self.question.challenge
        if self.state == "open" or self.workspace.is_handout:
            return []
        survivors = self._survivors
        view: list[Block] = [Text(count(len(survivors), "survivor"), "heading")]
        for mistake in survivors:
            diff = diff_lines(challenge.reference, wrong_code(challenge, mistake))
            view += [Text(Span(_described(mistake), markdown=True)), Code("\n".join(diff), "diff")]
        return view

    @property
    def _survivors(self) -> list[Mistake]:
        last, challenge = self.last_check(self.question), self.question.challenge
        was_checked = last and last.result.was_checked
        return (
            survivors_in(last.result, challenge) if last and was_checked else targets_in(challenge)
        )

    @property
    def _hints(self) -> tuple[str, ...]:
        noted = self.sitting.store.record.noted("tests")
        return tuple(note.fields["hint"] for note in noted if note.subject == self.name)

    @property
    def _next(self) -> str:
        if self.workspace.is_handout or not self.last_check(self.question):
            return ""
        return next(
            (hint for hint in map(_described, self._survivors) if hint not in self._hints), ""
        )

    def _note_what_is_shown(self) -> None:
        """The diffs show much of the reference, to one who may have yet to write it."""
        challenge, store = self.question.challenge, self.sitting.store
        standing = Progress.of([challenge], store.record.attempts(), 0).standings[0]
        is_shown = self.state != "open" and not self.workspace.is_handout
        sitting = Sitting(store, challenge.id)
        if is_shown and spoils(store.record, standing) and not sitting.round.saw_reference:
            sitting.add(events.Revealed())


def set_tests(workspace: Workspace, challenge: Challenge | None, plain: bool = False) -> Path:
    """Without a challenge, one that has been passed if there is one, and has had no tests yet."""
    if challenge is None:
        tested = [tests.call.challenge for _, tests in Tests.all_in(workspace, 100)]
        standings = (s for s in workspace.progress().standings if not s.challenge.install_advice)
        challenge = min(
            standings, key=lambda s: (tested.count(s.challenge.id), not s.passes)
        ).challenge
    if advice := challenge.install_advice:
        raise DrillsError(advice)
    if not targets_in(TestsTask.on(challenge).base):
        raise DrillsError(f"{challenge.id} has no wrong answer to catch. Add some to wrong.toml.")
    return Tests.write(workspace, challenge.id, plain, challenge=challenge.id)


class WritingTests(Kind):
    exercise = Tests

    def summary(self, workspace: Workspace, progress: Progress) -> Summary:
        past = list(Tests.all_in(workspace, _MOST_LISTED))
        passed = sum(tests.sitting.round.passed for _, tests in past)
        body: list[Block] = [Text(_ABOUT), buttons(Button("Write tests", "tests.set"))]
        body += [Table(["for", "caught"], [_row(*one) for one in past])] * bool(past)
        listed = [
            {"name": t.name, "challenge": t.call.challenge, "best_score": _best(t)} for _, t in past
        ]
        return Summary(
            line=f"Tests: {passed} of {len(past)} passed." if past else "",
            step=Button("Write tests", "tests.set"),
            tab=Tab("tests", "Write the tests", body),
            json={"tests": listed},
            done=passed,
        )

    def offer(self, challenge: Challenge) -> Button | None:
        has_wrong_answers = (challenge.folder / "wrong.toml").exists()
        return Button("Write its tests", "tests.set", challenge.id) if has_wrong_answers else None

    def act(self, workspace: Workspace, action: str, value: str) -> Outcome:
        return set_tests(workspace, workspace.catalog[value] if value else None)

    def task(self, challenge: Challenge) -> TestsTask:
        return TestsTask.on(challenge)

    def hand_out(self, workspace: Workspace, assigned: Challenge, student: str) -> None:
        if isinstance(assigned, TestsTask):
            Tests.hand_out(workspace, assigned, challenge=assigned.base.id)


KIND = WritingTests()


def _described(mistake: Mistake) -> str:
    return f"`{mistake.rule}`: {mistake.name}"


def _best(tests: Tests) -> float | None:
    return max((attempt.score for attempt in tests.attempts(tests.question)), default=None)


def _row(path: Path, tests: Tests) -> list[Line]:
    best = _best(tests)
    score = Span("○ not checked", tone="not_started")
    if best is not None:
        score = Span(f"{best:g}%", tone="passed" if best >= PASS_MARK else "failed")
    return [Span(tests.question.challenge.title, opens=path.as_posix()), score]
