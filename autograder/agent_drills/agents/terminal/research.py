"""`drills research`: start a run, look at it, decide on it, and hold the agent to its gates."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from agent_drills.agents.assembly import Choices, choose_parts, open_researcher
from agent_drills.agents.errors import require
from agent_drills.agents.research import DEFAULT_HOME, NEEDS, PART_IDS
from agent_drills.agents.terminal.options import agent_options, json_option, one_line_errors

if TYPE_CHECKING:
    from agent_drills.agents.research.agent import Researcher
    from agent_drills.agents.research.storage.runs import Run, Settings
    from agent_drills.agents.terminal.research_display import ResearchDisplay

Outcome = TypeVar("Outcome")

home_option = click.option(
    "--home",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default=DEFAULT_HOME,
    envvar="DRILLS_RESEARCH_HOME",
    show_default=True,
    metavar="DIR",
    help="Where runs, memory and published reports are kept.",
)
actor_option = click.option("--actor", metavar="NAME", help="Who decides. [default: login name]")
run_argument = click.argument("run_id", metavar="RUN")


@click.group()
def research() -> None:
    """Research a question, and publish the report once you approve."""


@research.command()
@click.argument("question")
@click.option("--scope", default="default", help="Whose memory and grants the run has.")
@click.option(
    "--allow-host", multiple=True, metavar="HOST", help="Let read_url reach this private host."
)
@agent_options
@home_option
def start(
    question: str,
    scope: str,
    allow_host: Sequence[str],
    model_name: str,
    base_url: str | None,
    docs: Path | None,
    mine: Sequence[Path],
    as_json: bool,
    folder: Path,
) -> None:
    """Research QUESTION, up to the approval."""
    with _display(folder, as_json, create=True) as display:
        settings = Choices(model_name, base_url, docs, mine).for_research(scope, allow_host)
        _work(display, settings, lambda researcher: researcher.start(question, settings))


@research.command("list")
@json_option
@home_option
def list_runs(as_json: bool, folder: Path) -> None:
    """List the runs, newest first."""
    with _display(folder, as_json) as display:
        display.runs()


@research.command()
@run_argument
@json_option
@home_option
def show(run_id: str, as_json: bool, folder: Path) -> None:
    """Show a run's trace, audit and report."""
    with _display(folder, as_json) as display:
        display.in_full(display.find(run_id))


@research.command()
@run_argument
@json_option
@home_option
def resume(run_id: str, as_json: bool, folder: Path) -> None:
    """Carry on a run that was stopped, or that failed."""
    with _display(folder, as_json) as display:
        _work(display, display.find(run_id).settings, lambda researcher: researcher.resume(run_id))


@research.command()
@run_argument
@actor_option
@json_option
@home_option
def approve(run_id: str, actor: str | None, as_json: bool, folder: Path) -> None:
    """Publish a run's report. This cannot be undone."""
    _decide(run_id, True, actor, as_json, folder)


@research.command()
@run_argument
@actor_option
@json_option
@home_option
def deny(run_id: str, actor: str | None, as_json: bool, folder: Path) -> None:
    """Publish nothing, and keep the draft."""
    _decide(run_id, False, actor, as_json, folder)


@research.command("eval")
@click.option(
    "--cases",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also run the .toml cases in this folder.",
)
@agent_options
@home_option
def run_eval(
    cases: Sequence[Path],
    model_name: str,
    base_url: str | None,
    docs: Path | None,
    mine: Sequence[Path],
    as_json: bool,
    folder: Path,
) -> None:
    """Run the cases, and exit with 1 if a gate fails.

    Cases in the folder `cases` of the home are run too. No run or memory is left in the home.
    """
    with one_line_errors():
        require(*NEEDS)
        from tempfile import TemporaryDirectory

        from agent_drills.agents.models import open_model
        from agent_drills.agents.research.evals.cases import load_cases
        from agent_drills.agents.research.evals.evaluation import evaluate
        from agent_drills.agents.research.offline import SKILLS
        from agent_drills.agents.sources.documents import Documents
        from agent_drills.agents.terminal.research_eval_display import EvalDisplay

        display = EvalDisplay(as_json)
        with display.only_json_on_stdout():
            loaded = load_cases([*folder.glob("cases"), *cases])
            model = open_model(model_name, base_url, SKILLS)
            parts = choose_parts(Choices(model_name, base_url, docs, mine), PART_IDS, display)
            documents = Documents(docs, display.warn, parts=parts)
            scratch = TemporaryDirectory(prefix="drills-eval-", ignore_cleanup_errors=True)
            with scratch as name:
                evaluation = _run_stoppably(
                    lambda: evaluate(loaded, model, documents, parts, display.case, Path(name)),
                    "Stopped.",
                    scratch.cleanup,
                )
        display.verdict(evaluation, model_name, parts.owners(PART_IDS))
    if not evaluation.verdict.passed:
        raise SystemExit(1)


def _decide(run_id: str, approved: bool, actor: str | None, as_json: bool, folder: Path) -> None:
    with _display(folder, as_json) as display:
        from agent_drills.agents.research.storage.audit import login_name

        name = login_name() if actor is None else actor
        settings = display.find(run_id).settings
        _work(display, settings, lambda researcher: researcher.decide(run_id, approved, name))


@contextmanager
def _display(folder: Path, as_json: bool, create: bool = False) -> Iterator[ResearchDisplay]:
    with one_line_errors():
        require(*NEEDS)
        from agent_drills.agents.research.storage.home import open_home
        from agent_drills.agents.terminal.research_display import ResearchDisplay

        with open_home(folder, create) as home:
            yield ResearchDisplay(as_json, home, None if folder == DEFAULT_HOME else folder)


def _work(display: ResearchDisplay, settings: Settings, act: Callable[[Researcher], Run]) -> None:
    with display.only_json_on_stdout():
        researcher = open_researcher(display.home, settings, display)
        run = _run_stoppably(
            lambda: act(researcher), "Stopped. `drills research resume RUN` carries the run on."
        )
    display.result(run, researcher.parts.owners(PART_IDS))
    if run.status == "failed":
        raise SystemExit(1)


def _run_stoppably(
    work: Callable[[], Outcome], message: str, tidy: Callable[[], None] = lambda: None
) -> Outcome:
    """Ctrl-C ends the process at once, which is safe for a run. LangGraph would wait for its steps.

    `work` runs in a thread, since the main thread can miss a signal while LangGraph blocks it.
    """
    from agent_drills.basics.threads import in_a_thread

    def stop(number: int, frame: object) -> None:
        # Not through the display, whose lock the interrupted code may hold.
        os.write(2, f"\n{message}\n".encode())
        tidy()
        os._exit(128 + number)

    before = signal.signal(signal.SIGINT, stop)
    try:
        return in_a_thread(work)
    finally:
        signal.signal(signal.SIGINT, before)
