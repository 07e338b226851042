"""`drills ask`: the first eight challenges as one assistant."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import click

from agent_drills.agents.assembly import Choices, open_assistant
from agent_drills.agents.assistant import PARTS
from agent_drills.agents.terminal.options import agent_options, one_line_errors
from agent_drills.errors import DrillsError


@click.command(short_help="Ask the assistant that the first eight challenges make.")
@click.argument("words", nargs=-1, metavar="[MESSAGE]")
@agent_options
@click.option(
    "--embeddings",
    type=click.Choice(["words", "minilm"]),
    default="words",
    show_default=True,
    help="Route and rank by shared words, or with all-MiniLM-L6-v2 (a 90 MB download).",
)
def ask(
    words: tuple[str, ...],
    model_name: str,
    base_url: str | None,
    docs: Path | None,
    mine: tuple[Path, ...],
    as_json: bool,
    embeddings: str,
) -> None:
    """Ask the assistant that the first eight challenges make. With no MESSAGE, chat with it.

    \b
      drills ask "Why did enterprise churn rise in Q3?"
      drills ask --mine notebooks "What is 15% of 240?"
    """
    from agent_drills.agents.terminal.display import Display

    if as_json and not words:
        raise DrillsError("--json needs a MESSAGE: a chat has more than one answer.")
    display = Display(as_json)
    with one_line_errors(), display.only_json_on_stdout():
        assistant = open_assistant(Choices(model_name, base_url, docs, mine), embeddings, display)

        def answer(message: str) -> None:
            exchange = assistant.reply(message)
            display.answer(exchange.answer)
            display.note(exchange.summary)
            display.json(
                {
                    "answer": exchange.answer,
                    "route": exchange.route,
                    "score": exchange.score,
                    "parts": display.parts.owners(PARTS),
                }
            )

        if words:
            answer(" ".join(words))
        else:
            display.note("Type a message. /clear forgets the conversation, and /quit ends it.")
            _chat(answer, assistant.forget, display.warn)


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
