"""`drills status`, `drills next` and `drills route`."""

import json
from pathlib import Path

import click

from agent_drills.cli.options import challenges_option, workspace_argument
from agent_drills.cli.workspace import id_and_folder, open_workspace, show
from agent_drills.exercises.home import Home
from agent_drills.exercises.overview import Overview, follow_route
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
        show(Home(overview).status())
        click.echo()
        _advise(overview, folder)


@click.command("next")
@workspace_argument
@challenges_option
def next_up(folder: Path | None, own_folders: tuple[Path, ...]) -> None:
    """Say what to do next: a review that is due, or something new."""
    _advise(Overview(open_workspace(folder, own_folders)), folder)


@click.command()
@click.argument("route_id", metavar="[ID]", required=False)
@workspace_argument
@challenges_option
def route(route_id: str | None, folder: Path | None, own_folders: tuple[Path, ...]) -> None:
    """Show the route that you follow, or follow another."""
    route_id, folder = id_and_folder(route_id, folder)
    workspace = open_workspace(folder, own_folders)
    if route_id:
        follow_route(workspace, route_id)
    overview = Overview(workspace)
    show(Home(overview).route())
    click.echo(f"\nTo follow another: drills route {'|'.join(r.id for r in overview.routes)}")


def _advise(overview: Overview, given: Path | None) -> None:
    show(Home(overview).advice())
    advice, where = overview.progress.advice, f" {given}" if given else ""
    if advice.challenge is None:
        click.echo(f"  drills {advice.action}{where}")
        return
    if advice.action == "review":
        click.echo(f"  drills reset {advice.challenge.id}{where}")
    for path in answer_files(overview.workspace.folder, advice.challenge):
        click.echo(f"  {path}")
