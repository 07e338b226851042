"""`drills init` and `drills lab`, and how every practice command finds its workspace."""

from pathlib import Path

import click

from agent_drills.basics.text import count
from agent_drills.cli.options import challenges_option
from agent_drills.exercises.kind import setting_in, workspace_around
from agent_drills.grading.challenge import Catalog, load_catalog
from agent_drills.grading.trust import trust
from agent_drills.views.blocks import View
from agent_drills.views.blocks.text import as_text
from agent_drills.workspace.files import Workspace, default_workspace, find_workspace, is_workspace
from agent_drills.workspace.lab import open_lab
from agent_drills.workspace.scaffold import write_notebooks, write_plain_files
from agent_drills.workspace.settings import Contents, load_contents, save_settings


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--format",
    "kind",
    type=click.Choice(["ipynb", "py"]),
    default="ipynb",
    show_default=True,
    help="Notebooks, or plain files for an editor.",
)
@click.option(
    "--install",
    metavar="URL",
    help="Begin each notebook with a cell that installs agent-drills from here, as Colab needs.",
)
@challenges_option
def init(folder: Path, kind: str, install: str | None, own_folders: tuple[Path, ...]) -> None:
    """Write the challenges into a folder, or refresh them.

    Run again, it renews the statements and adds new challenges, and keeps all of your work.
    The folder remembers --challenges and --install.
    """
    if install and kind == "py":
        raise click.UsageError("--install is for notebooks, and not for --format py.")
    _write(folder, kind, own_folders, install)
    click.echo(f"Next: drills {'watch' if kind == 'py' else 'lab'} {folder}")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", metavar="[DIR] [JUPYTER OPTIONS]", nargs=-1, type=click.UNPROCESSED)
@challenges_option
def lab(arguments: tuple[str, ...], own_folders: tuple[Path, ...]) -> None:
    """Open the challenges in JupyterLab.

    DIR is written or refreshed first. By default it is this folder if that is a workspace, and
    else `notebooks`. Other options, such as --port 9000 or --no-browser, go to JupyterLab.
    """
    named = bool(arguments) and not arguments[0].startswith("-")
    folder = Path(arguments[0]) if named else default_workspace()
    if setting := setting_in(folder):
        workspace = workspace_around(setting, folder)
        first = folder.resolve().relative_to(workspace.resolve()) / "README.md"
        open_lab(workspace, arguments[named:], first.as_posix())
    _write(folder, "ipynb", own_folders)
    open_lab(folder, arguments[named:])


def open_workspace(
    folder: Path | None, own_folders: tuple[Path, ...], may_be_new: bool = False
) -> Workspace:
    """The one that a command is to work in. The folder of an exercise in it stands for it."""
    here = folder or Path()
    if setting := setting_in(here):
        found = workspace_around(setting, here)
    elif may_be_new and folder and not (folder.exists() and any(folder.iterdir())):
        _write(found := folder, "ipynb", own_folders)
    else:
        found = find_workspace(folder)
    workspace = Workspace(found, _contents_of(found, own_folders).catalog)
    click.get_current_context().call_on_close(lambda: finish_recording(workspace))
    return workspace


def finish_recording(workspace: Workspace) -> None:
    """Waits for a store that is locked, and says so if something stays unrecorded."""
    if workspace.store.has_waiting:
        workspace.store.refresh(patiently=True)
        if trouble := workspace.store.trouble:
            click.echo(trouble, err=True)


def catalog_here(own_folders: tuple[Path, ...]) -> tuple[Catalog, Workspace | None]:
    """For a command that needs no workspace, but uses the one that is here."""
    if is_workspace(folder := default_workspace()):
        workspace = open_workspace(folder, own_folders)
        return workspace.catalog, workspace
    catalog = load_catalog(own_folders)
    for note in catalog.notes:
        click.echo(note, err=True)
    return catalog, None


def id_and_folder(challenge_id: str | None, folder: Path | None) -> tuple[str | None, Path | None]:
    """For a command that takes `[ID] [DIR]`, and may have been given only the folder."""
    if challenge_id and folder is None:
        path = Path(challenge_id)
        # It is not enough that it exists: an own challenge's folder may have the name of its id.
        if path.name != challenge_id or is_workspace(path) or setting_in(path):
            return None, path
    return challenge_id, folder


def show(view: View) -> None:
    click.echo(as_text(view))


def remember_own_folders(workspace: Path, own_folders: tuple[Path, ...]) -> None:
    trust(own_folders)
    workspace.mkdir(parents=True, exist_ok=True)
    save_settings(workspace, load_contents(workspace, own_folders).settings)


def _contents_of(workspace: Path, own_folders: tuple[Path, ...]) -> Contents:
    contents = load_contents(workspace, own_folders)
    for note in contents.notes:
        click.echo(note, err=True)
    return contents


def _write(
    folder: Path, kind: str, own_folders: tuple[Path, ...], install: str | None = None
) -> None:
    contents = _contents_of(folder, own_folders)
    if own_folders:
        remember_own_folders(folder, own_folders)
    if kind == "py":
        changes = write_plain_files(folder, list(contents.catalog))
    else:
        changes = write_notebooks(folder, list(contents.catalog), install=install)
    for path, reason in changes.left_alone:
        click.echo(f"{path} is left as it is. {reason}", err=True)
    if changes.added or changes.refreshed:
        added = count(len(changes.added), "file")
        click.echo(f"{folder}: {added} added, {len(changes.refreshed)} refreshed.")
    else:
        click.echo(f"{folder}: nothing to add or refresh.")
