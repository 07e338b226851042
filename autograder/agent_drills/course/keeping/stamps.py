"""Digests of all that decides a verdict, other than the answer. While they hold, so does it."""

import inspect
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

import agent_drills
from agent_drills.course.keeping.store import digest_of
from agent_drills.grading.challenge import BUNDLED_CHALLENGES, Challenge
from agent_drills.grading.tasks import Task

_ENGINE = Path(agent_drills.__file__).parent
_GRADING = ("grading", "basics", "checking.py", "pytest_plugin.py")
_READING = ("course/keeping/readings.py", "course/similarity.py")
_NOT_FOR_THE_CHECKS = re.compile(
    r"challenge\.toml|solution\.py|(wrong|survivors)\.toml|(problem|debrief|level_\d+)\.md|right"
)
_BUNDLED_FOLDER = re.compile(rb"\bc\d\d_\w+")


def stamp_of(challenge: Challenge, timeout: float, stretch: bool) -> str:
    """A new statement, hint or reference changes no verdict, and so no stamp."""
    if challenge.is_project or isinstance(challenge, Task):  # Its sample answers are used too.
        files = [*_files_in(challenge.folder), *_files_in(challenge.reference_path)]
    else:
        files = _for_the_checks(challenge.folder)
    if isinstance(challenge, Task):
        files += _files_in(Path(inspect.getfile(type(challenge))))
    imported = {
        n for f in files if f.suffix == ".py" for n in _BUNDLED_FOLDER.findall(f.read_bytes())
    }
    others = [f for name in sorted(imported) for f in _files_in(BUNDLED_CHALLENGES / name.decode())]
    libraries = [_versions_of(module) for module in challenge.requires]
    rules = challenge.model_dump(include={"id", "defines", "rules"})
    facts = _grader(), float(timeout), stretch, rules, libraries, _digests([*files, *others])
    return digest_of(ascii(facts).encode())


@cache
def _grader() -> tuple[object, ...]:
    ours = [file for name in (*_GRADING, *_READING) for file in _files_in(_ENGINE / name)]
    shared_by_checks = sorted(BUNDLED_CHALLENGES.glob("*.py"))
    libraries = [metadata.version(name) for name in ("pytest", "pydantic")]
    return sys.version_info[:2], libraries, _digests([*ours, *shared_by_checks])


@cache
def _versions_of(module: str) -> list[str]:
    return [metadata.version(name) for name in _distributions().get(module, ())]


_distributions = cache(metadata.packages_distributions)


def _for_the_checks(folder: Path) -> list[Path]:
    entries = (e for e in sorted(folder.iterdir()) if not _NOT_FOR_THE_CHECKS.fullmatch(e.name))
    return [file for entry in entries for file in _files_in(entry)]


def _files_in(path: Path) -> list[Path]:
    if path.name.startswith(".") or path.name == "__pycache__":
        return []
    if path.is_dir():
        return [file for entry in sorted(path.iterdir()) for file in _files_in(entry)]
    return [path] if path.is_file() else []


def _digests(files: Iterable[Path]) -> list[tuple[str, str]]:
    return [(file.name, digest_of(file.read_bytes())) for file in files]
