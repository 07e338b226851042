"""What a search gives, and how that is written out for a model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

NO_RESULTS = "No results."

_WRITTEN_HIT = re.compile(r"^Source: (.*)\nTitle: (.*)((?:\n  .*)*)", re.M)


@dataclass(frozen=True)
class Hit:
    """`source` is a URL, or a document's path within its folder."""

    source: str
    title: str
    text: str


class Search(Protocol):
    def search(self, query: str, limit: int = 5) -> list[Hit]:
        """The best hits first, `[]` if nothing matches, or a `SourceError`. Thread-safe."""


def format_hits(hits: Sequence[Hit]) -> str:
    return "\n\n".join(map(_format_hit, hits)) or NO_RESULTS


def parse_hits(text: str) -> list[Hit]:
    """The hits that `format_hits` wrote into `text`."""
    return [
        Hit(source, title, body.replace("\n  ", "\n").removeprefix("\n"))
        for source, title, body in _WRITTEN_HIT.findall(text)
    ]


def _format_hit(hit: Hit) -> str:
    # The text is indented so that no line of it can pose as another source.
    source, title = (" ".join(line.splitlines()) for line in (hit.source, hit.title))
    return "\n  ".join([f"Source: {source}\nTitle: {title}", *hit.text.splitlines()])
