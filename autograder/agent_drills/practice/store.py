"""A workspace's record, in SQLite. Any number of kernels and commands may add to it at once."""

import json
import sqlite3
import threading
from collections.abc import Iterable
from contextlib import closing
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from agent_drills.errors import DrillsError
from agent_drills.practice import format_1
from agent_drills.practice.events import Event, Fact, Moment, now
from agent_drills.practice.record import Record

FORMAT = 2
_TABLE = """CREATE TABLE events (
    number INTEGER PRIMARY KEY,     -- rows are only ever added
    wall REAL NOT NULL,             -- this and the next: see Moment
    steady REAL NOT NULL,
    subject TEXT NOT NULL,
    round TEXT NOT NULL,
    fact TEXT NOT NULL,             -- the name of a class in events.py
    fields TEXT NOT NULL            -- its fields, as JSON
)"""
_ROWS_FROM = "SELECT * FROM events WHERE number >= ? ORDER BY number"
_FACTS = {fact.__name__: fact for fact in Fact.__subclasses__()}
_BRIEFLY, _PATIENTLY = 0.25, 10.0
"""How many seconds to wait for a lock."""


class StoreError(DrillsError):
    """The database is damaged, read-only, locked or of a newer format. It is left as it is."""


class Store:
    """What cannot be written waits in memory, counts there, and is tried again at each refresh."""

    def __init__(self, workspace: Path) -> None:
        self.path = workspace / ".drills" / "progress.sqlite3"
        self.record = Record()
        self.fault: str | None = None
        """Why the last refresh failed."""
        self.may_create = True
        """If not, events wait until somebody else has made the file."""
        self._lock = threading.RLock()
        self._stored = Record()
        self._last_row: tuple[Any, ...] | None = None
        self._waiting: list[Event] = []

    @property
    def trouble(self) -> str | None:
        return self.fault and f"Progress is not being recorded. {self.fault}"

    @property
    def has_waiting(self) -> bool:
        return bool(self._waiting)

    def add(self, subject: str, round_id: str, *facts: Fact) -> None:
        self.add_events(Event(now(), subject, round_id, fact) for fact in facts)

    def add_events(self, events: Iterable[Event]) -> None:
        with self._lock:
            self._waiting += events
            self.refresh()

    def events(self) -> list[Event]:
        """All that happened, in order. Raises as `read` does."""
        self.read()
        if not self.path.exists():
            return []
        with closing(sqlite3.connect(self.path)) as database:
            if self._format_of(database) < FORMAT:
                return format_1.events_in(database)
            return [event_of(row[1:]) for row in database.execute(_ROWS_FROM, [0])]

    def read(self) -> Record:
        """For a caller that cannot do without the file: raises `StoreError` unless all is in it."""
        with self._lock:
            self.refresh(patiently=True)
            if self.fault:
                raise StoreError(self.fault)
            return self.record

    def refresh(self, patiently: bool = False) -> None:
        """Write what waits, and take up what other kernels and commands have added."""
        with self._lock:
            self.fault = None
            try:
                self._exchange(_PATIENTLY if patiently else _BRIEFLY)
            except StoreError as error:
                self.fault = str(error)
            except (sqlite3.OperationalError, OSError) as error:
                self.fault = f"{self.path} cannot be used: {error}."
            except (sqlite3.DatabaseError, ValueError, TypeError, KeyError) as error:
                self.fault = f"{self.path} is damaged: {error}. Move it away to begin a new one."
            self.record = self._stored.after(self._waiting)

    def _exchange(self, timeout: float) -> None:
        if not self.path.exists():
            self._stored, self._last_row = Record(), None
            if not (self._waiting and self.may_create):
                return
            self.path.parent.mkdir(exist_ok=True)
            self.path.with_name(".gitignore").write_text("*\n", encoding="utf-8")
        with closing(sqlite3.connect(self.path, timeout=timeout)) as database:
            if self._waiting:
                with database:
                    self._write(database)
                self._waiting = []
            database.execute("BEGIN")  # So that nobody migrates it between two reads.
            self._take_up(database)

    def _write(self, database: sqlite3.Connection) -> None:
        """In one transaction with the migration, which only the first writer finds still to do."""
        database.execute("BEGIN IMMEDIATE")
        earlier = []
        if self._format_of(database) < FORMAT:
            earlier = format_1.events_in(database)
            for table in format_1.TABLES:
                database.execute(f"DROP TABLE IF EXISTS {table}")
            database.execute(_TABLE)
            database.execute(f"PRAGMA user_version = {FORMAT}")
        database.executemany(
            "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)",
            map(row_of, (*earlier, *self._waiting)),
        )

    def _take_up(self, database: sqlite3.Connection) -> None:
        if self._format_of(database) < FORMAT:  # Only looking at a file never changes it.
            self._stored, self._last_row = Record().after(format_1.events_in(database)), None
            return
        last = self._last_row
        rows = database.execute(_ROWS_FROM, last[:1]).fetchall() if last else []
        if rows[:1] == [self._last_row]:
            known, rows = self._stored, rows[1:]
        else:  # The first read, or another file has been put in its place.
            known, self._last_row = Record(), None
            rows = database.execute(_ROWS_FROM, [0]).fetchall()
        self._stored = known.after(event_of(row[1:]) for row in rows)
        self._last_row = rows[-1] if rows else self._last_row

    def _format_of(self, database: sqlite3.Connection) -> int:
        found: int = database.execute("PRAGMA user_version").fetchone()[0]
        if found > FORMAT:
            raise StoreError(f"{self.path} is from a newer agent-drills. Upgrade to use it.")
        return found


def row_of(event: Event) -> tuple[Any, ...]:
    """As it is stored, without its number."""
    at, subject, round_id, fact = event
    return *at, subject, round_id, type(fact).__name__, json.dumps(asdict(fact))


def event_of(row: Iterable[Any]) -> Event:
    wall, steady, subject, round_id, fact, fields = row
    return Event(Moment(wall, steady), subject, round_id, _FACTS[fact](**json.loads(fields)))


def store_of(workspace: Path) -> Store:
    """One for each workspace in a process, so that any use of it writes what waits."""
    return _store_of(workspace.resolve())


_store_of = cache(Store)
