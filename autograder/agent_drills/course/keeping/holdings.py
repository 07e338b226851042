"""What an instructor has given an assignment: downloads, rosters and options."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from agent_drills.basics.text import count
from agent_drills.course.downloads.download import Download, as_one_class
from agent_drills.course.downloads.roster import Roster
from agent_drills.course.downloads.spreadsheet import Sheet, parse_sheet
from agent_drills.course.keeping import standings
from agent_drills.course.keeping.store import Store, StoredRoster, from_json, to_json
from agent_drills.course.owners import roster_for
from agent_drills.errors import DrillsError
from agent_drills.grading.grader import DEFAULT_TIMEOUT


@dataclass(frozen=True)
class Options:
    """How the assignment was last graded. A run that does not give one of these keeps it."""

    assignment: str | None = None
    named: tuple[str, ...] = ()
    """The ids of the challenges, if they were named."""
    own_folders: tuple[str, ...] = ()
    stretch: bool = False
    timeout: float = DEFAULT_TIMEOUT
    column: str | None = None
    stretch_rules: dict[str, int] = field(default_factory=dict)
    """How many each challenge had, so that the term needs no challenge's folder."""

    @classmethod
    def kept_in(cls, store: Store) -> "Options":
        return store.note("options", cls) or cls()

    def keep_in(self, store: Store) -> None:
        store.set_note("options", Options, self)


@dataclass(frozen=True)
class Holdings:
    """All that has not been withdrawn."""

    downloads: Sequence[Download]
    together: Download
    roster: Roster | None
    """The latest."""
    sheets: Sequence[tuple[str | None, Sheet]]
    """Every roster, with the fingerprint of the download that it came with."""
    carried: standings.Standings
    options: Options


def holdings_of(store: Store) -> Holdings:
    downloads = [from_json(Download, stored.listing) for stored in store.downloads()]
    together, options = as_one_class(downloads), Options.kept_in(store)

    def sheet_of(roster: StoredRoster) -> Sheet:
        return parse_sheet(store.content(roster.content), roster.name)

    rosters = store.rosters() if downloads else []
    sheets = [(r.download, sheet_of(r)) for r in reversed(dict.fromkeys(reversed(rosters)))]
    roster = roster_for(together, sheets[-1][1], options.column) if sheets else None
    return Holdings(downloads, together, roster, sheets, standings.carried_over(store), options)


def add_download(store: Store, download: Download) -> None:
    store.add_download(download.fingerprint, download.names[0], to_json(Download, download))


def withdraw(store: Store, wanted: str) -> str:
    """`wanted` is a download's number, or the path or the name of a download or a roster."""
    name = Path(wanted).as_posix()
    downloads = store.downloads()
    found = (
        [d for d in downloads if str(d.number) == wanted.removeprefix("#")]
        or [d for d in downloads if d.name == name]
        or [d for d in downloads if _last_part(d.name) == _last_part(name)]
    )
    rosters = {r.name for r in store.rosters() if _last_part(r.name) == _last_part(name)}
    if len(found) == 1:
        store.withdraw_download(found[0].number)
        return found[0].name
    if rosters and not found:
        for roster in rosters:
            store.withdraw_roster(roster)
    elif _last_part(name) == standings.FILE_NAME and standings.carried_over(store).students:
        standings.withdraw_standings(store)
    else:
        fault = f"Several downloads are called {name}" if found else f"There is no download {name}"
        held = "".join(f"\n  {line}" for line in described(store)) or " none."
        raise DrillsError(f"{fault}. Withdraw one of these by its number:{held}")
    return name


def described(store: Store) -> list[str]:
    """A line for each download."""
    return [
        f"#{d.number} {d.name}, given on {d.added}: "
        + count(len(from_json(Download, d.listing).hand_ins), "hand-in")
        for d in store.downloads()
    ]


def _last_part(path: str) -> str:
    return PurePosixPath(path).name
