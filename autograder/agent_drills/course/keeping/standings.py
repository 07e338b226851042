"""Moves a `standings.json` into the store. It has what each student earned, but not their work."""

from dataclasses import dataclass
from pathlib import Path

from agent_drills.basics.files import read_text
from agent_drills.course.keeping.store import Store, from_json
from agent_drills.course.marks import Standing
from agent_drills.errors import DrillsError

FILE_NAME = "standings.json"


@dataclass(frozen=True)
class Standings:
    format: int = 1
    ids_last: bool = True
    """False for Moodle, which numbers the students anew in each assignment."""
    students: tuple[Standing, ...] = ()

    @property
    def challenges(self) -> set[str]:
        return {challenge for student in self.students for challenge in student.shares}


def carried_over(store: Store) -> Standings:
    return store.note(FILE_NAME, Standings) or Standings()


def carry_over(folder: Path, store: Store) -> None:
    if not (path := folder / FILE_NAME).exists():
        return
    try:
        standings = from_json(Standings, read_text(path))
    except (ValueError, ArithmeticError, RecursionError):
        standings = None
    if standings is None or standings.format != 1 or not standings.students:
        raise DrillsError(f"{path} is damaged. Move it away, and give all the downloads again.")
    store.set_note(FILE_NAME, Standings, standings)


def withdraw_standings(store: Store) -> None:
    store.set_note(FILE_NAME, Standings, Standings())
