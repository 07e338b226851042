"""The flags that the agents' commands share, and what each command is handed in their place.

A command imports its agent only when it runs, so that `drills --help` starts quickly.
"""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import fields
from functools import wraps
from typing import Any

import click

from agent_drills.agents.errors import ModelError
from agent_drills.agents.settings import Settings

Command = Callable[..., None]

web_option = click.option(
    "--web",
    is_flag=True,
    help="Keep the web tools, by which a model could send your documents out.",
)
allow_host_option = click.option(
    "--allow-host",
    "allow_hosts",
    multiple=True,
    metavar="HOST",
    help="Let read_url reach this host, though it is local or private.",
)


def with_settings(command: Command) -> Command:
    """Hands it `settings`, made of these flags and of any other that names a field of them."""

    @click.option(
        "--model",
        default="offline",
        show_default=True,
        metavar="MODEL",
        help="offline (rules, not an LLM), anthropic:NAME or openai:NAME.",
    )
    @click.option(
        "--base-url", metavar="URL", help="Where it is served. Its key goes in DRILLS_API_KEY."
    )
    @click.option(
        "--docs",
        type=click.Path(),
        metavar="DIR",
        help="Search the documents in this folder, not the bundled ones.",
    )
    @click.option(
        "--mine",
        multiple=True,
        type=click.Path(exists=True),
        metavar="PATH",
        help="Use your answers in this notebook or folder. Runs your code, unconfined.",
    )
    @wraps(command)
    def run(**given: Any) -> None:
        chosen = {f.name: given.pop(f.name) for f in fields(Settings) if f.name in given}
        command(settings=Settings(**chosen), **given)

    return run


def with_printer(command: Command) -> Command:
    """Hands it `printer`. A model that fails exits with 1, and any other `DrillsError` with 2."""

    @click.option(
        "--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else."
    )
    @wraps(command)
    def run(as_json: bool, **given: Any) -> None:
        from agent_drills.agents.views.text import Printer

        printer = Printer(sys.stdout, sys.stderr, as_json)
        try:
            # A learner's answer may print.
            with redirect_stdout(sys.stderr if as_json else sys.stdout):
                command(printer=printer, **given)
        except ModelError as error:
            raise click.ClickException(str(error)) from None

    return run
