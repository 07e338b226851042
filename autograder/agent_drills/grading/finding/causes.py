"""Names what may be wrong outside the logic of an answer: its names, its shape, or other cells."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from textwrap import dedent

from agent_drills.grading.finding.statements import Broken, Part, Statement
from agent_drills.grading.finding.stubs import is_stub
from agent_drills.grading.submission import MOST_CODE, Submission

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_BINDING = re.compile(r"^(?:class|def|async def|import) +(\w+)|^(\w+) *[:=]", re.MULTILINE)
_KEYWORDS = r"(?i:class|def|async def)[ \t]+"
_ANY_WORD = r"(?!import |from )(?:async )?\w{1,9} *"
_FEWEST_TELLING_PARTS = 3


def syntax_fault(
    parts: Sequence[Part], names: Sequence[str], last: dict[str, Statement]
) -> Broken | None:
    """The broken cell, if any, that holds the last try at one of the names."""
    # With no sound definition to fall back on, any slip before the name is a try: `clas Name:`.
    pattern = _definition_pattern(names, _KEYWORDS if last else _ANY_WORD)
    open_names = set(names)
    for part in reversed(parts):
        if isinstance(part, Statement):
            open_names -= {name for name, statement in last.items() if statement is part}
        elif open_names.intersection(pattern.findall(dedent(part.source))):
            return part
    return None


def broken_helpers(parts: Sequence[Part], needed: Sequence[Statement]) -> list[str]:
    """The complaints of broken cells that seem to define something that the answer lacks."""
    lacking = {name for s in needed for name in s.reads}.difference(*(s.binds for s in needed))
    return [
        part.complaint
        for part in parts
        if isinstance(part, Broken)
        and any(a in lacking or b in lacking for a, b in _BINDING.findall(part.source))
    ]


def in_a_text_cell(submission: Submission, names: Sequence[str]) -> str | None:
    """Say so if a text cell holds a worked answer, and not just the signatures of a statement."""
    pattern = _definition_pattern(names)
    for cell in submission.cells:
        if cell.is_code or len(cell.source) > MOST_CODE:
            continue
        if not (found := pattern.search(text := dedent(cell.source))):
            continue
        if re.search(r"^[ \t]+return \S", text[found.end() :], re.MULTILINE):
            return (
                f"The answer is in a {cell.kind} cell ({cell.place}), which does not run. "
                "Change that cell's type to Code."
            )
    return None


def not_in_one_module(names: Sequence[str], definitions: Sequence[Statement]) -> str | None:
    """Modules have no order, so no definition is the last."""
    for name in names:
        modules = dict.fromkeys(s.cell.place for s in definitions if name in s.binds)
        if not modules:
            return f"No module in this folder defines `{name}`."
        if len(modules) > 1:
            return f"`{name}` is defined in {' and in '.join(modules)}. Keep one of them."
    return None


def newer_python(submission: Submission) -> str | None:
    if submission.python is None or submission.python <= sys.version_info[:2]:
        return None
    return (
        f"The notebook was written with Python 3.{submission.python[1]}, and is graded with "
        f"3.{sys.version_info.minor}, which may lack something that it uses."
    )


def telling_parts(stub: ast.stmt) -> frozenset[str]:
    """A class's methods or a function's parameters, if there are enough to know it by."""
    if isinstance(stub, ast.ClassDef):
        parts = frozenset(_methods(stub))
    else:
        parts = frozenset(_parameters(stub) if isinstance(stub, _Function) else ())
    return parts if len(parts) >= _FEWEST_TELLING_PARTS else frozenset()


def renamed(stubs: dict[str, Statement], statements: Sequence[Statement]) -> str | None:
    """Say so if a definition is like one of the starter's stubs in all but its name."""
    for name, stub in stubs.items():
        parts = telling_parts(stub.node) - {"__init__"}
        for s in reversed(statements):
            if not s.is_definition or name in s.binds or is_stub(s.node):
                continue
            other = getattr(s.node, "name", "")
            same_kind = isinstance(s.node, ast.ClassDef) == isinstance(stub.node, ast.ClassDef)
            same_parts = same_kind and parts and parts <= telling_parts(s.node)
            if same_parts or _letters(other) == _letters(name):
                return (
                    f"`{other}`, in {s.where}, looks like the answer, but the checks look for "
                    f"`{name}`. Rename it."
                )
    return None


def misfits(stubs: dict[str, Statement], last: dict[str, Statement]) -> Iterator[str]:
    """Methods that the answer lacks, and signatures that cannot be called as the starter's can."""
    for name in (name for name in stubs if name in last):
        stub, node = stubs[name].node, last[name].node
        if isinstance(stub, _Function) and isinstance(node, _Function):
            yield from _wrong_signature(name, stub, node)
        elif isinstance(stub, ast.ClassDef) and isinstance(node, ast.ClassDef):
            methods = _methods(node)
            is_plain = not node.bases and not node.decorator_list
            for method, wanted in _methods(stub).items():
                if method in methods:
                    yield from _wrong_signature(f"{name}.{method}", wanted, methods[method])
                elif is_plain and method != "__init__" and not _mentions(node, method):
                    yield f"`{name}` has no method `{method}`."


def rebound(needed: Sequence[Statement]) -> Iterator[str]:
    """Statements such as `list = [3, 1, 2]`, which take away a name that the answer uses."""
    taken = set(vars(builtins))
    used = {name for statement in needed if statement.is_definition for name in statement.reads}
    for statement in needed:
        if statement.is_definition or statement.imports:
            taken |= statement.binds
            continue
        for name in sorted(statement.binds & taken & used):
            line = statement.text.strip().partition("\n")[0][:120]
            yield (
                f"The answer uses `{name}`, which gets a new meaning in {statement.where}:\n"
                f"    {line}"
            )


def _wrong_signature(name: str, stub: _Function, node: _Function) -> Iterator[str]:
    wanted, given = stub.args, node.args
    if node.decorator_list or given.vararg or given.kwarg:
        return
    positional = len(wanted.posonlyargs) + len(wanted.args)
    required = len(given.posonlyargs) + len(given.args) - len(given.defaults)
    optional = [*wanted.args[len(wanted.args) - len(wanted.defaults) :], *wanted.kwonlyargs]
    if (
        len(given.posonlyargs) + len(given.args) < positional
        or required > positional - len(wanted.defaults)
        or not {parameter.arg for parameter in optional} <= set(_parameters(node))
    ):
        yield f"`{name}` takes ({_shown(given)}), but must take ({_shown(wanted)})."
    elif type(stub) is not type(node):
        kind = "an `async def`" if isinstance(stub, ast.AsyncFunctionDef) else "a plain `def`"
        yield f"`{name}` must be {kind}, as in the starter."


def _shown(arguments: ast.arguments) -> str:
    """The parameters' names, with `=...` after those that have a default."""
    names = [parameter.arg for parameter in (*arguments.posonlyargs, *arguments.args)]
    first_optional = len(names) - len(arguments.defaults)
    shown = [name + "=..." * (index >= first_optional) for index, name in enumerate(names)]
    return ", ".join(shown + [f"{parameter.arg}=..." for parameter in arguments.kwonlyargs])


def _methods(node: ast.ClassDef) -> dict[str, _Function]:
    return {part.name: part for part in node.body if isinstance(part, _Function)}


def _parameters(node: _Function) -> list[str]:
    return [p.arg for p in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs)]


def _mentions(node: ast.ClassDef, name: str) -> bool:
    """A method can also be made by an assignment."""
    stored = (n for n in ast.walk(node) if isinstance(getattr(n, "ctx", None), ast.Store))
    return any(name in (getattr(n, "id", None), getattr(n, "attr", None)) for n in stored)


def _letters(name: str) -> str:
    return name.replace("_", "").casefold()


def _definition_pattern(names: Iterable[str], before: str = _KEYWORDS) -> re.Pattern[str]:
    return re.compile(rf"^{before}({'|'.join(names)})\b", re.MULTILINE)
