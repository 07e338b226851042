"""`drills new` and `drills audit`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

import click

from agent_drills.cli.options import challenges_option, jobs_option

T = TypeVar("T")


@click.command()
@click.argument("challenge_id", metavar="ID")
@click.option(
    "--in",
    "parent",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The folder of your challenges. It is made if need be.",
)
@click.option("--project", is_flag=True, help="One whose starter is a repository.")
def new(challenge_id: str, parent: Path, project: bool) -> None:
    """Write a small working challenge, to make your own from."""
    from agent_drills.authoring.drafting import draft_challenge

    folder = draft_challenge(challenge_id, parent, project)
    quoted = f'"{parent}"' if " " in str(parent) else parent
    click.echo(f"Wrote {folder}. Make it yours, starting with challenge.toml, and prove it with:")
    click.echo(f"  drills audit {challenge_id} --challenges {quoted}{' --mutants' * (not project)}")


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--mutants", is_flag=True, help="Also run mutants of each reference. Slower.")
@click.option("--details", is_flag=True, help="Say which other rules each sample answer loses.")
@challenges_option
@jobs_option
def audit(
    ids: tuple[str, ...],
    mutants: bool,
    details: bool,
    own_folders: tuple[Path, ...],
    jobs: int | None,
) -> None:
    """Prove that checks pass right answers and fail wrong ones.

    Audits the challenges named, or all of them. Exits with 1 if it finds a fault.
    """
    from agent_drills.authoring.audit import audit_challenges
    from agent_drills.authoring.report import audit_report
    from agent_drills.grading.challenge import load_catalog

    catalog = load_catalog(own_folders)
    for note in catalog.notes:
        click.echo(note, err=True)
    audits = audit_challenges(
        catalog, ids, mutants=mutants, details=details, jobs=jobs, progress=_progress_bar
    )
    click.echo(audit_report(audits))
    if any(audit.faults for audit in audits):
        raise SystemExit(1)


def _progress_bar(items: Iterable[T], description: str, total: int) -> Iterable[T]:
    from rich.console import Console
    from rich.progress import track

    console = Console(stderr=True)
    hidden = not console.file.isatty()
    return track(items, description, total, console=console, transient=True, disable=hidden)
