"""`drills ask`: the first eight challenges as one assistant."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from agent_drills.agents.assistant import PARTS
from agent_drills.agents.settings import Settings
from agent_drills.agents.terminal.options import with_printer, with_settings
from agent_drills.agents.views.blocks import Answer, Paragraph
from agent_drills.errors import DrillsError

if TYPE_CHECKING:
    from agent_drills.agents.views.text import Printer


@click.command(short_help="Ask the assistant that the first eight challenges make.")
@click.argument("words", nargs=-1, metavar="[MESSAGE]")
@with_settings
@with_printer
@click.option(
    "--embeddings",
    type=click.Choice(["words", "minilm"]),
    default="words",
    show_default=True,
    help="Route and rank by shared words, or with all-MiniLM-L6-v2 (a 90 MB download).",
)
def ask(words: tuple[str, ...], settings: Settings, printer: "Printer", embeddings: str) -> None:
    """Ask the assistant that the first eight challenges make. With no MESSAGE, chat with it.

    \b
      drills ask "Why did enterprise churn rise in Q3?"
      drills ask --mine notebooks "What is 15% of 240?"
    """
    from agent_drills.agents.assembly import open_assistant

    if printer.as_json and not words:
        raise DrillsError("--json needs a MESSAGE: a chat has more than one answer.")
    assistant = open_assistant(settings, embeddings, printer)

    def answer(message: str) -> None:
        exchange = assistant.reply(message)
        data = {"answer": exchange.answer, "route": exchange.route, "score": exchange.score}
        printer.show(
            [Answer(exchange.answer), Paragraph(exchange.summary, "quiet")],
            data | {"parts": printer.parts.owners(PARTS)},
        )

    if words:
        answer(" ".join(words))
    else:
        printer.note("Type a message. /clear forgets the conversation, and /quit ends it.")
        _chat(answer, assistant.forget, printer.warn)


def _chat(
    answer: Callable[[str], None], forget: Callable[[], None], warn: Callable[[str], None]
) -> None:
    """A message that fails does not end the chat, but the exit status tells of it."""
    failed = False
    for line in _typed_lines():
        if line == "/clear":
            forget()
            continue
        try:
            answer(line)
        except DrillsError as error:
            warn(f"Error: {error}")
            failed = True
    sys.exit(1 if failed else 0)


def _typed_lines() -> Iterator[str]:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives `input` history and line editing.
    while True:
        try:
            click.echo()
            line = input("you> ").strip()
        except (EOFError, KeyboardInterrupt):
            click.echo()
            return
        if not sys.stdin.isatty():
            click.echo(line)
        if line in ("/quit", "/exit"):
            return
        if line:
            yield line
