"""`drills research`: start a run, look at it, decide on it, and hold the agent to its gates."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agent_drills.agents.errors import require
from agent_drills.agents.research import DEFAULT_HOME, NEEDS, PART_IDS
from agent_drills.agents.research.storage import audit, runs
from agent_drills.agents.research.storage.home import Home, open_home
from agent_drills.agents.settings import Settings
from agent_drills.agents.terminal.options import (
    Command,
    allow_host_option,
    web_option,
    with_printer,
    with_settings,
)

if TYPE_CHECKING:
    from agent_drills.agents.research.agent import Researcher
    from agent_drills.agents.views.text import Printer

actor_option = click.option(
    "--actor", default=audit.login_name, metavar="NAME", help="Who decides. [default: login name]"
)
run_argument = click.argument("run_id", metavar="RUN")


def with_home(command: Command) -> Command:
    """Hands it `printer` and `folder`, once the libraries that the agent needs are known."""

    @with_printer
    @click.option(
        "--home",
        "folder",
        type=click.Path(file_okay=False, path_type=Path),
        default=DEFAULT_HOME,
        envvar="DRILLS_RESEARCH_HOME",
        show_default=True,
        metavar="DIR",
        help="Where runs, memory and published reports are kept.",
    )
    @wraps(command)
    def run(printer: Printer, **given: Any) -> None:
        require(*NEEDS)
        try:
            command(printer=printer, **given)
        except KeyboardInterrupt:
            printer.warn("\nStopped. `drills research list` shows any run that can be resumed.")
            raise SystemExit(130) from None

    return run


@click.group()
def research() -> None:
    """Research a question, and publish the report once you approve."""


@research.command()
@click.argument("question")
@click.option("--scope", default="default", help="Whose memory and grants the run has.")
@web_option
@allow_host_option
@with_settings
@with_home
def start(question: str, settings: Settings, printer: Printer, folder: Path) -> None:
    """Research QUESTION, up to the approval."""
    with open_home(folder) as home:
        _work(home, settings, printer, lambda researcher: researcher.start(question, settings))


@research.command("list")
@with_home
def list_runs(printer: Printer, folder: Path) -> None:
    """List the runs, newest first."""
    from agent_drills.agents.views.research import listing

    with open_home(folder, create=False) as home:
        printer.show(*listing(home))


@research.command()
@run_argument
@with_home
def show(run_id: str, printer: Printer, folder: Path) -> None:
    """Show a run's trace, audit and report."""
    from agent_drills.agents.views.research import in_full

    with open_home(folder, create=False) as home:
        printer.show(*in_full(home, runs.get(home, run_id)))


@research.command()
@run_argument
@with_home
def resume(run_id: str, printer: Printer, folder: Path) -> None:
    """Carry on a run that was stopped, or that failed."""
    _go_on(folder, run_id, printer, lambda researcher: researcher.resume(run_id))


@research.command()
@run_argument
@actor_option
@with_home
def approve(run_id: str, actor: str, printer: Printer, folder: Path) -> None:
    """Publish a run's report. This cannot be undone."""
    _go_on(folder, run_id, printer, lambda researcher: researcher.decide(run_id, True, actor))


@research.command()
@run_argument
@actor_option
@with_home
def deny(run_id: str, actor: str, printer: Printer, folder: Path) -> None:
    """Publish nothing, and keep the draft."""
    _go_on(folder, run_id, printer, lambda researcher: researcher.decide(run_id, False, actor))


@research.command("eval")
@click.option(
    "--cases",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also run the .toml cases in this folder.",
)
@with_settings
@with_home
def run_eval(cases: Sequence[Path], settings: Settings, printer: Printer, folder: Path) -> None:
    """Run the cases, and exit with 1 if a gate fails.

    Cases in the folder `cases` of the home are run too. No run or memory is left in the home.
    """
    from agent_drills.agents.assembly import choose_parts
    from agent_drills.agents.models import open_model
    from agent_drills.agents.research.evals.cases import load_cases
    from agent_drills.agents.research.evals.evaluation import evaluate
    from agent_drills.agents.research.offline import SKILLS
    from agent_drills.agents.sources.documents import Documents
    from agent_drills.agents.views.evaluation import case, gates

    loaded = load_cases([*folder.glob("cases"), *cases])
    model = open_model(settings.model, settings.base_url, SKILLS)
    parts = choose_parts(settings, PART_IDS, printer)
    documents = Documents(settings.docs, printer.warn, parts=parts)
    evaluation = evaluate(loaded, model, documents, parts, lambda each: printer.show(case(each)))
    view, data = gates(evaluation, model.name)
    printer.show(view, data | {"parts": parts.owners(PART_IDS)})
    if not evaluation.verdict.passed:
        raise SystemExit(1)


def _go_on(
    folder: Path, run_id: str, printer: Printer, act: Callable[[Researcher], runs.ResearchRun]
) -> None:
    with open_home(folder, create=False) as home:
        _work(home, runs.get(home, run_id).settings, printer, act)


def _work(
    home: Home, settings: Settings, printer: Printer, act: Callable[[Researcher], runs.ResearchRun]
) -> None:
    from agent_drills.agents.assembly import open_researcher
    from agent_drills.agents.views import research as views

    run = act(open_researcher(home, settings, printer))
    request = views.request(home, run) if run.status == "waiting_approval" else []
    printer.show(
        [*request, *views.standing(home, run), *views.commands(home, run)],
        views.as_json(home, run) | {"parts": printer.parts.owners(PART_IDS)},
    )
    if run.status == "failed":
        raise SystemExit(1)
