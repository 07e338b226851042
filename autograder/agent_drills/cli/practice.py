"""`drills status` and `drills next`."""

import json
from pathlib import Path

import click

from agent_drills.cli.options import challenges_option, workspace_argument
from agent_drills.cli.workspace import open_workspace, show
from agent_drills.exercises.overview import Overview
from agent_drills.workspace.files import answer_files


@click.command()
@workspace_argument
@click.option("--json", "as_json", is_flag=True, help="Print it as JSON.")
@challenges_option
def status(folder: Path | None, as_json: bool, own_folders: tuple[Path, ...]) -> None:
    """Show your progress, best times and weak rules."""
    overview = Overview(open_workspace(folder, own_folders))
    if as_json:
        click.echo(json.dumps(overview.as_json(), indent=2))
    else:
        show(overview.status())
        click.echo()
        _advise(overview, folder)


@click.command("next")
@workspace_argument
@challenges_option
def next_up(folder: Path | None, own_folders: tuple[Path, ...]) -> None:
    """Say what to do next: a review that is due, or something new."""
    _advise(Overview(open_workspace(folder, own_folders)), folder)


def _advise(overview: Overview, given: Path | None) -> None:
    show(overview.advice())
    advice, where = overview.progress.advice, f" {given}" if given else ""
    if advice.challenge is None:
        click.echo(f"  drills {advice.action}{where}")
        return
    if advice.action == "review":
        click.echo(f"  drills reset {advice.challenge.id}{where}")
    for path in answer_files(overview.workspace.folder, advice.challenge):
        click.echo(f"  {path}")
