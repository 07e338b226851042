"""A member of the class, and how two spellings of a name are compared."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from unicodedata import combining, normalize

from agent_drills.course.downloads.spreadsheet import loose_id


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    name: str = ""
    email: str = ""
    aliases: tuple[str, ...] = ()
    """The roster's other ids for them, such as a login."""
    group: str = ""
    excused: bool = False
    handed_in: str = ""
    """When, in the words of Moodle's worksheet."""
    due: str = ""
    """Their own due date, such as an extension, in the same words."""


def name_words(name: str) -> list[str]:
    """Without case, accents and the punctuation that sites drop from a file's name."""
    plain = "".join(c for c in normalize("NFKD", name.casefold()) if not combining(c))
    return re.findall(r"[^\W_]+", plain)


def name_key(name: str) -> str:
    return "".join(name_words(name)) or name


def are_strangers(one: str, other: str) -> bool:
    """Whether two names have no word in common. An empty name fits anyone."""
    first, second = ({w for w in name_words(name) if not w.isdigit()} for name in (one, other))
    return bool(first and second) and first.isdisjoint(second)


def in_natural_order(student: str) -> tuple[str, str]:
    """A key for sorting ids, by which s2 comes before s10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), student.casefold()), student


class Directory:
    """Finds a student by their id, or else by another id or their email, or else by their name."""

    def __init__(self, people: Iterable[Person]) -> None:
        self.people = list(people)
        self._found: dict[tuple[str, object], set[str]] = defaultdict(set)
        for person in self.people:
            keys = [("id", person.id), ("loose id", loose_id(person.id)), _by_name(person.name)]
            keys += (("alias", loose_id(alias)) for alias in (person.email, *person.aliases))
            for key in keys:
                self._found[key].add(person.id)

    def find(self, cell: str) -> str | None:
        loose = loose_id(cell)
        keys = [("id", cell), ("loose id", loose), ("alias", loose), _by_name(cell)]
        found = next((self._found[key] for key in keys if key[1] and key in self._found), set())
        return min(found) if len(found) == 1 else None


def _by_name(name: str) -> tuple[str, str]:
    return "name", " ".join(sorted(name_words(name)))
