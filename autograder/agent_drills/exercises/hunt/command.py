"""`drills hunt`."""

from pathlib import Path

import click

from agent_drills.basics.text import one_line
from agent_drills.cli.editor import format_option, in_plain_files, open_folder, say_where
from agent_drills.cli.options import challenges_option, workspace_argument
from agent_drills.cli.workspace import id_and_folder, open_workspace
from agent_drills.errors import DrillsError
from agent_drills.exercises.hunt import Hunt, set_hunt


@click.command()
@click.argument("challenge_id", metavar="[ID]", required=False)
@workspace_argument
@click.option("--show", is_flag=True, help="Give up the hunt in DIR, and print its bug.")
@format_option
@challenges_option
def hunt(
    challenge_id: str | None,
    folder: Path | None,
    show: bool,
    suffix: str | None,
    own_folders: tuple[Path, ...],
) -> None:
    """Write a bug hunt: working code, one bug, and a short clock.

    Without an ID it is in a challenge that you have passed, by the rules that you missed.
    In one that you have yet to pass, it counts as seeing the reference.
    """
    challenge_id, folder = id_and_folder(challenge_id, folder)
    if show:
        place = open_folder(folder, own_folders)
        if not isinstance(place.one_off, Hunt):
            raise DrillsError(
                "Name the folder of a hunt of plain files. A notebook's hunt has a button for this."
            )
        place.end(place.one_off)
        return
    workspace = open_workspace(folder, own_folders)
    challenge = workspace.catalog[challenge_id] if challenge_id else None
    path, bug, spoiled = set_hunt(workspace, challenge, in_plain_files(workspace, suffix))
    click.secho(f"A bug in {bug.challenge}. A user reports:", bold=True)
    click.echo(f"  {one_line(bug.symptom)}\n")
    if spoiled:
        click.echo(f"You have yet to pass {bug.challenge}, so this counts as seeing its reference.")
    say_where(path)
