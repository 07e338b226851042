"""`drills mock`."""

from pathlib import Path

import click

from agent_drills.basics.text import count
from agent_drills.cli.editor import format_option, in_plain_files, open_folder, say_where
from agent_drills.cli.options import challenges_option, workspace_argument
from agent_drills.cli.workspace import open_workspace
from agent_drills.errors import DrillsError
from agent_drills.exercises.mock import Interview, set_mock


@click.command()
@workspace_argument
@click.option("--minutes", type=click.IntRange(1, 600), default=45, show_default=True)
@click.option("--end", is_flag=True, help="End the mock in DIR, or the latest, and score it.")
@format_option
@challenges_option
def mock(
    folder: Path | None, minutes: int, end: bool, suffix: str | None, own_folders: tuple[Path, ...]
) -> None:
    """Write a mock interview: weak challenges first, one clock, no help.

    If you answer in plain files it is plain files too, and --end gives its scorecard.
    """
    if not end:
        workspace = open_workspace(folder, own_folders)
        path, size = set_mock(workspace, minutes, in_plain_files(workspace, suffix))
        click.echo(f"{count(size, 'challenge')} in {minutes} minutes.")
        say_where(path)
        return
    place = open_folder(folder, own_folders)
    if not place.one_off and (manifests := sorted(place.path.glob("mocks/*/mock.toml"))):
        place = open_folder(manifests[-1].parent, own_folders)
    if not isinstance(place.one_off, Interview):
        raise DrillsError("There is no mock interview of plain files here. End a notebook's in it.")
    place.end(place.one_off)
