"""What earlier runs left for later ones. Facts and episodes stay within their scope."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import chain, zip_longest

from agent_drills.agents.research.storage.home import Home
from agent_drills.agents.words import stems

FACTS, EPISODES, LESSONS = 5, 2, 3
MAX_TOKENS = 1200
_CANDIDATES = 2000


class Lesson(StrEnum):
    """Every scope sees the lessons, so they are fixed sentences, which can leak no data."""

    PLAN = "A plan was refused. Reply with JSON only, and let no step depend on itself."
    BUDGET = "A step ran out of model calls. Give each step one narrow question."
    FAULT = "A tool failed. Trying once more, or in other words, often works."
    GAPS = "A question stayed open. Search with the words that the documents themselves would use."
    CITATIONS = "A draft had to be repaired. Plan steps whose findings each have a source."


def recall(home: Home, scope: str, question: str) -> list[str]:
    """The memories nearest to `question`, and of those the newest, within `MAX_TOKENS`."""
    wanted = stems(question)

    def nearest(kind: str, owner: str, limit: int) -> list[str]:
        rows = home.query(
            "SELECT text FROM memories WHERE kind = ? AND scope = ? ORDER BY rowid DESC LIMIT ?",
            kind,
            owner,
            _CANDIDATES,
        )
        texts = sorted((row["text"] for row in rows), key=lambda text: -len(wanted & stems(text)))
        return [f"{kind}: {text}" for text in texts[:limit]]

    kinds = (
        nearest("fact", scope, FACTS),
        nearest("episode", scope, EPISODES),
        nearest("lesson", "", LESSONS),
    )
    recalled, room = [], MAX_TOKENS
    # One of each kind in turn, so that long facts cannot crowd out the rest.
    for line in filter(None, chain.from_iterable(zip_longest(*kinds))):
        if (size := estimate_tokens(line)) <= room:
            recalled.append(line)
            room -= size
    return sorted(recalled, key=lambda line: line.partition(":")[0])


def remember(
    home: Home, scope: str, episode: str, facts: Iterable[str], lessons: Iterable[Lesson]
) -> None:
    """Writing the same again changes nothing, so a run that is killed here may repeat it."""
    memories = [
        ("episode", scope, episode),
        # Of equally near facts the newest is recalled, and a report's first are its main ones.
        *(("fact", scope, fact) for fact in reversed(list(facts))),
        *(("lesson", "", lesson.value) for lesson in lessons),
    ]
    with home.transaction():
        for memory in memories:
            home.query("INSERT OR REPLACE INTO memories VALUES (?, ?, ?)", *memory)


def estimate_tokens(text: str) -> int:
    """On the high side for prose, and by bytes, since other scripts take more tokens a letter."""
    return len(text.encode()) // 3 + 1
