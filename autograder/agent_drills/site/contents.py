"""Which of our own files a site has. Whoever opens it can read them all."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import tomlkit

import agent_drills
from agent_drills.basics.files import files_at
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import BUNDLED_CHALLENGES, BUNDLED_REFERENCES, Challenge
from agent_drills.packing import packed_files, practice_files
from agent_drills.site.runtime import GIVEN
from agent_drills.workspace.settings import SETTINGS_FILE, Settings

_PACKAGE = Path(agent_drills.__file__).parent
_LEFT_OUT = (
    *("agents/", "authoring/", "cli/", "course/", "workbench/", "notebook/static/"),
    *("site/static/", "workspace/tours/", "grading/running/native/"),
)


def engine_files(challenges: Sequence[Challenge], is_handout: bool) -> dict[str, bytes]:
    """By their paths in site-packages. No site has a hidden check, and no handout an answer."""
    shared = [*BUNDLED_CHALLENGES.glob("*.py"), BUNDLED_REFERENCES / "__init__.py"]
    files = {_name(path): path for path in shared}
    files |= {f"{_PACKAGE.name}/{name}": _PACKAGE / name for name in _engine()}
    given = GIVEN.relative_to(_PACKAGE.parent).as_posix()
    own = {c.id: f"challenges/{c.folder.name}" for c in challenges if not c.is_bundled}
    if len(set(own.values())) < len({c.folder for c in challenges if c.id in own}):
        raise DrillsError("Two of the challenges have folders of the same name. Rename one.")
    for challenge in challenges:
        folder = f"{given}/{own[challenge.id]}" if challenge.id in own else _name(challenge.folder)
        names = packed_files(challenge, "student") if is_handout else practice_files(challenge)
        files |= {f"{folder}/{name.as_posix()}": challenge.folder / name for name in names}
        if not is_handout and challenge.reference_path.is_relative_to(BUNDLED_REFERENCES):
            files |= {_name(path): path for path in files_at(challenge.reference_path)}
    contents = {name: path.read_bytes() for name, path in files.items()}
    ids = tuple(challenge.id for challenge in challenges if is_handout)
    settings = Settings(
        own_folders=tuple(dict.fromkeys(own.values())), course=is_handout, challenges=ids
    )
    if settings != Settings():
        table = settings.model_dump(exclude_none=True)
        contents[f"{given}/{SETTINGS_FILE}"] = tomlkit.dumps(table).encode()
    return contents


def _name(bundled: Path) -> str:
    package = BUNDLED_CHALLENGES if BUNDLED_CHALLENGES in bundled.parents else BUNDLED_REFERENCES
    return bundled.relative_to(package.parent).as_posix()


def _engine() -> Iterator[str]:
    for path in filter(Path.is_file, _PACKAGE.rglob("*")):
        name = path.relative_to(_PACKAGE).as_posix()
        if not name.startswith(_LEFT_OUT) and "__pycache__" not in name:
            yield name
