"""The flags that the agent commands share, and the exit status of a model that fails."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from agent_drills.agents.errors import ModelError

model_option = click.option(
    "--model",
    "model_name",
    default="offline",
    show_default=True,
    metavar="MODEL",
    help="offline (rules, not an LLM), anthropic:NAME or openai:NAME.",
)
base_url_option = click.option("--base-url", metavar="URL", help="Where that model is served.")
docs_option = click.option(
    "--docs",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Search the documents in this folder, not the bundled ones.",
)
mine_option = click.option(
    "--mine",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    metavar="PATH",
    help="Use your answers in this notebook or folder. Runs your code, unconfined.",
)
json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object, and nothing else."
)


def agent_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the parameters `model_name`, `base_url`, `docs`, `mine` and `as_json`."""
    for option in (json_option, mine_option, docs_option, base_url_option, model_option):
        command = option(command)
    return command


@contextmanager
def one_line_errors() -> Iterator[None]:
    """A model that fails exits with 1. Any other `DrillsError` is a wrong call: status 2."""
    try:
        yield
    except ModelError as error:
        raise click.ClickException(str(error)) from None
