"""A view as text, for a terminal and for viewers that run no JavaScript."""

import io

from click import style
from rich import table as rich_table
from rich.console import Console
from rich.text import Text as RichText

from agent_drills.basics.text import printable
from agent_drills.views import blocks
from agent_drills.views.text import render_text
from agent_drills.views.wording import STATUS_MARKS

_COLOURS = {"passed": "green", "failed": "red", "error": "yellow", "+": "green", "-": "red"}
_MARKS = {str(status): f"{mark} " for status, mark in STATUS_MARKS.items()}
_BARS = "▁▂▃▄▅▆▇█"


def as_text(view: blocks.View) -> str:
    """With colour codes, which `click.echo` takes out if its stream is no terminal."""
    return "\n".join(filter(None, map(_block, view))).strip("\n").replace("\n\n\n", "\n\n")


def _block(block: blocks.Block) -> str:
    match block:
        case blocks.Text(line, "heading" | "subject"):
            return "\n" + style(_line(line), bold=True)
        case blocks.Text(line):
            return _line(line)
        case blocks.Banner(tone, title, detail):
            heading = style(_MARKS.get(tone, "") + _line(title), _COLOURS.get(tone), bold=True)
            return f"{heading}  {_line(detail)}".rstrip()
        case blocks.Prose(markdown):
            return f"\n{printable(markdown)}\n"
        case blocks.Code(text, "diff"):
            lines = printable(text).split("\n")
            return "\n" + "\n".join(style(line, _COLOURS.get(line[:1])) for line in lines)
        case blocks.Code(text):
            return printable(text)
        case blocks.Rules(result):
            return render_text(result)
        case blocks.FailedCheck(check):
            return printable(check.message)
        case blocks.Table():
            return _table(block)
        case blocks.Box(_, body, summary):  # What is folded is not to be read yet.
            return _line(summary) if summary else as_text(body)


def _line(line: blocks.Line) -> str:
    return "".join(map(_piece, blocks.pieces_of(line)))


def _piece(piece: blocks.Piece) -> str:
    match piece:
        case str():
            return printable(piece)
        case blocks.Span():
            text = printable(piece.text if piece.in_terminal is None else piece.in_terminal)
            text = f"`{text}`" if piece.tone == "code" else text
            return text and style(
                text, _COLOURS.get(piece.tone), bold=piece.tone == "strong" or None
            )
        case blocks.Button():
            return ""
        case blocks.Meter(done, total):
            return f"{done} of {total}"
        case blocks.Bars(bars):
            highest = max([1, *(bar.share for bar in bars)])
            return "".join(_BARS[round(bar.share / highest * (len(_BARS) - 1))] for bar in bars)


def _table(table: blocks.Table) -> str:
    drawn = rich_table.Table(*table.columns, box=None, pad_edge=False, header_style="")
    for row in table.rows:
        drawn.add_row(*(RichText.from_ansi(_line(cell)) for cell in row))
    # Never wrapped or cut: a terminal does that, and a pipe must get each row whole.
    page = io.StringIO()
    Console(file=page, width=1000, color_system="standard", force_jupyter=False).print(drawn)
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines()) + "\n"
