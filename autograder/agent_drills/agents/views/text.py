"""Views and activities as text. What a model or a document wrote is never read as markup."""

import io
import json
import threading
from collections.abc import Sequence
from typing import TextIO

import rich.table
from rich.console import Console
from rich.text import Text

from agent_drills.agents.parts import Parts
from agent_drills.agents.screen import Activity, Screen
from agent_drills.agents.views.blocks import Answer, Paragraph, Picture, Report, Row, Table, View
from agent_drills.basics.text import one_line, printable

_STYLES = {
    "plain": "",
    "quiet": "dim",
    "strong": "bold",
    "command": "cyan",
    "problem": "bold red",
    "warning": "yellow",
}
_LABEL_WIDTH = 11
_DETAIL_LENGTH = 160
_BAR_CELLS = 18
_NEVER_WRAPPED = 25  # A column that is no wider does not give way in a narrow terminal.


class Printer(Screen):
    """With `as_json`, `out` gets only a view's data, and notes and warnings go to `err`."""

    def __init__(
        self, out: TextIO, err: TextIO, as_json: bool = False, width: int | None = None
    ) -> None:
        super().__init__()
        self.as_json = as_json
        self._out, self._err = (
            Console(file=file, width=width, highlight=False, force_jupyter=False)
            for file in (out, err)
        )
        self._turn = threading.Lock()  # The lines of parallel steps must not run into each other.

    def begin(self, parts: Parts, challenge_ids: Sequence[str]) -> None:
        super().begin(parts, challenge_ids)
        if parts.mine:
            for owner, heading in (("mine", "Your parts"), ("reference", "Reference parts")):
                owned = [name for name in challenge_ids if parts.owner(name) == owner]
                self.note(f"{heading}: {', '.join(owned) or 'none'}.")

    def note(self, text: str) -> None:
        _print(self._err if self.as_json else self._out, [Paragraph(text, "quiet")])

    def warn(self, text: str) -> None:
        _print(self._err, [Paragraph(text, "warning")])

    def tell(self, activity: Activity) -> None:
        if self.as_json:
            if activity.warning:
                self.warn(activity.detail)
            return
        detail = Text(one_line(activity.detail))
        if not activity.warning:
            detail.truncate(_DETAIL_LENGTH, overflow="ellipsis")
        if activity.part in self.parts.mine:
            detail.append(f" (your {activity.part})", "green")
        colour = "yellow" if activity.warning else "cyan"
        label = Text(printable(f"  {activity.label:{_LABEL_WIDTH}} "), colour)
        with self._turn:
            for line in detail.wrap(self._out, max(20, self._out.width - len(label))):
                line.rstrip()
                self._out.print(label, line, sep="", soft_wrap=True)
                label = Text(" " * len(label))

    def show(self, view: View, data: object = None) -> None:
        if self.as_json and data is not None:
            print(json.dumps(data), file=self._out.file)
        for block in view:
            if isinstance(block, Paragraph) and block.tone == "warning":
                self.warn(block.text)
            elif not self.as_json:
                _print(self._out, [block])


def render_text(view: View) -> str:
    text = io.StringIO()
    _print(Console(file=text, width=120, color_system=None, force_jupyter=False), view)
    return "\n".join(line.rstrip() for line in text.getvalue().strip().split("\n"))


def _print(console: Console, view: View) -> None:
    for block in view:
        match block:
            case Paragraph(text, tone):
                console.print(Text(printable(text), _STYLES[tone]), soft_wrap=True)
            case Answer(text) | Report(text) | Picture(sketch=text):
                console.print(Text(printable(f"\n{text.rstrip()}\n")), soft_wrap=True)
            case Table(title=title):
                console.print(Text(f"\n{title}" if title else "", "bold"))
                console.print(_grid(block, console.options.ascii_only))


def _grid(table: Table, ascii_only: bool) -> rich.table.Table:
    grid = rich.table.Table(box=None, pad_edge=False, show_header=bool(table.heads))
    rows = [_cells(row, ascii_only) for row in table.rows]
    for place, column in enumerate(zip(*rows, strict=True)):
        head = table.heads[place] if table.heads else ""
        grid.add_column(
            head,
            justify="right" if head in table.numbers else "left",
            overflow="fold",
            no_wrap=max(map(len, column)) <= _NEVER_WRAPPED,
        )
    for row, cells in zip(table.rows, rows, strict=True):
        grid.add_row(*cells, style=_STYLES[row.tone])
    return grid


def _cells(row: Row, ascii_only: bool) -> list[Text]:
    cells = []
    for cell in row.cells:
        if not isinstance(cell, str):
            before = min(round(cell.left * _BAR_CELLS), _BAR_CELLS - 1)
            length = min(max(round(cell.width * _BAR_CELLS), 1), _BAR_CELLS - before)
            cell = " " * before + ("#-" if ascii_only else "\u2588\u2500")[row.inner] * length
        cells.append(Text(printable(cell)))
    cells[0].pad_left(2 * row.inner)
    return cells
