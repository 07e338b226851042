"""The `drills` command. Each subcommand's module is imported only when it is used."""

import codecs
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from agent_drills.basics.text import printable
from agent_drills.errors import DrillsError, MachineError
from agent_drills.exercises import kind_folders

# Each name is a click command of that name in `agent_drills.<module>`.
SECTIONS = {
    "Learn": {
        "lab": "cli.workspace",
        "init": "cli.workspace",
        "list": "cli.catalog",
        "check": "cli.editor",
        "watch": "cli.editor",
        "hint": "exercises.challenge.command",
        "solution": "exercises.challenge.command",
    },
    "Practise": dict.fromkeys(["status", "next", "route"], "cli.practice")
    | dict.fromkeys(["reset", "history"], "exercises.challenge.command")
    | {
        kind.name: f"exercises.{kind.name}.command"
        for kind in kind_folders()
        if (kind / "command.py").exists() and kind.name != "challenge"
    },
    "Grade and teach": {
        "grade": "cli.grade",
        "course": "cli.course",
        "site": "cli.site",
        "new": "cli.authoring",
        "audit": "cli.authoring",
    },
    "Run the agents": {
        "ask": "agents.terminal.ask",
        "agent": "agents.terminal.agent",
        "research": "agents.terminal.research",
    },
}
MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}
_PLAIN_MARKS = str.maketrans("✓✗○·█—–→▁▂▃▄▅▆▇", "+xo.#-->_.-=+*#")  # noqa: RUF001


class WrongCall(click.ClickException):
    exit_code = 2


class MachineFailed(click.ClickException):
    exit_code = 3


class Drills(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        members = vars(import_module(f"agent_drills.{MODULES[cmd_name]}")).values()
        return next(m for m in members if isinstance(m, click.Command) and m.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, MODULES))
        for heading, names in SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(heading):
                formatter.write_dl(
                    [(f"{c.name:{width}}", c.get_short_help_str(limit=66)) for c in commands]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except MachineError as error:
            raise MachineFailed(printable(str(error))) from None
        except DrillsError as error:
            raise WrongCall(printable(str(error))) from None
        except OSError as error:
            if isinstance(error, BrokenPipeError):  # click ends quietly, as `| head` expects.
                raise
            where = f"{error.filename}: " if error.filename else ""
            raise WrongCall(f"{where}{error.strerror or error}.") from None


@click.group(cls=Drills, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="agent-drills")
def main() -> None:
    """Timed coding challenges for people learning to build LLM agents."""
    gc.set_threshold(50_000)  # Imports and syntax trees make many objects, and few cycles.
    codecs.register_error("drills", _plain_marks)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="drills")


def _plain_marks(error: UnicodeError) -> tuple[str, int]:
    """A pipe on Windows, or an old locale, cannot encode our marks or every name."""
    assert isinstance(error, UnicodeEncodeError)
    missing = error.object[error.start : error.end].translate(_PLAIN_MARKS)
    return missing.encode("ascii", "backslashreplace").decode(), error.end
