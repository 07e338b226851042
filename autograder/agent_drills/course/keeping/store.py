"""An assignment's SQLite file. A run holds it alone, and changes it in one transaction."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter

from agent_drills.errors import DrillsError, MachineError

FORMAT = 1
FILE_NAME = "assignment.sqlite3"

_NAP_SECONDS = 0.1

T = TypeVar("T")


class StoredDownload(NamedTuple):
    number: int
    name: str
    added: str
    listing: str


class StoredRoster(NamedTuple):
    name: str
    content: str
    download: str | None
    """The fingerprint of the download that it came with."""


def digest_of(data: bytes) -> str:
    return sha256(data).hexdigest()


def to_json(kind: type[T], value: T) -> str:
    """In ASCII, since a name or a message may hold what UTF-8 cannot."""
    return json.dumps(_adapter(kind).dump_python(value, mode="json"), separators=(",", ":"))


def from_json(kind: type[T], text: str | bytes) -> T:
    value: T = _adapter(kind).validate_python(json.loads(text))
    return value


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class Store:
    """Any thread may use it. Nothing lasts until `commit`."""

    def __init__(self, database: sqlite3.Connection, path: Path | None) -> None:
        self._database = database
        self._path = path
        self._lock = threading.Lock()

    def keep(self, data: bytes) -> str:
        """Returns the digest by which `content` gives it back."""
        digest = digest_of(data)
        self._run("INSERT OR IGNORE INTO contents VALUES (?, ?)", digest, data)
        return digest

    def content(self, digest: str) -> bytes:
        return bytes(self._value("SELECT data FROM contents WHERE digest = ?", digest))

    def text(self, digest: str) -> str:
        return self.content(digest).decode()

    def add_download(self, fingerprint: str, name: str, listing: str) -> None:
        """One that is here already keeps its number and its day, and is no longer withdrawn."""
        self._run(
            "INSERT INTO downloads VALUES (NULL, ?, ?, ?, 0, ?) ON CONFLICT (fingerprint) "
            "DO UPDATE SET name = excluded.name, withdrawn = 0, listing = excluded.listing",
            *(fingerprint, name, date.today().isoformat(), listing),
        )

    def downloads(self) -> list[StoredDownload]:
        query = "SELECT number, name, added, listing FROM downloads WHERE NOT withdrawn"
        return [StoredDownload(*row) for row in self._run(f"{query} ORDER BY number")]

    def withdraw_download(self, number: int) -> None:
        """The rosters that came with it go too."""
        self._run("UPDATE downloads SET withdrawn = 1 WHERE number = ?", number)
        self._run(
            "UPDATE rosters SET withdrawn = 1 "
            "WHERE download = (SELECT fingerprint FROM downloads WHERE number = ?)",
            number,
        )

    def add_roster(self, name: str, data: bytes, downloads: Sequence[str]) -> None:
        content = self.keep(data)
        for download in downloads or (None,):
            query = "INSERT INTO rosters (name, content, download) VALUES (?, ?, ?)"
            self._run(query, name, content, download)

    def rosters(self) -> list[StoredRoster]:
        """The latest is last."""
        query = "SELECT name, content, download FROM rosters WHERE NOT withdrawn ORDER BY number"
        return [StoredRoster(*row) for row in self._run(query)]

    def withdraw_roster(self, name: str) -> None:
        self._run("UPDATE rosters SET withdrawn = 1 WHERE name = ?", name)

    def has_reading(self, files: str, stamp: str) -> bool:
        return bool(self._run("SELECT 1 FROM readings WHERE files = ? AND stamp = ?", files, stamp))

    def reading(self, files: str) -> str:
        return str(self._value("SELECT reading FROM readings WHERE files = ?", files))

    def set_reading(self, files: str, stamp: str, reading: str) -> None:
        self._run("REPLACE INTO readings VALUES (?, ?, ?)", files, stamp, reading)

    def result(self, answer: str) -> str | None:
        """The digest of the answer's result, if it has been graded."""
        digest: str | None = self._value("SELECT result FROM results WHERE answer = ?", answer)
        return digest

    def set_result(self, answer: str, result: str) -> None:
        self._run("REPLACE INTO results VALUES (?, ?)", answer, result)

    def note(self, name: str, kind: type[T]) -> T | None:
        text = self._value("SELECT value FROM notes WHERE name = ?", name)
        return None if text is None else from_json(kind, text)

    def set_note(self, name: str, kind: type[T], value: T) -> None:
        self._run("REPLACE INTO notes VALUES (?, ?)", name, to_json(kind, value))

    def commit(self) -> None:
        self._end_transaction(self._database.commit)

    def roll_back(self) -> None:
        self._end_transaction(self._database.rollback)

    def close(self) -> None:
        """What was not committed is dropped, also what a thread that still runs would add."""
        with self._lock:
            self._database.close()

    def _end_transaction(self, end: Callable[[], None]) -> None:
        with self._lock, _explained(self._path):
            end()
            self._database.execute("BEGIN")
            _create_tables(self._database)

    def _run(self, query: str, *values: object) -> list[Any]:
        with self._lock, _explained(self._path):
            return self._database.execute(query, values).fetchall()

    def _value(self, query: str, *values: object) -> Any:
        return next((row[0] for row in self._run(query, *values)), None)


@contextmanager
def open_store(path: Path | None, on_wait: Callable[[], None] = lambda: None) -> Iterator[Store]:
    """Waits while another run has it. With no path, it is a temporary one."""
    with _explained(path):
        database = _locked(path, on_wait)
        store = Store(database, path)
        try:
            if _format_of(database) > FORMAT:
                raise DrillsError(f"{path} is from a newer agent-drills. Upgrade to use it.")
            _create_tables(database)
            yield store
        finally:
            store.close()
            if path and not path.stat().st_size:  # Nothing was ever committed.
                path.unlink()


@contextmanager
def _explained(path: Path | None) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise MachineError(f"{path or 'A temporary file'} cannot be used: {error}.") from None


def _locked(path: Path | None, on_wait: Callable[[], None]) -> sqlite3.Connection:
    has_waited = False
    while True:  # SQLite would wait by itself, but deaf to Ctrl-C.
        database = sqlite3.connect(
            path or "", _NAP_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            database.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            database.close()
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            if not has_waited:
                on_wait()
            has_waited = True
        else:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")  # It outlasts a commit.
            return database


def _format_of(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _create_tables(database: sqlite3.Connection) -> None:
    """If there are none. Not by `executescript`, which would end the transaction."""
    if _format_of(database):
        return
    statement = ""
    for line in Path(__file__).with_name("schema.sql").read_text(encoding="utf-8").splitlines(True):
        if sqlite3.complete_statement(statement := statement + line):
            database.execute(statement)
            statement = ""
