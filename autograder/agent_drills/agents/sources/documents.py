"""Search over a folder: FTS5 finds candidates among all passages, and hybrid search (18) ranks."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from platformdirs import user_cache_path

from agent_drills.agents.errors import SourceError
from agent_drills.agents.parts import Parts
from agent_drills.agents.sources.folder import list_folder
from agent_drills.agents.sources.index import FORMAT, Index
from agent_drills.agents.sources.search import Hit
from agent_drills.agents.words import keywords, terms
from agent_drills.errors import DrillsError
from agent_drills_solutions.c17_chunker import cut_into_passages
from agent_drills_solutions.c18_hybrid_search import HybridIndex, SearchRecord

BUNDLED = Path(__file__).with_name("company")

_CANDIDATES = 50
_CACHED_VECTORS = 2000
_MAX_QUERY_WORDS = 64


class Documents:
    """Opening the folder reads the files that are new or changed. `warn` hears of those left out.

    The index is kept in `cache`: by default `$DRILLS_CACHE_DIR`, or the user's cache folder.
    Without `embed`, which gives a text's vector, passages are ranked by their words alone.
    """

    def __init__(
        self,
        folder: Path | str | None = None,
        warn: Callable[[str], None] = lambda message: None,
        cache: Path | None = None,
        parts: Parts | None = None,
        embed: Callable[[str], list[float]] | None = None,
    ) -> None:
        self.folder = Path(folder or BUNDLED).resolve()
        if not self.folder.is_dir():
            what = "is a file, not a folder" if self.folder.exists() else "does not exist"
            raise DrillsError(f"The folder of documents {folder} {what}.")
        self._parts = parts or Parts()
        # The same passages come up again and again, and a vector takes a while.
        self._embed = lru_cache(_CACHED_VECTORS)(embed or (lambda text: [0.0]))
        listing = list_folder(self.folder)
        if listing.stamps:
            listing.unreadable |= self._open_index(cache or _default_cache(), listing.stamps, warn)
        # The sources that were not searched.
        self.left_out = [*listing.unreadable, *listing.other_kinds]
        for warning in listing.warnings():
            warn(warning)
        if not listing.stamps.keys() - listing.unreadable.keys():
            raise DrillsError(
                f"{folder} holds no readable document. Markdown, text, HTML, PDF, Word (.docx), "
                "notebooks, reStructuredText, CSV and source code are read."
            )
        if (cut := self._parts.pick(cut_into_passages)) is not cut_into_passages:
            with self._parts.blame():
                self._index.cut_again(cut)

    def search(self, query: str, limit: int = 5) -> list[Hit]:
        if not (words := keywords(query)[:_MAX_QUERY_WORDS]):
            return []
        with self._naming_the_index():
            hits = self._index.candidates(words, max(limit, _CANDIDATES))
        return self._rank(query, hits, limit) if hits else []

    def read(self, source: str) -> str:
        """The whole text of a hit's source. No other path can be read."""
        with self._naming_the_index():
            text = self._index.text_of(source.encode(errors="replace").decode())
        if text is None:
            raise SourceError(f"There is no document {source!r}.")
        return text

    def _rank(self, query: str, hits: list[Hit], limit: int) -> list[Hit]:
        record = self._parts.pick(SearchRecord)
        records = [record(str(n), f"{hit.title}\n{hit.text}") for n, hit in enumerate(hits)]
        with self._parts.blame():
            index = self._parts.pick(HybridIndex)(
                records, lambda texts: list(map(self._embed, texts)), tokenize=terms
            )
            return [hits[int(n)] for n, _score in index.search(query, k=limit, depth=len(hits))]

    def _open_index(
        self, cache: Path, stamps: dict[str, str], warn: Callable[[str], None]
    ) -> dict[str, str]:
        digest = hashlib.sha256(os.fsencode(self.folder)).hexdigest()[:16]
        self._index_path = cache / f"documents-{FORMAT}-{digest}.sqlite"
        try:
            # The index holds the documents' text, so it is for this user alone.
            cache.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._index = Index(self._index_path)
            return self._index.refresh(self.folder, stamps, warn)
        except (OSError, sqlite3.DatabaseError) as error:
            warn(f"The index {self._index_path} cannot be used, so none is kept: {error}.")
            self._index = Index(":memory:")
            return self._index.refresh(self.folder, stamps, warn)

    @contextmanager
    def _naming_the_index(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise SourceError(f"Search failed: {error}. Delete {self._index_path}.") from None


def _default_cache() -> Path:
    return Path(os.environ.get("DRILLS_CACHE_DIR") or user_cache_path("agent-drills"))
