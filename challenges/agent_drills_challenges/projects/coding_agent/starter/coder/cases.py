"""The cases of an eval, and the file that holds them."""

import tomllib
from argparse import ArgumentTypeError
from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    name: str
    task: str
    files: dict[str, str]  # The repository that the agent starts with: each file's text, by path.
    tests: dict[str, str]  # More files, which the agent must not see.
    check: str  # A shell command, which exits with 0 if the task was done.


def read_cases(path: str) -> list[Case]:
    try:
        return [Case(**case) for case in tomllib.loads(Path(path).read_text("utf-8"))["cases"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ArgumentTypeError(f"cannot read [[cases]] from {path}: {error}") from error
