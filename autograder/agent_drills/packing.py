"""The files of a challenge that leave its author's computer. None of them is an answer."""

import ast
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Literal

from agent_drills.basics.files import files_at, read_text, replacing
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge, load_challenge

Receiver = Literal["student", "grader"]
"""A grader, such as Gradescope, also gets the hidden checks."""

_ANSWERS = ("solution.py", "solution", "debrief.md", "wrong.toml", "survivors.toml", "right")


def packed_files(challenge: Challenge, receiver: Receiver) -> list[Path]:
    """The statement, the starter, the checks and what those use, as paths within the folder.

    Nothing else goes, since an author may keep answers there under any name.
    """
    folder = challenge.folder
    listed = [path for pattern in challenge.files for path in sorted(folder.glob(pattern))]
    checks = challenge.check_paths if receiver == "grader" else (challenge.checks_path,)
    if not challenge.shows_checks:
        checks, listed = (), []
    pending = [*checks, *listed, folder / "__init__.py"]
    found = {
        folder / "challenge.toml",
        *files_at(challenge.starter_path),
        *challenge.statement_paths,
    }
    while pending:
        path = pending.pop()
        if path.is_file() and path not in found:
            _refuse_a_secret(challenge, path, receiver)
            found.add(path)
            pending += _used_by(path, folder) if path.suffix == ".py" else ()
    return sorted(path.relative_to(folder) for path in found)


def practice_files(challenge: Challenge) -> list[Path]:
    """For a copy that is for practice, and shows answers. It still has no hidden check."""
    shown = (
        path for n in _ANSWERS if n != "survivors.toml" for path in files_at(challenge.folder / n)
    )
    shown = (path for path in shown if path.is_file())
    return [*packed_files(challenge, "student"), *(p.relative_to(challenge.folder) for p in shown)]


def pack(challenge: Challenge, receiver: Receiver, parent: Path) -> Challenge:
    """Copy the packed files into a folder in `parent`, and return the challenge that is there."""
    target = parent.resolve() / challenge.folder.name
    for name in packed_files(challenge, receiver):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        content = (challenge.folder / name).read_bytes()
        with replacing(target / name) as file:
            file.write(content)
    return load_challenge(target)


def _refuse_a_secret(challenge: Challenge, path: Path, receiver: Receiver) -> None:
    name = path.relative_to(challenge.folder)
    is_hidden = path == challenge.hidden_checks_path and receiver == "student"
    if name.parts[0] in _ANSWERS or is_hidden:
        raise DrillsError(
            f"{challenge.id} cannot be handed out: its checks or its `files` use {name}, which "
            "must stay with you. Move what the checks need into a file of its own."
        )


def _used_by(module: Path, folder: Path) -> Iterator[Path]:
    """The files in `folder` that a module imports, or whose names it has as strings."""
    try:
        tree = ast.parse(read_text(module))
    except SyntaxError as error:
        raise DrillsError(f"{module}, line {error.lineno}: {error.msg}.") from None
    for node in ast.walk(tree):
        match node:
            case ast.ImportFrom(name, aliases, level) if level:
                package = module.parents[level - 1]
                if package.is_relative_to(folder):
                    for alias in aliases:
                        yield from _modules_along(package, f"{name or ''}.{alias.name}")
            case ast.Constant(str(text)) if _may_name_data(text):
                yield module.parent / text


def _modules_along(package: Path, dotted: str) -> Iterator[Path]:
    for part in filter(None, dotted.split(".")):
        yield package / f"{part}.py"
        package /= part
        yield package / "__init__.py"


def _may_name_data(text: str) -> bool:
    path = PurePosixPath(text)
    is_inside = not path.is_absolute() and ".." not in path.parts and "\\" not in text
    is_name = 0 < len(text.encode(errors="replace")) < 200 and text.isprintable()
    # A check may well use "solution.py" as a test's input. Code travels only if it is imported.
    return is_inside and is_name and path.suffix != ".py" and text not in _ANSWERS
