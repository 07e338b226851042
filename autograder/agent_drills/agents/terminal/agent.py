"""`drills agent`: a task for the tool agent."""

from __future__ import annotations

import math
import shlex
import shutil
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from agent_drills.agents.errors import ModelError, require
from agent_drills.agents.settings import Settings
from agent_drills.agents.terminal.options import (
    Command,
    allow_host_option,
    web_option,
    with_printer,
    with_settings,
)
from agent_drills.agents.tool_agent.limits import Limits, TaskOutcome
from agent_drills.errors import DrillsError

if TYPE_CHECKING:
    from agent_drills.agents.tool_agent.tools import OutsideTool
    from agent_drills.agents.views.text import Printer


def _limit(
    flag: str, what: str, kind: click.FloatRange | None = None
) -> Callable[[Command], Command]:
    """The flag for a field of `Limits`."""
    field = flag.removeprefix("--max-").removeprefix("--").replace("-", "_")
    return click.option(
        flag,
        field,
        type=kind or click.IntRange(min=0),
        default=getattr(Limits, field),
        metavar="N",
        help=what,
    )


@click.command(context_settings={"show_default": True})
@click.argument("task")
@with_settings
@with_printer
@_limit("--max-steps", "Turns of the loop.")
@_limit("--max-tokens", "Tokens in and out.")
@_limit("--max-calls", "Model calls, summaries too.")
@_limit("--max-seconds", "Time for the whole run.", click.FloatRange(0, 86_400))
@_limit("--compact-at", "Summarise a history of more characters.")
@web_option
@allow_host_option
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
    settings: Settings,
    printer: Printer,
    mcp: tuple[str, ...],
    reasoning: bool,
    compare: bool,
    **limit: Any,
) -> None:
    """Give a task to an agent that searches, reads and calculates.

    It searches --docs, or else the web if BRAVE_API_KEY is set, or else the bundled documents.
    A run that meets a limit says which, prints what it has, and exits with 1.
    """
    from agent_drills.agents.assembly import choose_parts, open_toolbox
    from agent_drills.agents.models import open_model
    from agent_drills.agents.tool_agent.loop import PARTS, ToolAgent
    from agent_drills.agents.tool_agent.offline import SKILLS
    from agent_drills.agents.views.blocks import Paragraph
    from agent_drills.agents.views.tool_agent import comparison, ending

    limits = Limits(**limit)
    if not task.strip():
        raise DrillsError('The task is empty. Try: drills agent "Why did churn rise in Q3?"')
    if math.isnan(limits.seconds):
        raise DrillsError("--max-seconds must be a number.")
    model = open_model(settings.model, settings.base_url, SKILLS)
    parts = choose_parts(settings, PARTS, printer)
    if not settings.may_use_the_web and settings.expects_the_web(task):
        printer.warn("The web is off, since the model reads your documents. --web turns it on.")
    with ExitStack() as servers:
        outside = []
        for command in mcp:
            tools = servers.enter_context(_mcp_tools(command))
            names = ", ".join(tool.spec.name for tool in tools) or "none"
            printer.note(f"Tools from {command}: {names}.")
            outside += tools
        toolbox = open_toolbox(settings, parts, outside, printer)

        def attempt(thinking: bool) -> TaskOutcome:
            if compare:
                printer.show(
                    [Paragraph(f"\n{'With' if thinking else 'Without'} reasoning:", "quiet")]
                )
            with parts.blame():
                return ToolAgent(task, model, toolbox, parts, limits, thinking, printer.tell).run()

        outcomes = [attempt(reasoning and not compare)]
        if compare:
            try:
                outcomes.append(attempt(True))
            except ModelError:  # Not every model can think, and the first answer was paid for.
                printer.note("The run with reasoning failed. Without it, the result was:")
                printer.show(*ending(model.name, *outcomes))
                raise
    if compare and model.name == "offline":
        printer.warn("The offline model does not think, so this compares nothing. Add --model.")
    printer.show(*(comparison(model.name, *outcomes) if compare else ending(model.name, *outcomes)))
    if any(outcome.stopped != "answered" for outcome in outcomes):
        raise SystemExit(1)


def _mcp_tools(command: str) -> AbstractContextManager[list[OutsideTool]]:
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
