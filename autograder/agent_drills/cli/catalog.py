"""`drills list`."""

import json
from itertools import groupby
from pathlib import Path

import click

from agent_drills.cli.options import challenges_option
from agent_drills.cli.workspace import catalog_here


@click.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print them, with their rules, as JSON.")
@challenges_option
def list_challenges(as_json: bool, own_folders: tuple[Path, ...]) -> None:
    """List the challenges."""
    catalog, _ = catalog_here(own_folders)
    if as_json:
        keys = {"id", "title", "summary", "track", "par_minutes", "limit_minutes", "rules"}
        unlisted = {"rules": {"__all__": {"catches"}}}
        listed = [
            c.model_dump(include=keys, exclude=unlisted, exclude_defaults=not c.levels)
            for c in catalog
        ]
        click.echo(json.dumps(listed, indent=2))
        return
    width = max(len(challenge.id) for challenge in catalog.with_projects)
    for track, challenges in groupby(catalog.with_projects, key=lambda challenge: challenge.track):
        click.secho(track, bold=True)
        for c in challenges:
            minutes = f"{c.par_minutes}-{c.limit_minutes} min"
            click.echo(f"  {c.number or '':>2}  {c.id:{width}}  {minutes:>11}  {c.summary}")
