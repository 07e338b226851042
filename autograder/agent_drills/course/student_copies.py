"""The copies of an instructor's own challenges that go out with an assignment."""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

from agent_drills.basics.files import read_text, write_atomically
from agent_drills.basics.tables import Table
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge, load_challenge
from agent_drills.grading.grader import BrokenChecksError, Grader
from agent_drills.grading.tasks import Task
from agent_drills.packing import Receiver, pack, packed_files

PRIVATE_FOLDER = "challenges"
"""In an assignment's folder. Stock `nbgrader autograde` restores it in each student's copy."""

_RECORD = ".drills-copy.json"


class _Record(Table):
    """What we wrote in a copy, to know later whether the instructor has edited it."""

    format: Literal[1] = 1
    files: dict[str, str]
    """Each file's digest."""


def prove_packed_copies(challenges: Sequence[Challenge], receiver: Receiver) -> None:
    """Refuses an own challenge whose checks do not load with only the files that travel."""
    own = [c for c in challenges if c.shows_checks and not c.is_bundled and not c.install_advice]
    if not own:
        return
    with TemporaryDirectory(prefix="drills-") as scratch, Grader() as grader:
        for number, challenge in enumerate(own):
            copy = pack(challenge, receiver, Path(scratch, str(number)))
            try:
                grader.checks_of(copy)
            except BrokenChecksError as error:
                cause = str(error).replace(str(copy.folder), challenge.folder.name)
                raise DrillsError(
                    f"Nothing was written, because a copy of {challenge.id} would not work. "
                    f"{cause}\nIf its checks need a file that was left behind, import it with "
                    "`from . import`, or list it under `files` in challenge.toml."
                ) from None


def copy_for_students(challenges: Sequence[Challenge], assignment: Path) -> list[Challenge]:
    """Packs the own challenges into the assignment's folder. Returns all as students get them.

    A copy that may have been edited is kept whole, since its files must fit one another.
    """
    parent = assignment.resolve() / PRIVATE_FOLDER
    own = _own(challenges)
    for challenge in own:
        has_secrets = challenge.hidden_checks_path.exists() or any(
            challenge.folder.glob("solution*")
        )
        if has_secrets and challenge.folder.is_relative_to(assignment.resolve()):
            raise DrillsError(
                f"{challenge.folder} is inside {assignment}, so students would get its reference "
                "and hidden checks. Keep it elsewhere."
            )
    if len({challenge.folder.name for challenge in own}) < len(own):
        raise DrillsError("Two of the challenges have folders of the same name. Rename one.")
    kept = [c for c in outdated_copies(own, assignment) if _may_be_edited(c, parent)]
    prove_packed_copies([c for c in own if c not in kept], "student")
    for challenge in own:
        if challenge not in kept and challenge.folder.parent != parent:
            _renew(challenge, parent)
    return [c if c.is_bundled else _as_copied(c, parent / c.folder.name) for c in challenges]


def _own(challenges: Sequence[Challenge]) -> list[Challenge]:
    """One for each folder. Of two exercises in one challenge, that which needs the checks."""
    first = sorted(challenges, key=lambda c: c.shows_checks)
    return list({c.folder: c for c in first if not c.is_bundled}.values())


def _as_copied(challenge: Challenge, folder: Path) -> Challenge:
    if isinstance(challenge, Task):  # It needs the original, to set what the student is given.
        return challenge.model_copy(update={"folder": folder})
    return load_challenge(folder)


def outdated_copies(challenges: Sequence[Challenge], assignment: Path) -> list[Challenge]:
    """The own challenges whose copy in the assignment differs from them."""

    def differs(challenge: Challenge) -> bool:
        copy = assignment / PRIVATE_FOLDER / challenge.folder.name
        fresh = _digests(challenge.folder, _packed(challenge))
        return not _digests(copy, {*fresh, *_written(copy)}).items() <= fresh.items()

    return list(filter(differs, _own(challenges)))


def _may_be_edited(challenge: Challenge, parent: Path) -> bool:
    """A file is neither as we wrote it, nor as we would write it now."""
    copy = parent / challenge.folder.name
    written, fresh = _written(copy), _digests(challenge.folder, _packed(challenge))
    present = _digests(copy, {*written, *fresh})
    return any(now not in (written.get(name), fresh.get(name)) for name, now in present.items())


def _renew(challenge: Challenge, parent: Path) -> None:
    copy, names = parent / challenge.folder.name, _packed(challenge)
    for name in _written(copy).keys() - names:  # It may have been taken out as a secret.
        (copy / name).unlink(missing_ok=True)
    pack(challenge, "student", parent)
    record = _Record(files=_digests(copy, names))
    write_atomically(copy / _RECORD, record.model_dump_json(indent=1))


def _packed(challenge: Challenge) -> list[str]:
    return [name.as_posix() for name in packed_files(challenge, "student")]


def _written(copy: Path) -> dict[str, str]:
    """Empty if the copy has no record that can be read. Nothing in it is then known to be ours."""
    try:
        files = _Record.model_validate_json(read_text(copy / _RECORD)).files
    except (DrillsError, ValueError):
        return {}
    inside = copy.resolve()
    return {name: files[name] for name in files if inside in (copy / name).resolve().parents}


def _digests(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """Of the files that are there. Git on Windows changes line ends, which is no edit."""
    return {
        name: sha256((folder / name).read_bytes().replace(b"\r\n", b"\n")).hexdigest()
        for name in sorted(names)
        if (folder / name).is_file()
    }
