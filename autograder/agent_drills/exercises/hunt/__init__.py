"""A bug hunt: working code with one bug, a user's report, and a short clock."""

import glob
from dataclasses import replace
from pathlib import Path
from typing import Literal

from agent_drills.basics.text import count
from agent_drills.errors import DrillsError
from agent_drills.exercises.exercise import Outcome, Tab
from agent_drills.exercises.hunt.bugs import Bug, bugs_of
from agent_drills.exercises.hunt.choosing import PastHunt, choose_bug, past_hunts, spoils
from agent_drills.exercises.hunt.question import BugQuestion
from agent_drills.exercises.hunt.setting import HuntSetting
from agent_drills.exercises.hunt.task import HuntTask
from agent_drills.exercises.kind import Kind, Summary
from agent_drills.exercises.one_off import OneOff
from agent_drills.grading.challenge import Challenge
from agent_drills.practice import events
from agent_drills.practice.progress import Progress
from agent_drills.practice.sitting import Sitting
from agent_drills.views.blocks import Block, Button, Line, Span, Table, Text, View, buttons
from agent_drills.views.wording import clock
from agent_drills.workspace.files import Work, Workspace
from agent_drills.workspace.pages import page

_MOST_LISTED = 30
_ABOUT = (
    "Working code with one bug, a user's report and a short clock. It is set in a challenge that "
    "you have passed, where you missed a rule if possible."
)
_UNKNOWN = "This hunt was set in another workspace, and only that one can show its bug."
_GIVE_UP = Button(
    "Give up, and show the bug",
    "end",
    confirm="The clock stops, and a bug that you were shown does not count as found.",
    consent="Show it",
)


class Hunt(OneOff):
    kind = "hunt"
    call_type = HuntSetting
    starts_on_opening = True  # The work is reading, so the first edit would be too late.
    ended_words = "Gave up"
    check_advice = (
        "Check shows which rules fail, and on what input. Try to reproduce the report yourself "
        "first, as you would in an interview."
    )

    def ask(self) -> list[BugQuestion]:
        self.question = BugQuestion.of(self.sitting, self.workspace.catalog, self.call.bug)
        return [self.question]

    def intro(self, suffix: str) -> str:
        return page(
            "intro", __package__, question=self.question, suffix=suffix, back=self.to_the_start
        )

    @property
    def state(self) -> Literal["open", "passed", "ended"]:
        return "ended" if self.sitting.round.saw_reference else super().state

    def tabs(self, work: Work) -> list[Tab]:
        report, verdict = super().tabs(work)
        if self.workspace.is_handout:
            return [replace(report, title="Report"), verdict]
        bug = self.outcome()
        if not self.question.bug:
            bug = [Text(f"{_UNKNOWN} Check still works.", "quiet")]
        elif self.state == "open":
            bug = [buttons(_GIVE_UP)]
        last = Tab("bug", "The bug", bug, question=self.question, in_widget=True)
        return [replace(report, title="Report"), verdict, last]

    def after_verdict(self) -> View:
        is_offered = self.state != "open" and not self.workspace.is_handout
        return [buttons(Button("Another hunt", "hunt.set"))] if is_offered else []

    def end(self, work: Work) -> None:
        """Give up. It can still be mended, but does not count as found."""
        if self.workspace.is_handout:
            raise DrillsError("This is a course's handout, which shows no bug.")
        if not self.question.bug:
            raise DrillsError(_UNKNOWN)
        if self.state == "open":
            self.sitting.add(events.Revealed(), events.Paused())

    def outcome(self) -> View:
        mends = [a.code for a in self.attempts(self.question) if a.status == "passed"]
        return [] if self.state == "open" else self.question.finding(mends[-1] if mends else None)


def set_hunt(
    workspace: Workspace, challenge: Challenge | None = None, plain: bool = False
) -> tuple[Path, Bug, bool]:
    """Gives its file, its bug, and whether that counts as seeing the challenge's reference."""
    progress, record = workspace.progress(), workspace.store.record
    bug = choose_bug(record, progress, challenge)
    path = Hunt.write(workspace, bug.challenge, plain, bug=bug.key)
    if spoiled := spoils(record, progress.standing_of(bug.challenge)):
        Sitting(workspace.store, bug.challenge).add(events.Revealed())
    return path, bug, spoiled


class Hunts(Kind):
    exercise = Hunt

    def summary(self, workspace: Workspace, progress: Progress) -> Summary:
        hunts = past_hunts(workspace.store.record)
        found = sum(hunt.found for hunt in hunts)
        words = f"{found} of {count(len(hunts), 'bug')} found" if hunts else "none yet"
        body: list[Block] = [Text(_ABOUT), buttons(Button("New bug hunt", "hunt.set"))]
        if hunts:
            rows = [_row(hunt, workspace) for hunt in hunts[::-1][:_MOST_LISTED]]
            body += [Text(words, "heading"), Table(["in", "outcome", "bug"], rows, layout="list")]
        line: Line = [f"Bug hunts: {words}.", Span("", in_terminal=" `drills hunt` sets one.")]
        return Summary(
            line=line if progress.passed or hunts else "",
            step=Button("Bug hunt", "hunt.set"),
            tab=Tab("hunts", "Bug hunts", body),
            json={"hunts": list(map(_as_json, hunts))},
            done=sum(hunt.mend is not None for hunt in hunts),
        )

    def offer(self, challenge: Challenge) -> Button | None:
        return Button("Hunt a bug in it", "hunt.set", challenge.id) if bugs_of(challenge) else None

    def act(self, workspace: Workspace, action: str, value: str) -> Outcome:
        return set_hunt(workspace, workspace.catalog[value] if value else None)[0]

    def assigned(self, challenge: Challenge) -> HuntTask:
        return HuntTask.on(challenge)

    def hand_out(self, workspace: Workspace, assigned: Challenge, student: str) -> None:
        if isinstance(assigned, HuntTask):
            Hunt.hand_out(workspace, assigned, bug=assigned.variant_for(student))


KIND = Hunts()


def _row(hunt: PastHunt, workspace: Workspace) -> list[Line]:
    """With a link to its notebook, which may be another exercise's, unless that has been moved."""
    folder, name = workspace.folder, glob.escape(hunt.round.subject)
    titles = {challenge.id: challenge.title for challenge in workspace.catalog.known}
    title = titles.get(hunt.bug.challenge, hunt.bug.challenge)
    files = (path.relative_to(folder) for path in folder.glob(f"*s/{name}.ipynb"))
    outcome = Span("○ not mended", tone="not_started")
    if hunt.found and hunt.mend:
        taken = f" in {clock(hunt.mend.seconds)}" if hunt.mend.seconds else ""
        outcome = Span(f"✓ found{taken}", tone="passed")
    elif hunt.gave_up:
        outcome = Span("gave up, then mended" if hunt.mend else "gave up", tone="error")
    return [
        Span(title, opens=next((file.as_posix() for file in files), "")),
        outcome,
        Span(hunt.bug.name if hunt.mend or hunt.gave_up else hunt.bug.symptom, markdown=True),
    ]


def _as_json(hunt: PastHunt) -> dict[str, object]:
    return {
        "name": hunt.round.subject,
        "challenge": hunt.bug.challenge,
        "attempts": len(hunt.checks),
        "mended": hunt.mend is not None,
        "found": hunt.found,
        "gave_up": hunt.gave_up,
        "seconds": hunt.mend and hunt.mend.seconds,
    }
