"""What the terminal shows while a class is graded, and how such a run is stopped."""

import signal
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from types import FrameType

import click

from agent_drills.basics.text import count, cut, one_line, printable
from agent_drills.grading.challenge import Catalog
from agent_drills.grading.results import Ungraded

_LONGEST_LINE = 1000
_STOPS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


@dataclass(frozen=True)
class Display:
    to_stderr: bool = False

    def say(self, text: str, bold: bool = False) -> None:
        click.secho(printable(text), bold=bold or None, err=self.to_stderr)

    def warn(self, text: str) -> None:
        click.secho(f"Warning: {one_line(text)}", fg="yellow", err=True)

    def listing(self, heading: str, lines: Sequence[str], most: int | None = None) -> None:
        """With `most`, the rest are only counted."""
        if not lines:
            return
        shown = [f"  {printable(line.rstrip().replace(chr(10), ' '))}" for line in lines[:most]]
        shown = [cut(line, _LONGEST_LINE) for line in shown]
        if len(shown) < len(lines):
            shown.append(f"  and {len(lines) - len(shown):,} more")
        self.say(f"\n{heading}:", bold=True)
        self.say("\n".join(shown))

    def notes(self, catalog: Catalog) -> None:
        for note in catalog.notes:
            self.say(note)

    def ungraded(self, ungraded: Sequence[Ungraded]) -> None:
        """Comes last, where it is seen."""
        for cause, number in Counter(answer.cause for answer in ungraded).most_common(5):
            message = f"Error: {count(number, 'answer')} could not be graded. {one_line(cause)}"
            click.secho(message, fg="red", err=True)
        if ungraded:
            advice = "Those students have no grade yet. Mend the cause, and run again."
            click.echo(advice, err=True)

    def waiting(self) -> None:
        click.echo("Waiting for another run that is using these results.", err=True)

    @contextmanager
    def progress(self, total: int) -> Iterator[Callable[[], None]]:
        """Gives the function to call when one more has been graded."""
        with click.progressbar(
            length=total,
            label="Grading",
            show_pos=True,
            fill_char="█",
            empty_char="·",
            file=sys.stderr,
            hidden=not sys.stderr.isatty(),
        ) as bar:
            yield lambda: bar.update(1)


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Ctrl-C, `kill` and a closed terminal all unwind, so that workers and drafts are removed."""

    def stop(number: int, frame: FrameType | None) -> None:
        for stop_signal in before:  # A second signal must not cut the tidying short.
            signal.signal(stop_signal, signal.SIG_IGN)
        raise _Stopped(128 + number)

    # Under `nohup`, a closed terminal is meant to change nothing.
    heeded = [number for number in _STOPS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, stop) for number in heeded}
    try:
        yield
    except _Stopped:
        before.clear()
        click.echo("Stopped.", err=True)
        raise
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class _Stopped(SystemExit):
    pass
