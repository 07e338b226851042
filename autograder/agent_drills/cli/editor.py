"""`drills check` and `drills watch`: any exercise, in a folder of saved files."""

import pdb
import time
import traceback
from bdb import BdbQuit
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

from agent_drills.basics.text import printable
from agent_drills.cli.options import challenges_option, workspace_argument
from agent_drills.cli.workspace import finish_recording, id_and_folder, open_workspace, show
from agent_drills.errors import DrillsError, MachineError
from agent_drills.exercises.checker import checker
from agent_drills.exercises.exercise import UNTIMED, Exercise
from agent_drills.exercises.kind import exercise_types, kinds, open_exercise, setting_in
from agent_drills.exercises.one_off import OneOff
from agent_drills.exercises.question import Question, Verdict
from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Catalog
from agent_drills.grading.finding.folders import is_one_answer
from agent_drills.grading.results import Result
from agent_drills.workspace.files import Work, Workspace
from agent_drills.workspace.saves import answers_in_plain_files, read_work, saves, work_files
from agent_drills.workspace.scaffold import write_level


@click.command()
@click.argument("challenge_id", metavar="[ID]", required=False)
@workspace_argument
@click.option("--debug", is_flag=True, help="Then run the first check that fails here, under pdb.")
@click.option("--check", "wanted", metavar="NAME", help="Debug this check instead.")
@challenges_option
def check(
    challenge_id: str | None,
    folder: Path | None,
    debug: bool,
    wanted: str | None,
    own_folders: tuple[Path, ...],
) -> None:
    """Check an answer once, and record it.

    Without an ID: each answer that has changed since its last Check, or else the last one saved.
    The exit code is 1 unless they all pass.
    """
    challenge_id, folder = id_and_folder(challenge_id, folder)
    place = open_folder(folder, own_folders, challenge_id)
    asked = [place.asking(challenge_id)] if challenge_id else place.asked
    found, unreadable = place.read(work_files(place.path), asked)
    found = [one for one in found if one.answer.started or place.is_one_answer]
    if not found and not unreadable:
        what = asked[0][1].challenge.id if challenge_id else "any challenge"
        click.echo(f"{place.path} has no answer to {what} yet. Write one, and save it.")
    passes = []
    for one in [one for one in found if one.changed] or found[-1:]:
        verdict = place.check(one, offer_debugging=not (debug or wanted))
        passes.append(verdict.result.status == "passed")
        if debug or wanted:
            _debug(one.answer, verdict.result, wanted)
    if unreadable or not passes or not all(passes):
        raise SystemExit(1)


def _debug(answer: Answer, result: Result, wanted: str | None) -> None:
    from agent_drills.grading.replay import check_to_replay, replay  # It imports pytest.

    try:
        check = check_to_replay(result, wanted)
    except DrillsError as error:
        if wanted:
            raise
        click.echo(printable(str(error)))
        return
    click.secho(printable(f"\nRunning the check: {check.name}"), bold=True)
    click.secho("It stops where it fails, at a breakpoint() in your code, or on Ctrl-C.", dim=True)
    file = Path(answer.source).resolve()
    if file.is_dir():
        click.secho("It runs on a copy of the folder.", dim=True)
    filenames = {file.name: str(file)} if file.suffix == ".py" else {}
    if (raised := replay(answer, result, check, filenames)) is None:
        click.echo("This check passes.")
    elif not isinstance(raised, BdbQuit):
        traceback.print_exception(raised)
        pdb.post_mortem(raised.__traceback__)


@click.command()
@workspace_argument
@click.option("--start", "timed", metavar="ID", help="Run this challenge's clock while watching.")
@challenges_option
def watch(folder: Path | None, timed: str | None, own_folders: tuple[Path, ...]) -> None:
    """Check each Python file when you save it in your editor.

    It begins with the files that have changed since their last Check. In the folder of a mock
    interview or a bug hunt it starts that clock.
    """
    place = open_folder(folder, own_folders, timed)
    exercise = place.asking(timed)[0] if timed else None
    if place.one_off:
        exercise = place.one_off if place.one_off.state == "open" else None
    try:
        place.watch(exercise)
    except KeyboardInterrupt:
        if exercise and not exercise.counts_time_away:
            place.workspace.store.refresh()
            exercise.sitting.stop_clock()


class Found(NamedTuple):
    exercise: Exercise
    question: Question
    answer: Answer
    work: Work

    @property
    def changed(self) -> bool:
        return self.exercise.has_changed(self.question, self.answer)


class Folder:
    """A workspace, or the folder of one exercise in it."""

    def __init__(self, path: Path, workspace: Workspace) -> None:
        self.workspace = workspace
        setting = setting_in(path)
        self.path = path if setting else workspace.folder
        self.one_off = open_exercise(workspace, setting) if setting else None
        calls = (call for one in exercise_types().values() for call in one.always_in(workspace))
        exercises = [self.one_off] if self.one_off else [open_exercise(workspace, c) for c in calls]
        self.is_one_answer = bool(setting) and is_one_answer(self.path)
        self.asked = [(exercise, q) for exercise in exercises for q in exercise.questions]

    def asking(self, challenge_id: str | None) -> tuple[Exercise, Question]:
        """A folder that has one question needs no id."""
        if challenge_id is None:
            if len(self.asked) != 1:
                raise DrillsError("Name a challenge. `drills list` has their ids.")
            return self.asked[0]
        challenges = tuple(question.challenge for _, question in self.asked)
        return self.asked[challenges.index(Catalog(challenges)[challenge_id])]

    def read(
        self, paths: list[Path], asked: Sequence[tuple[Exercise, Question]]
    ) -> tuple[list[Found], bool]:
        """The answers in the order of their files, and whether an answer's file is unreadable."""
        self.workspace.store.refresh()
        if self.is_one_answer:
            work = self._work()
            return [Found(e, q, q.answer_in(work), work) for e, q in asked], False
        work, faults = read_work(paths, [question.challenge for _, question in asked])
        stems = {question.challenge.stem for _, question in asked}
        unreadable = [path for path in faults if path.stem in stems]
        for path in unreadable:
            click.echo(f"{path}: {faults[path]}")
        found = [Found(exercise, q, q.answer_in(work), work) for exercise, q in asked]
        in_order = [one for path in paths for one in found if one.answer.source == str(path)]
        return in_order, bool(unreadable)

    def check(self, found: Found, offer_debugging: bool = True) -> Verdict:
        """Prints the verdict."""
        exercise, question, answer, work = found
        exercise.recognise(work)
        verdict = exercise.check(question, answer, work)
        click.echo()
        show(verdict.view)
        if offer_debugging and verdict.offers_debugging:
            where = "" if self.path == Path() else f" {self.path}"
            click.secho(
                f"To debug it: drills check {question.challenge.id}{where} --debug", dim=True
            )
        for level in verdict.opened:
            path = write_level(self.path, question.challenge, level, question.shows_stretch)
            click.echo(f"\nLevel {level} is also in {path}.")
        if exercise.sitting.seconds:
            click.echo(exercise.time_words)
            if question.challenge.id in exercise.sitting.round.untimed:
                click.echo(UNTIMED)
        return verdict

    def watch(self, timed: Exercise | None) -> None:
        """Until Ctrl-C. The clock of `timed` runs meanwhile."""
        checker().warm_up((timed or self.asked[0][0]).questions[0])
        last_saved: float | None = None
        for saved in saves(self.path, self.is_one_answer):
            is_first = last_saved is None
            if timed and last_saved and time.monotonic() - last_saved < timed.limit_minutes * 60:
                timed.sitting.be_present()  # After longer, it is not known that anybody works.
            if not (saved or is_first):
                continue
            found, _ = self.read(work_files(self.path, [".py"]) if is_first else saved, self.asked)
            for one in found:
                try:
                    if one.changed or not is_first:
                        self.check(one)
                except MachineError as error:
                    click.echo(f"{one.answer.source} was not checked. {error}", err=True)
            if timed and is_first:  # Only now: what had changed was written with no clock.
                timed.start(self._work())
                click.echo(f"The clock runs. {timed.time_words}")
            finish_recording(self.workspace)
            where = "this folder" if self.path == Path() else self.path
            click.secho(f"Watching {where}. Save to check; Ctrl-C stops.", dim=True)
            last_saved = time.monotonic()

    def end(self, exercise: Exercise) -> None:
        exercise.end(self._work())
        show(exercise.outcome())

    def _work(self) -> Work:
        if isinstance(self.one_off, OneOff):
            return self.one_off.work_in(self.path)
        return read_work(work_files(self.path), [q.challenge for _, q in self.asked])[0]


def open_folder(
    folder: Path | None, own_folders: tuple[Path, ...], challenge_id: str | None = None
) -> Folder:
    """In a workspace, the challenge that is named may have a folder of its own."""
    path, workspace = folder or Path(), open_workspace(folder, own_folders)
    if challenge_id and not setting_in(path):
        challenge = workspace.catalog[challenge_id]
        for own in filter(None, (k.folder_for(workspace, challenge) for k in kinds().values())):
            if not setting_in(path := own):
                raise DrillsError(f"{workspace.folder} has no {challenge.id} yet.")
    return Folder(path, workspace)


format_option = click.option(
    "--format",
    "suffix",
    type=click.Choice(["ipynb", "py"]),
    help="A notebook, or plain files.  [default: as your latest answer]",
)


def in_plain_files(workspace: Workspace, suffix: str | None) -> bool:
    return suffix == "py" if suffix else answers_in_plain_files(workspace)


def say_where(path: Path) -> None:
    """For a one-off exercise that has just been written."""
    if path.is_dir():
        click.echo(f"Start the clock with `drills watch {path}`, and then open:")
        click.echo(path / "README.md")
    else:
        click.echo(f"Open it in JupyterLab:\n{path}")
