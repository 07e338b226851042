"""`drills hint`, `solution`, `reset` and `history`."""

from pathlib import Path

import click

from agent_drills.cli.editor import open_folder
from agent_drills.cli.options import challenges_option, workspace_argument
from agent_drills.cli.workspace import catalog_here, id_and_folder, open_workspace, show
from agent_drills.errors import DrillsError
from agent_drills.exercises.challenge import Drill
from agent_drills.exercises.challenge.other_ways import other_ways
from agent_drills.exercises.challenge.views import history_table
from agent_drills.grading.answers import answer_from_files
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.program import write_folder
from agent_drills.grading.projects import reference_files
from agent_drills.practice import events
from agent_drills.practice.sitting import Sitting
from agent_drills.views.blocks.text import as_text
from agent_drills.workspace import again
from agent_drills.workspace.calls import ChallengeCall
from agent_drills.workspace.files import answer_files

_id_argument = click.argument("challenge_id", metavar="[ID]", required=False)


@click.command()
@_id_argument
@workspace_argument
@challenges_option
def hint(challenge_id: str | None, folder: Path | None, own_folders: tuple[Path, ...]) -> None:
    """Open a challenge's next hint."""
    challenge_id, folder = id_and_folder(challenge_id, folder)
    exercise, question = open_folder(folder, own_folders, challenge_id).asking(challenge_id)
    opened, hints = exercise.open_hint()
    for number, text in enumerate(hints[:opened], start=1):
        click.echo(f"Hint {number} of {len(hints)}: {text}\n")
    if not hints:
        what = "level" if question.challenge.levels else "challenge"
        click.echo(f"This {what} has no hints{' yet' * bool(question.mark)}.", err=True)


@click.command()
@_id_argument
@click.option("--debrief", is_flag=True, help="Print the debrief after it.")
@click.option("--other-ways", "ways", is_flag=True, help="Print right answers of other designs.")
@click.option("--out", type=click.Path(path_type=Path), help="A new folder, for a project's.")
@challenges_option
def solution(
    challenge_id: str | None,
    debrief: bool,
    ways: bool,
    out: Path | None,
    own_folders: tuple[Path, ...],
) -> None:
    """Print a challenge's reference solution.

    In a workspace that records progress, the reference then counts as seen.
    """
    catalog, workspace = catalog_here(own_folders)
    challenge = catalog[challenge_id] if challenge_id else _asked_here(own_folders)
    if workspace and workspace.is_handout:
        raise DrillsError("This is a course's handout, which shows no reference.")
    text = _as_a_folder(challenge, out) if challenge.is_project else challenge.reference
    if ways:
        text = click.unstyle(as_text(other_ways(challenge, folded=False))) + "\n"
    text += f"\n\n{challenge.debrief}" if debrief else ""
    if workspace and workspace.store.path.exists():
        Sitting(workspace.store, challenge.id).add(events.Revealed())
    click.echo(text.encode(), nl=False)  # As bytes, so that it is UTF-8 wherever it is sent.


@click.command()
@_id_argument
@workspace_argument
@challenges_option
def reset(challenge_id: str | None, folder: Path | None, own_folders: tuple[Path, ...]) -> None:
    """Keep your answer in the history, and bring back the starter."""
    challenge_id, folder = id_and_folder(challenge_id, folder)
    place = open_folder(folder, own_folders, challenge_id)
    if place.one_off and place.is_one_answer:
        click.echo(place.asking(challenge_id)[0].again())
        return
    if challenge_id is None:
        raise click.UsageError("Name the challenge to reset.")
    drill = Drill(place.workspace, ChallengeCall.of(challenge_id))
    paths = _answer_files(drill)
    again.reset(drill.sitting.store, drill.challenge, paths)
    where = f" {folder}" if folder else ""
    _report(paths, f"is blank again. `drills history {drill.name}{where}` has your answer.")


@click.command()
@click.argument("challenge_id", metavar="ID")
@workspace_argument
@click.option(
    "--show", "shown", type=click.IntRange(1), metavar="N", help="Print attempt N's code."
)
@click.option("--restore", type=click.IntRange(1), metavar="N", help="Make attempt N your answer.")
@challenges_option
def history(
    challenge_id: str,
    folder: Path | None,
    shown: int | None,
    restore: int | None,
    own_folders: tuple[Path, ...],
) -> None:
    """List your attempts at a challenge, and show or restore one."""
    drill = Drill(open_workspace(folder, own_folders), ChallengeCall.of(challenge_id))
    if drill.challenge.is_project:
        raise DrillsError("A project's Checks are in its panel. For its code, use git.")
    drill.sitting.store.read()
    if shown:
        click.echo(drill.attempt(shown).code.encode(), nl=False)
    if restore:
        paths = _answer_files(drill)
        again.restore(drill.sitting.store, drill.challenge, paths, drill.attempt(restore))
        _report(paths, f"holds attempt {restore}. What it held is in the history.")
    if not drill.history:
        click.echo(f"There are no attempts at {drill.name} yet.")
    elif not (shown or restore):
        show([history_table(drill.challenge, drill.history)])
        click.echo("\n--show N prints one, and --restore N brings it back.")


def _asked_here(own_folders: tuple[Path, ...]) -> Challenge:
    return open_folder(None, own_folders).asking(None)[1].challenge


def _as_a_folder(project: Challenge, out: Path | None) -> str:
    files = reference_files(project)
    if out is None:
        return answer_from_files(project, files, "").code
    if out.exists():
        raise DrillsError(f"{out} exists already. Name a new folder.")
    write_folder(files, out)
    return f"The reference is in {out}.\n"


def _answer_files(drill: Drill) -> list[Path]:
    folder, challenge = drill.workspace.folder, drill.challenge
    if paths := answer_files(folder, challenge):
        return paths
    raise DrillsError(f"{folder} has no {challenge.stem} file. `drills init` writes a new one.")


def _report(paths: list[Path], what: str) -> None:
    for path in paths:
        click.echo(f"{path} {what}")
        if path.suffix == ".ipynb":
            click.echo("If it is open, reload it from disk.")
