"""An agent's run in the terminal. What a model or a document wrote is never read as markup."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

from rich.console import Console
from rich.text import Text

from agent_drills.agents.parts import Parts
from agent_drills.agents.steps import Step
from agent_drills.basics.text import one_line, printable

_LABEL_WIDTH = 11
_DETAIL_LENGTH = 160


class Display:
    """With `as_json`, steps are not shown and notices go to standard error."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._out = Console(file=sys.stdout, highlight=False)
        self._err = Console(file=sys.stderr, highlight=False)
        self.parts = Parts()

    def begin(self, notice: str, parts: Parts, challenge_ids: Sequence[str]) -> None:
        """Show the notice about the model, and which parts are whose."""
        self.parts = parts
        if notice:
            self.note(notice)
        if parts.mine:
            for owner, heading in (("mine", "Your parts"), ("reference", "Reference parts")):
                owned = [name for name in challenge_ids if parts.owner(name) == owner]
                self.note(f"{heading}: {', '.join(owned) or 'none'}.")

    def note(self, text: str) -> None:
        console = self._err if self._as_json else self._out
        console.print(plain(text, "dim"), soft_wrap=True)

    def warn(self, text: str) -> None:
        self._err.print(plain(text, "yellow"), soft_wrap=True)

    def step(self, step: Step) -> None:
        if self._as_json:
            if step.warning:
                self.warn(step.detail)
            return
        detail = plain(one_line(step.detail))
        if not step.warning:
            detail.truncate(_DETAIL_LENGTH, overflow="ellipsis")
        if step.part in self.parts.mine:
            detail.append(f" (your {step.part})", "green")
        label = plain(f"  {step.label:{_LABEL_WIDTH}} ", "yellow" if step.warning else "cyan")
        margin = Text(" " * len(label))
        for line in detail.wrap(self._out, max(20, self._out.width - len(label))):
            line.rstrip()
            self._out.print(label, line, sep="", soft_wrap=True)
            label = margin

    def answer(self, text: str) -> None:
        if not self._as_json:
            self._out.print(plain(f"\n{text}\n"), soft_wrap=True)

    def json(self, result: Mapping[str, Any]) -> None:
        if self._as_json:
            print(json.dumps(result), file=self._out.file)

    @contextmanager
    def only_json_on_stdout(self) -> Iterator[None]:
        """A learner's answer may print: with `as_json`, that goes to standard error."""
        with redirect_stdout(sys.stderr if self._as_json else sys.stdout):
            yield


def plain(text: str, style: str = "") -> Text:
    """`text` for rich, with the control characters that a terminal would obey as escapes."""
    return Text(printable(text), style)
