"""A challenge whose starter is a folder: its sets of files, and the program that they make.

The reference is `solution/` laid over `starter/`, and each right answer is laid over that.
"""

import ast
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from agent_drills.basics.files import files_at
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.finding.compiler import compile_program
from agent_drills.grading.finding.statements import Statement, parts_of
from agent_drills.grading.mistakes import Mistake, edited
from agent_drills.grading.program import Program
from agent_drills.grading.results import Location
from agent_drills.grading.submission import Cell

Files = Mapping[str, bytes]
"""By each file's path in the folder."""


def starter_files(project: Challenge) -> Files:
    return _files_in(project.starter_path)


def reference_files(project: Challenge) -> Files:
    if not project.reference_path.is_dir():
        raise DrillsError(f"{project.id} has no reference here.")
    return {**starter_files(project), **_files_in(project.reference_path)}


def right_files(project: Challenge, folder: Path) -> Files:
    return {**reference_files(project), **_files_in(folder)}


def wrong_files(project: Challenge, mistake: Mistake) -> Files:
    """Raises `DrillsError` if an edit does not point at one place of its own."""
    files = dict(reference_files(project))
    for name in dict.fromkeys(edit.file for edit in mistake.edits):
        if name not in files:
            raise DrillsError(f"An edit has file = {name!r}, which the reference lacks.")
        edits = [edit for edit in mistake.edits if edit.file == name]
        files[name] = edited(files[name].decode().replace("\r\n", "\n"), edits).encode()
    return files


def changed_files(project: Challenge, files: Files) -> dict[str, str]:
    """The text of each that differs from the starter's. Line ends are no change."""
    given = starter_files(project)
    texts = ((name, _text(content)) for name, content in sorted(files.items()))
    return {name: text for name, text in texts if name not in given or text != _text(given[name])}


def program_of(project: Challenge, files: Files) -> Program:
    """It imports the project's packages, and the checks import what they need from those."""
    code = "\n".join(f"import {package}" for package in project.defines)
    parts = parts_of([Cell(code, "the import of the project")])
    imports = [part for part in parts if isinstance(part, Statement)]
    steps = compile_program(imports, imports, imports).steps
    sources = {name: _text(content) for name, content in files.items() if name.endswith(".py")}
    return Program(steps, sources, (), files)


@lru_cache(maxsize=256)  # A panel asks every few seconds.
def syntax_fault(name: str, content: bytes) -> tuple[Location, str] | None:
    try:
        ast.parse(content, name)
    except SyntaxError as error:
        return Location(name, error.lineno or 1), error.msg
    except (ValueError, RecursionError, MemoryError) as error:
        return Location(name, 1), str(error) or "it is nested too deeply"
    return None


def _files_in(folder: Path) -> Files:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files_at(folder)}


def _text(content: bytes) -> str:
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
