"""The debriefs' interviewer questions, and when each is due again."""

import re
import zlib
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, zip_longest
from typing import Literal

from agent_drills.basics.text import count
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge
from agent_drills.practice import events
from agent_drills.practice.progress import Progress
from agent_drills.practice.record import Record
from agent_drills.practice.review import INTERVALS, wait_words
from agent_drills.practice.store import Store

Rating = Literal["missed", "partly", "knew"]
RATING_WORDS: dict[Rating, str] = {"missed": "Missed it", "partly": "Partly", "knew": "Knew it"}

_UNDONE = "undone"
_UNDO_SECONDS = 600
_SECTION = re.compile(r"(?ims)^## +What an interviewer asks next\b.*?$(.*?)(?=^## |\Z)")
_QUESTION = re.compile(r"(?ms)(?:^[-*] +|(?<=\n\n))\*\*(.+?)\*\*")


@dataclass(frozen=True)
class SpokenQuestion:
    """Its text and its answer are Markdown."""

    challenge: Challenge
    text: str
    answer: str

    @property
    def number(self) -> int:
        """For a button to name it by."""
        return zlib.crc32(f"{self.challenge.id} {self.text}".encode()) % 10**6


def questions_of(challenge: Challenge) -> list[SpokenQuestion]:
    """Under the debrief's heading, each item or paragraph that opens in bold is a question."""
    try:
        return [
            SpokenQuestion(challenge, text, answer) for text, answer in _parse(challenge.debrief)
        ]
    except DrillsError:  # It has no debrief that can be read, which must not stop the others.
        return []


@lru_cache(maxsize=256)
def _parse(debrief: str) -> list[tuple[str, str]]:
    section = _SECTION.search(debrief)
    _, *parts = _QUESTION.split(f"\n{section[1]}" if section else "")
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return [
        (" ".join(text.split()), re.sub(r"(?m)^  ", "", answer).strip())
        for text, answer in pairs
        if answer.strip()
    ]


@dataclass(frozen=True)
class Card:
    """A question, with each rating that it was given and when, oldest first."""

    question: SpokenQuestion
    ratings: tuple[tuple[float, Rating], ...] = ()

    @property
    def due(self) -> float | None:
        """None for a question that has never been asked."""
        step, due = 1, None
        for at, rating in self.ratings:
            if rating == "missed":
                step = 0
            elif rating == "partly":
                step = max(step - 1, 1)
            elif due is None or at >= due - INTERVALS[step] / 4:  # Cramming earns no longer wait.
                step = min(step + 1, len(INTERVALS) - 1)
            due = at + INTERVALS[step]
        return due

    def offers(self, now: float) -> dict[Rating, str]:
        """Each rating's words, with the wait that it would bring."""
        dues = {r: Card(self.question, (*self.ratings, (now, r))).due or now for r in RATING_WORDS}
        waits = {r: wait_words(due - now).removeprefix("in ") for r, due in dues.items()}
        return {rating: f"{RATING_WORDS[rating]} ({wait})" for rating, wait in waits.items()}


@dataclass(frozen=True)
class Deck:
    """The questions of the challenges that the learner has passed."""

    cards: tuple[Card, ...]
    now: float

    @classmethod
    def of(cls, record: Record, progress: Progress, now: float) -> "Deck":
        ratings: dict[tuple[str, str], list[tuple[float, Rating]]] = defaultdict(list)
        for _, _, at, fields in record.noted("quiz"):
            own = ratings[fields["challenge"], fields["question"]]
            own[:] = own[:-1] if fields["rating"] == _UNDONE else [*own, (at, fields["rating"])]
        each = [questions_of(s.challenge) for s in progress.standings if s.passes]
        in_turn = filter(None, chain.from_iterable(zip_longest(*each)))
        return cls(tuple(Card(q, tuple(ratings[q.challenge.id, q.text])) for q in in_turn), now)

    @property
    def in_order(self) -> list[Card]:
        """Reviews that are due, the oldest first; then new questions; then the rest."""
        return sorted(self.cards, key=lambda card: card.due or self.now)

    @property
    def due(self) -> list[Card]:
        return [card for card in self.in_order if (card.due or self.now) <= self.now]

    @property
    def just_rated(self) -> Card | None:
        """The card whose rating can still be undone."""
        lately = (
            c for c in self.cards if c.ratings and self.now - c.ratings[-1][0] < _UNDO_SECONDS
        )
        return max(lately, key=lambda card: card.ratings[-1][0], default=None)

    @property
    def words(self) -> str:
        if self.due:
            return f"{count(len(self.due), 'question')} due"
        if waits := [card.due - self.now for card in self.cards if card.due]:
            return f"the next question is due {wait_words(min(waits))}"
        return "no questions yet"


def rate(store: Store, card: Card, rating: Rating) -> None:
    _note(store, card, rating)


def undo(store: Store, card: Card) -> None:
    """Takes back its last rating."""
    _note(store, card, _UNDONE)


def _note(store: Store, card: Card, rating: str) -> None:
    # By its text, so that a question that is reworded counts as new.
    question = {"challenge": card.question.challenge.id, "question": card.question.text}
    store.add("", "", events.Noted("quiz", question | {"rating": rating}))
