"""`drills tests`."""

from pathlib import Path

import click

from agent_drills.cli.editor import format_option, in_plain_files, open_folder, say_where
from agent_drills.cli.options import challenges_option, workspace_argument
from agent_drills.cli.workspace import id_and_folder, open_workspace
from agent_drills.errors import DrillsError
from agent_drills.exercises.tests import Tests, set_tests


@click.command()
@click.argument("challenge_id", metavar="[ID]", required=False)
@workspace_argument
@click.option("--show", is_flag=True, help="Give up the tests in DIR, and print the survivors.")
@format_option
@challenges_option
def tests(
    challenge_id: str | None,
    folder: Path | None,
    show: bool,
    suffix: str | None,
    own_folders: tuple[Path, ...],
) -> None:
    """Write a challenge's tests, which must catch wrong answers.

    You get its statement and no implementation. Without an ID, it is one that you have passed.
    """
    challenge_id, folder = id_and_folder(challenge_id, folder)
    if show:
        place = open_folder(folder, own_folders)
        if not isinstance(place.one_off, Tests):
            raise DrillsError("Name a folder of tests. A notebook has a button for this.")
        place.end(place.one_off)
        return
    workspace = open_workspace(folder, own_folders, may_be_new=True)
    challenge = workspace.catalog[challenge_id] if challenge_id else None
    say_where(set_tests(workspace, challenge, in_plain_files(workspace, suffix)))
