"""How fetched text is put before a model: under a source id, and cut to what bears on the goal."""

import hashlib
import re
from collections.abc import Sequence

from agent_drills.agents.sources.search import Hit, format_hits
from agent_drills.agents.words import sentences, stems

MAX_CHARACTERS = 4500  # Of fetched text in one result.
URL = re.compile(r"https?://\S*[^\s.,;:!?)\"'>]")


def source_id(source: str) -> str:
    """The same in every step and process, so that parallel steps need no shared counter."""
    return "S" + hashlib.sha256(source.encode(errors="replace")).hexdigest()[:6]


def present(hits: Sequence[Hit], goal: str) -> str:
    room = MAX_CHARACTERS // max(len(hits), 1)
    shown = []
    for hit in hits:
        title = hit.title[:200]
        if len(hit.text) > room:
            title = f"{title} (Extracts from {len(hit.text):,} characters.)".lstrip()
        source = f"{hit.source} [{source_id(hit.source)}]"
        shown.append(Hit(source, title, compress(hit.text, goal, room)))
    return format_hits(shown)


def compress(text: str, goal: str, limit: int) -> str:
    """Keep the sentences nearest to `goal`, in their order. Unlike a summary, it invents none."""
    if len(text) <= limit:
        return text
    room, wanted = limit, stems(goal)
    pieces = [sentence[: room // 2] for sentence in sentences(text)]
    kept = []
    for place in sorted(range(len(pieces)), key=lambda at: -len(wanted & stems(pieces[at]))):
        if (room := room - len(pieces[place]) - 2) < 0:
            break
        kept.append(place)
    return "\n\n".join(pieces[place] for place in sorted(kept))
