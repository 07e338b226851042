"""`drills project`."""

from pathlib import Path

import click

from agent_drills.cli.options import challenges_option
from agent_drills.cli.workspace import catalog_here, open_workspace, remember_own_folders
from agent_drills.exercises.project import set_project
from agent_drills.exercises.project.folders import project_in
from agent_drills.workspace.files import Workspace, is_workspace


@click.command()
@click.argument("project_id", metavar="ID")
@click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(file_okay=False, path_type=Path)
)
@challenges_option
def project(project_id: str, folder: Path | None, own_folders: tuple[Path, ...]) -> None:
    """Write a project: a small repository to work in.

    In a workspace it goes into projects/ID. Any other DIR becomes the project itself. Run again,
    it changes nothing.
    """
    catalog, workspace = catalog_here(own_folders)
    if folder:
        is_inside = is_workspace(folder) and not project_in(folder)
        workspace = open_workspace(folder, own_folders) if is_inside else None
    if workspace and not project_in(workspace.folder):
        path = set_project(workspace, workspace.catalog[project_id])
    else:
        workspace = Workspace(folder or Path(project_id), catalog)
        path = set_project(workspace, catalog[project_id], workspace.folder)
    if not (chosen := workspace.catalog[project_id]).is_bundled:
        remember_own_folders(workspace.folder, (chosen.folder,))
    click.echo(f"{chosen.title}: par {chosen.par_minutes} minutes. Read {path / 'TASK.md'} first.")
    click.echo(f"Work with `drills lab {path}`, or in your editor with `drills watch {path}`.")
    click.echo(path)
