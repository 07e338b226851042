"""Writes the zip that Gradescope builds an autograder from. It brings the engine, and no answer."""

import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from importlib import metadata
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import agent_drills
from agent_drills.basics.files import prepare_to_write, replacing
from agent_drills.course.gradescope import PRIVATE_FOLDER, SETTINGS, SETTINGS_FORMAT
from agent_drills.course.student_copies import prove_packed_copies
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import (
    BUNDLED_CHALLENGES,
    BUNDLED_REFERENCES,
    Challenge,
    load_catalog,
)
from agent_drills.packing import packed_files

_ENGINE = Path(agent_drills.__file__).parent
_ENGINE_PARTS = (
    "*.py",
    "basics/*.py",
    "grading/**/*.py",
    "views/*.py",
    "course/**/*.py",
    "course/**/*.sql",
    "grading/**/*.sb",
)
_ENGINE_NEEDS = ("click", "ipython", "platformdirs", "psutil", "pydantic", "pytest")
_PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"
_UNIX = 3


def write_autograder(
    path: Path, challenges: Sequence[Challenge], points: float, timeout: float, stretch: bool
) -> None:
    requirements = _requirements(challenges)
    prove_packed_copies(challenges, "grader")
    settings = {
        "format": SETTINGS_FORMAT,
        "challenges": [challenge.id for challenge in challenges],
        "points": points,
        "timeout": timeout,
        "stretch": stretch,
    }
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in ("setup.sh", "run_autograder"):
            script = ZipInfo(name)
            script.create_system, script.external_attr = _UNIX, 0o100755 << 16
            # As text, since a checkout on Windows may have line ends that bash refuses.
            text = Path(__file__).with_name(name).read_text(encoding="utf-8")
            archive.writestr(script, text.replace("PYTHON_VERSION", _PYTHON))
        archive.writestr(SETTINGS, json.dumps(settings, indent=1))
        archive.writestr("requirements.txt", requirements)
        for file in sorted(set(_library())):
            package = next(p for p in file.parents if p.name.startswith("agent_drills"))
            archive.write(file, f"lib/{file.relative_to(package.parent).as_posix()}")
        for challenge in (c for c in challenges if not c.is_bundled):
            for file in packed_files(challenge, "grader"):
                inside = f"{PRIVATE_FOLDER}/{challenge.folder.name}/{file.as_posix()}"
                archive.write(challenge.folder / file, inside)
    prepare_to_write(path)
    with replacing(path) as saved:
        saved.write(packed.getvalue())


def _library() -> Iterator[Path]:
    """agent-drills is on no package index, so the zip has its own copy."""
    for pattern in _ENGINE_PARTS:
        yield from _ENGINE.glob(pattern)
    yield BUNDLED_REFERENCES / "__init__.py"
    yield from BUNDLED_CHALLENGES.glob("*.py")
    # All of the bundled ones, with their modules: any challenge's checks may import those.
    yield from BUNDLED_CHALLENGES.glob("*/*.py")
    for challenge in load_catalog():
        yield from (challenge.folder / file for file in packed_files(challenge, "grader"))


def _requirements(challenges: Sequence[Challenge]) -> str:
    """The versions that are installed here, so that Gradescope gives the same verdicts."""
    names = set(_ENGINE_NEEDS)
    for challenge in challenges:
        if advice := challenge.install_advice:
            raise DrillsError(f"{challenge.id}: {advice} Or leave it out with --challenge.")
        for module in challenge.requires:
            names.update(metadata.packages_distributions().get(module, ()))
    # A local suffix, as in 2.1+cpu, is on no public index.
    return "".join(f"{n}=={re.sub(r'[+].*', '', metadata.version(n))}\n" for n in sorted(names))
