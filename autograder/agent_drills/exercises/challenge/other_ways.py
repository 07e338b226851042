"""A challenge's right answers of other designs, for a learner who has passed it."""

import ast
import re
from pathlib import Path
from typing import NamedTuple

from agent_drills.basics.files import read_text
from agent_drills.grading.challenge import Challenge
from agent_drills.views.blocks import Block, Box, Code, Line, Span, Text


class _Way(NamedTuple):
    design: str
    trade: str
    code: str


def other_ways(challenge: Challenge, folded: bool = True) -> list[Block]:
    credit = ", written by a model" if challenge.is_bundled else ""
    view: list[Block] = [Text(f"Other ways{credit}", "heading")]
    for design, trade, code in map(_read, challenge.right_paths):
        title: Line = [Span(design, tone="strong", markdown=True), " ", Span(trade, markdown=True)]
        view += (
            [Box("level", [Code(code)], title)] if folded else [Text(title, "subject"), Code(code)]
        )
    return view


def _read(path: Path) -> _Way:
    """Its docstring names the design, and then says in a second paragraph what that trades."""
    if path.is_dir():
        return _read_folder(path)
    code = read_text(path)
    try:
        module = ast.parse(code)
    except (SyntaxError, ValueError):  # The audit reports that.
        return _Way(path.stem, "", code)
    if not (docstring := ast.get_docstring(module)):
        return _Way(path.stem, "", code)
    design, _, trade = (" ".join(part.split()) for part in docstring.partition("\n\n"))
    design = re.sub(r"^Model-written[^:]*: ", "", design)
    below = code.split("\n")[module.body[0].end_lineno :]
    return _Way(design[0].upper() + design[1:], trade, "\n".join(below))


def _read_folder(folder: Path) -> _Way:
    """A project's: the files that it lays over the reference. One of them names the design."""
    ways = {path.relative_to(folder): _read(path) for path in sorted(folder.rglob("*.py"))}
    named = next((way for way in ways.values() if way.trade), _Way(folder.name, "", ""))
    files = (f"# ==== {name.as_posix()} ====\n{way.code.strip()}\n" for name, way in ways.items())
    return named._replace(code="\n".join(files))
