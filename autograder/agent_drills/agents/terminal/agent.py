"""`drills agent`: a task for the tool agent."""

import math
import shlex
import shutil
import sys
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from agent_drills.agents.assembly import Choices, choose_parts
from agent_drills.agents.errors import ModelError, require
from agent_drills.agents.terminal.options import agent_options, one_line_errors
from agent_drills.agents.tool_agent.limits import Limits, Run
from agent_drills.errors import DrillsError

if TYPE_CHECKING:
    from agent_drills.agents.tool_agent.tools import OutsideTool

_COUNT = click.IntRange(min=0)


@click.command(context_settings={"show_default": True})
@click.argument("task")
@agent_options
@click.option(
    "--max-steps", type=_COUNT, default=Limits.steps, metavar="N", help="Turns of the loop."
)
@click.option(
    "--max-tokens", type=_COUNT, default=Limits.tokens, metavar="N", help="Tokens in and out."
)
@click.option(
    "--max-calls",
    type=_COUNT,
    default=Limits.calls,
    metavar="N",
    help="Model calls, summaries too.",
)
@click.option(
    "--max-seconds",
    type=click.FloatRange(0, 86_400),
    default=Limits.seconds,
    metavar="N",
    help="Time for the whole run.",
)
@click.option(
    "--compact-at",
    type=_COUNT,
    default=Limits.compact_at,
    metavar="N",
    help="Summarise a history of more characters.",
)
@click.option(
    "--allow-host",
    multiple=True,
    metavar="HOST",
    help="Let read_url reach this host, though it is local or private.",
)
@click.option(
    "--mcp",
    multiple=True,
    metavar="COMMAND",
    help="Also use the tools of the MCP server that this starts, or of your mcp-server answer.",
)
@click.option("--reasoning", is_flag=True, help="Turn on the model's thinking.")
@click.option("--compare", is_flag=True, help="Run without and with thinking, and show both.")
def agent(
    task: str,
    model_name: str,
    base_url: str | None,
    docs: Path | None,
    mine: tuple[Path, ...],
    as_json: bool,
    max_steps: int,
    max_tokens: int,
    max_calls: int,
    max_seconds: float,
    compact_at: int,
    allow_host: tuple[str, ...],
    mcp: tuple[str, ...],
    reasoning: bool,
    compare: bool,
) -> None:
    """Give a task to an agent that searches, reads and calculates.

    It searches the web if BRAVE_API_KEY is set, and else the documents. A run that meets a limit
    says which, prints what it has, and exits with 1.
    """
    from agent_drills.agents.models import open_model
    from agent_drills.agents.sources.brave import web_or_documents
    from agent_drills.agents.sources.pages import PageReader
    from agent_drills.agents.terminal.agent_report import report_comparison, report_run
    from agent_drills.agents.terminal.display import Display
    from agent_drills.agents.tool_agent.loop import PARTS, ToolAgent
    from agent_drills.agents.tool_agent.offline import SKILLS
    from agent_drills.agents.tool_agent.tools import Toolbox

    if not task.strip():
        raise DrillsError('The task is empty. Try: drills agent "Why did churn rise in Q3?"')
    if math.isnan(max_seconds):
        raise DrillsError("--max-seconds must be a number.")
    limits = Limits(max_steps, max_tokens, max_calls, max_seconds, compact_at)
    display = Display(as_json)
    with one_line_errors(), display.only_json_on_stdout(), ExitStack() as servers:
        model = open_model(model_name, base_url, SKILLS)
        parts = choose_parts(Choices(model_name, base_url, docs, mine), PARTS, display)
        search = web_or_documents(docs, display.warn, parts)
        outside = []
        for command in mcp:
            tools = servers.enter_context(_mcp_tools(command))
            names = ", ".join(tool.spec.name for tool in tools) or "none"
            display.note(f"Tools from {command}: {names}.")
            outside += tools
        toolbox = Toolbox(search, PageReader(allow_host), parts, outside)

        def attempt(thinking: bool) -> Run:
            if compare and not as_json:
                display.note(f"\n{'With' if thinking else 'Without'} reasoning:")
            with parts.blame():
                return ToolAgent(task, model, toolbox, parts, limits, thinking, display.step).run()

        if compare:
            runs = [attempt(False)]
            try:
                runs.append(attempt(True))
            except ModelError:  # Not every model can think, and the first answer was paid for.
                display.note("The run with reasoning failed. Without it, the result was:")
                report_run(display, model.name, runs[0])
                raise
            report_comparison(display, model.name, runs[0], runs[1], as_json)
        else:
            runs = [attempt(reasoning)]
            report_run(display, model.name, runs[0])
    if any(run.stopped != "answered" for run in runs):
        raise SystemExit(1)


def _mcp_tools(command: str) -> "AbstractContextManager[list[OutsideTool]]":
    require("mcp")
    from agent_drills.agents.tool_agent.mcp_tools import open_mcp_tools

    is_module = command.endswith(".py") and not shutil.which(command)  # Else it is a program.
    if (is_module or command.endswith(".ipynb")) and Path(command).is_file():
        return open_mcp_tools([sys.executable, "-m", "agent_drills.agents.mcp_answer", command])
    try:
        # On Windows a backslash is part of a path, not an escape.
        words = shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
    except ValueError as error:
        raise DrillsError(f"--mcp {command}: {error}.") from None
    if not words:
        raise DrillsError('--mcp needs a command, such as: --mcp "python server.py"')
    if not shutil.which(words[0]):
        raise DrillsError(f"--mcp {command}: there is no such program or answer file.")
    return open_mcp_tools(words)
