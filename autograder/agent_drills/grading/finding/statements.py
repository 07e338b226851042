"""Splits cells into top-level statements and compiles each, as IPython does."""

import __future__

import ast
import contextlib
import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from types import CodeType
from typing import Literal

from agent_drills.grading.finding.colab import CELL_MARK, with_cell_marks
from agent_drills.grading.finding.magics import Magics
from agent_drills.grading.finding.usage import usage_of
from agent_drills.grading.program import FILENAME_PREFIX, filename_of
from agent_drills.grading.results import Location
from agent_drills.grading.submission import Cell

Within = Literal["cell", "main", "file"]
"""Directly in a cell, under `if __name__ == "__main__":`, or in a `%%writefile` cell's module."""

_MAGICS_THAT_RUN_CODE = ("time", "capture", "prun", "ipytest")
_IMPORT = ast.Import | ast.ImportFrom
_DEFINITION = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
_UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
# In Python 3.11, threads share the parser's count of its depth: python/cpython#106905.
_ONE_PARSE_AT_A_TIME = threading.Lock()

# A warning about a learner's code is no concern of the grader's, and nbgrader fails a cell that
# writes one.
warnings.filterwarnings("ignore", module=re.escape(FILENAME_PREFIX))


@dataclass(frozen=True, eq=False)
class Statement:
    node: ast.stmt
    cell: Cell
    code: CodeType
    binds: frozenset[str]
    reads: frozenset[str]
    """The global names that it uses, also in the bodies of its functions."""
    imports: frozenset[str]
    """The modules that it imports, also in the bodies of its functions."""
    within: Within

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, _IMPORT)

    @property
    def is_definition(self) -> bool:
        return isinstance(self.node, _DEFINITION)

    @property
    def writes(self) -> tuple[str, str] | None:
        """The file's name and its text, if this is a `%%writefile` cell."""
        match _magic_call(self.node):
            case ("writefile" | "file", options, text):
                return options.split()[-1].strip("\"'") if options.strip() else "", text
        return None

    @property
    def where(self) -> str:
        return str(Location(self.cell.place, self.node.lineno))

    @property
    def text(self) -> str:
        return _text_of(self.node, self.cell)


@dataclass(frozen=True, eq=False)
class Broken:
    """A cell, a marked part of a script, or one statement, that is not Python."""

    cell: Cell
    source: str
    complaint: str
    location: Location | None = None


Part = Statement | Broken


def parts_of(cells: Iterable[Cell], lazy_annotations: bool = False) -> list[Part]:
    reader = _Reader(lazy_annotations)
    return [part for cell in cells if cell.is_code for part in reader.read(cell)]


def statements_of(cell: Cell) -> list[Part]:
    return parts_of([cell])


class _Reader:
    """Reads the cells of one file in order, since a `__future__` import holds for later ones."""

    def __init__(self, lazy_annotations: bool) -> None:
        self._magics = Magics()
        self._future = _LAZY_ANNOTATIONS if lazy_annotations else 0

    def read(self, cell: Cell) -> list[Part]:
        """A script that is not plain Python may be an exported notebook: its cells are tried."""
        if cell.kind != "script":
            return self._parts(cell, cell.source, 0)
        cell = replace(cell, source=with_cell_marks(cell.source, _faulty_line))
        with contextlib.suppress(*_UNREADABLE):
            return list(self._flatten(_tree(cell.source, cell).body, cell, "cell"))
        parts: list[Part] = []
        lines_before = 0
        for source in CELL_MARK.split(cell.source):
            parts += self._parts(cell, source, lines_before)
            lines_before += source.count("\n")
        return parts

    def _parts(
        self, cell: Cell, source: str, lines_before: int, within: Within = "cell"
    ) -> list[Part]:
        try:
            tree = self._parse(source, cell)
            if lines_before:
                ast.increment_lineno(tree, lines_before)
            return list(self._flatten(tree.body, cell, within))
        except _UNREADABLE as error:
            return [_broken(cell, source, error, lines_before)]

    def _parse(self, source: str, cell: Cell) -> ast.Module:
        try:
            return _tree(source, cell)
        except SyntaxError:
            pass
        while True:
            errors = []
            for reading in self._magics.readings(source):
                try:
                    return _tree(reading, cell)
                except SyntaxError as error:
                    errors.append(error)
            furthest = max(errors, key=lambda error: error.lineno or 0)
            source = self._magics.with_percent(source, furthest.lineno or 0) or ""
            if not source:
                raise furthest

    def _flatten(self, body: Iterable[ast.stmt], cell: Cell, within: Within) -> Iterator[Part]:
        for node in body:
            match node, _magic_call(node):
                case _, (magic, _, code) if magic in _MAGICS_THAT_RUN_CODE:
                    starts_below = "\n" in code
                    yield from self._parts(cell, code, node.lineno - 1 + starts_below, within)
                case ast.If(
                    ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]),
                    block,
                    [],
                ), _:
                    yield from self._flatten(block, cell, "main" if within == "cell" else within)
                case ast.Import([_, _, *_] as names), _:  # One missing package costs no other.
                    singles = (ast.copy_location(ast.Import([name]), node) for name in names)
                    yield from self._flatten(singles, cell, within)
                case ast.Expr(ast.Constant()), _:
                    pass
                case _:
                    yield (part := self._compiled(node, cell, within))
                    if isinstance(part, Statement) and (written := part.writes):
                        name, text = written
                        if name.endswith(".py"):
                            yield from self._parts(cell, text, node.lineno, "file")

    def _compiled(self, node: ast.stmt, cell: Cell, within: Within) -> Part:
        """Some syntax errors, such as `await` in a plain function, show only when compiled."""
        try:
            code = named = _code(node, cell, self._future)
            if self._future and not isinstance(node, ast.ImportFrom):
                named = _code(node, cell, 0)  # pydantic looks up the names in lazy annotations too.
        except _UNREADABLE as error:
            return _broken(cell, _text_of(node, cell), error, 0)
        binds, reads, has_import = usage_of(named)
        imports = frozenset(_imported_modules(node) if has_import else ())
        self._future |= code.co_flags & _LAZY_ANNOTATIONS
        return Statement(node, cell, code, binds, reads, imports, within)


def _tree(source: str, cell: Cell) -> ast.Module:
    with _ONE_PARSE_AT_A_TIME:
        return ast.parse(source, filename_of(cell.place))


def _faulty_line(source: str) -> int | None:
    try:
        _tree(source, Cell(source, ""))
    except _UNREADABLE as error:
        return getattr(error, "lineno", None) or 1
    return None


def _code(node: ast.stmt, cell: Cell, future: int) -> CodeType:
    module, flags = ast.Module([node], []), future | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    code: CodeType = compile(module, filename_of(cell.place), "exec", flags, dont_inherit=True)
    return code


def _magic_call(node: ast.stmt) -> tuple[str, str, str] | None:
    """The name, options and code of a magic, as IPython's transformer writes it."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_cell_magic" | "run_line_magic"), arguments)):
            match [argument.value for argument in arguments if isinstance(argument, ast.Constant)]:
                case [str(name), str(options), str(code)]:
                    return name, options, code
                case [str(name), str(code)]:
                    return name, "", code
    return None


def _imported_modules(statement: ast.stmt) -> Iterator[str]:
    is_import = isinstance(statement, _IMPORT)
    for node in [statement] if is_import else ast.walk(statement):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module


def _text_of(node: ast.stmt, cell: Cell) -> str:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return "\n".join(cell.lines[first - 1 : node.end_lineno])


def _broken(cell: Cell, source: str, error: Exception, lines_before: int) -> Broken:
    if isinstance(error, SyntaxError):
        at = Location(cell.place, (error.lineno or 1) + lines_before)
        line = "".join(cell.lines[at.line - 1 : at.line]).strip()[:120]
        complaint = f"There is a syntax error in {at}: {error.msg}.\n    {line}"
        return Broken(cell, source, complaint, at)
    if isinstance(error, ValueError):
        return Broken(cell, source, f"The code in {cell.place} cannot be read: {error}.")
    complaint = f"The code in {cell.place} is nested more deeply than Python can read."
    return Broken(cell, source, complaint)
