"""The folder that holds research runs: one database, a lock for each run, published reports."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from agent_drills.errors import DrillsError

# Covers the tables, the JSON in them, the graph's node names and the keys of its state.
FORMAT = 2


class Home:
    """Threads may share one `Home`, and processes may each open the same folder."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._database = database
        self._turn = threading.RLock()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All the queries inside take effect, or none, and no other writer comes between them."""
        with self._turn, self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def query(self, sql: str, *values: Any) -> list[sqlite3.Row]:
        with self._turn:
            return self._database.execute(sql, values).fetchall()

    def lock(self, name: str) -> Any:
        """The system frees this lock when its holder dies, so a killed run leaves none behind."""
        from filelock import FileLock  # Here, so that the module can be imported without it.

        return FileLock(self.folder / "locks" / f"{name}.lock")

    def is_locked(self, name: str) -> bool:
        try:
            with self.lock(name).acquire(blocking=False):
                return False
        except TimeoutError:
            return True

    def published_path(self, run_id: str) -> Path:
        return self.folder / "published" / f"{run_id}.md"


@contextmanager
def open_home(folder: Path, create: bool = True) -> Iterator[Home]:
    """Without `create`, a folder that holds no runs reads as empty, and is left as it is."""
    folder = folder.resolve()
    on_disk = create or (folder / "runs.sqlite").exists()
    if on_disk:
        (folder / "locks").mkdir(parents=True, exist_ok=True)
    try:
        with closing(connect(folder) if on_disk else sqlite3.connect(":memory:")) as database:
            database.isolation_level = None
            database.row_factory = sqlite3.Row
            home = Home(folder, database)
            # Switching to WAL fails at once, without waiting, if another process is doing the same.
            with home.lock("setup") if on_disk else nullcontext():
                _prepare(database, folder)
            yield home
    except sqlite3.DatabaseError as error:
        raise DrillsError(f"{folder / 'runs.sqlite'} cannot be used: {error}.") from error


def connect(folder: Path) -> sqlite3.Connection:
    return sqlite3.connect(folder / "runs.sqlite", timeout=60, check_same_thread=False)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def _prepare(database: sqlite3.Connection, folder: Path) -> None:
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise DrillsError(
            f"The runs in {folder} are in format {found}, and this release reads up to {FORMAT}. "
            "Upgrade agent-drills, or choose another --home."
        )
    if not found:
        database.execute("PRAGMA journal_mode = WAL")
        database.executescript((files(__package__) / "schema.sql").read_text(encoding="utf-8"))
    if found < FORMAT:
        # Format 2 only adds `web` to a run's settings, and a run without it has the web off.
        database.execute(f"PRAGMA user_version = {FORMAT}")
