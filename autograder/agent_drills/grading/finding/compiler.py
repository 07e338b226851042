"""Makes a program of a file's statements, and marks which of them each of the two passes runs."""

import marshal
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from agent_drills.grading.finding.statements import Statement, parts_of
from agent_drills.grading.program import MODULE_NAMES, CompiledStatement, Program
from agent_drills.grading.submission import Cell, Submission


def compile_program(
    statements: Sequence[Statement], needed: Collection[Statement], essential: Collection[Statement]
) -> Program:
    """The quick pass runs the `needed` statements. The `essential` ones must not fail."""
    needed = set(needed)
    ours = {s for s in statements if imports_the_grader(s) and not s.is_definition} - needed
    our_names = {name for statement in ours for name in statement.binds}
    steps: list[CompiledStatement] = []
    sources: dict[str, str] = {}
    bound_later: set[str] = set()
    for statement in reversed(statements):
        calls_us = statement in ours or not our_names.isdisjoint(statement.reads)
        quick = statement in needed
        whole = statement.within != "file" and (quick or statement.is_definition or not calls_us)
        if not (quick or whole):
            continue
        steps.append(
            CompiledStatement(
                compiled=marshal.dumps(statement.code),
                where=statement.where,
                essential=statement in essential,
                imports=bool(statement.imports),
                replaced=bool(statement.binds) and statement.binds <= bound_later,
                quick=quick,
                whole=whole,
            )
        )
        bound_later |= statement.binds
        sources[statement.cell.place] = statement.cell.source
        if written := statement.writes:
            sources.setdefault(PurePosixPath(written[0]).name, written[1])
    imports = {module for s in needed if s.is_definition for module in s.imports}
    return Program(tuple(steps[::-1]), sources, tuple(sorted(imports)))


def compile_importer(
    folder: Submission, definitions: Mapping[str, Statement], supplied: Sequence[Statement]
) -> Program:
    """A program that takes each name from its definition's module, after the `supplied` code."""
    lines = []
    if any(re.match(rf"{MODULE_NAMES[0]}(/|\.py$)", cell.place) for cell in folder.cells):
        # The program's own module would stand in for the learner's of the same name.
        lines.append(f"__import__('sys').modules.pop({MODULE_NAMES[0]!r}, None)")
    for name, statement in sorted(definitions.items()):
        module = statement.cell.place.removesuffix(".py").removesuffix("/__init__")
        module = module.replace("/", ".")
        # No `import` statement, since a file's name need not be a Python name.
        lines.append(f"{name} = __import__({module!r}, fromlist=[{name!r}]).{name}")
    parts = parts_of([Cell("\n".join(lines), "the import of the answer")])
    imports = [part for part in parts if isinstance(part, Statement)]
    program = compile_program([*supplied, *imports], [*supplied, *imports], imports)
    sources = program.sources | {cell.place: cell.source for cell in folder.cells}
    return replace(program, sources=sources, files=dict(folder.files))


def imports_the_grader(statement: Statement) -> bool:
    """As a notebook's timer and Check cells do, which are no part of the learner's code."""
    return any(module.partition(".")[0] == "agent_drills" for module in statement.imports)
