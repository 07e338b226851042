"""The text and passages of a folder's documents, in SQLite, with FTS5 to find candidates."""

import sqlite3
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from agent_drills.agents.errors import SourceError
from agent_drills.agents.sources.formats import PAGE_BREAK
from agent_drills.agents.sources.passages import Chunker, passages, read_document
from agent_drills.agents.sources.search import Hit
from agent_drills_solutions.c17_chunker import cut_into_passages

# Part of the index's file name. Raise it when the tables, a reader or the passages change.
FORMAT = 2
PAGE = "#page="  # After a PDF's name, as in a link that opens it at that page.

_FILES = """
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY, source TEXT UNIQUE, stamp TEXT, text TEXT
    )
"""
_PASSAGES = """
    CREATE VIRTUAL TABLE IF NOT EXISTS {}.passages USING fts5 (
        source UNINDEXED, title, text, tokenize = 'porter unicode61 remove_diacritics 2'
    )
"""
# A file's passages have a range of row ids to themselves, by which FTS5 deletes without a scan.
_ROWS_PER_FILE = 1 << 32
_MANY = 20


class Index:
    """Threads may search one index, and processes may each open the same file."""

    def __init__(self, database: Path | str) -> None:
        self._database = sqlite3.connect(database, timeout=600, check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._turn = threading.Lock()

    def refresh(
        self, folder: Path, stamps: Mapping[str, str], warn: Callable[[str], None]
    ) -> dict[str, str]:
        """Read the files that are new or changed. Returns the reason for each that cannot be."""
        database, unreadable = self._database, {}
        with database:
            # Of two processes, the second waits here and then finds nothing left to do.
            database.execute("BEGIN IMMEDIATE")
            database.execute(_FILES)
            database.execute(_PASSAGES.format("main"))
            stale = dict(stamps)
            for file_id, source, stamp in list(
                database.execute("SELECT id, source, stamp FROM files")
            ):
                if stamps.get(source) == stamp:
                    del stale[source]
                else:
                    self._forget(file_id)
            if (slow := sum(name.lower().endswith((".pdf", ".docx")) for name in stale)) >= _MANY:
                warn(f"Reading {slow:,} new PDF and Word files. The next start will be quick.")
            for source, stamp in stale.items():
                try:
                    text = read_document(folder / source)
                except SourceError as error:
                    unreadable[source] = str(error)
                    continue
                except KeyboardInterrupt:
                    database.commit()  # Many PDFs take minutes, and those read so far are whole.
                    raise
                (file_id,) = database.execute(
                    "INSERT INTO files VALUES (NULL, ?, ?, ?) RETURNING id", (source, stamp, text)
                ).fetchone()
                self._add_passages(file_id, source, text, cut_into_passages)
        return unreadable

    def cut_again(self, cut: Chunker) -> None:
        """Search this chunker's passages instead. They are not kept, since it may be edited."""
        with self._database as database:
            database.execute(_PASSAGES.format("temp"))  # It hides the kept table of that name.
            for file_id, source, text in database.execute("SELECT id, source, text FROM files"):
                self._add_passages(file_id, source, text, cut)

    def candidates(self, words: Sequence[str], limit: int) -> list[Hit]:
        """The passages that hold any of `words`, best first."""
        # Quoted, a word such as NEAR or NOT is a word to FTS5, and no operator.
        query = " OR ".join(f'"{word}"' for word in words)
        with self._turn:
            rows = self._database.execute(
                "SELECT source, title, text FROM passages WHERE passages MATCH ?"
                " ORDER BY bm25(passages, 0, 2, 1), source LIMIT ?",
                (query, limit),
            ).fetchall()
        return [Hit(*row) for row in rows]

    def text_of(self, source: str) -> str | None:
        """The text of a whole document, or of one page of a PDF."""
        file = source.rpartition(PAGE)[0]
        with self._turn:
            rows = self._database.execute(
                "SELECT source, text FROM files WHERE source IN (?, ?)", (source, file)
            )
            texts: dict[str, str] = dict(rows.fetchall())
        return texts.get(source) or dict(_pages(file, texts.get(file, ""))).get(source)

    def _forget(self, file_id: int) -> None:
        rows = (file_id * _ROWS_PER_FILE, (file_id + 1) * _ROWS_PER_FILE)
        self._database.execute("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", rows)
        self._database.execute("DELETE FROM files WHERE id = ?", (file_id,))

    def _add_passages(self, file_id: int, source: str, text: str, cut: Chunker) -> None:
        found = (
            (place, title, passage)
            for place, page in _pages(source, text)
            for title, passage in passages(page, PurePosixPath(source).stem, cut)
        )
        self._database.executemany(
            "INSERT INTO passages (rowid, source, title, text) VALUES (?, ?, ?, ?)",
            ((row, *hit) for row, hit in enumerate(found, start=file_id * _ROWS_PER_FILE)),
        )


def _pages(source: str, text: str) -> Iterator[tuple[str, str]]:
    """The parts of a document that are cited by themselves, each with its source."""
    if not source.lower().endswith(".pdf"):
        yield source, text
        return
    for number, page in enumerate(text.split(PAGE_BREAK), start=1):
        yield f"{source}{PAGE}{number}", page
