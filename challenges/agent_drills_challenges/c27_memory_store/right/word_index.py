"""Model-written answer: an object for each user with a word index, rebuilt at a rollback.

A search splits no stored text into words, but every change must keep the index in step.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable


def words_in(text: str) -> set[str]:
    return {match[0] for match in re.finditer(r"\w+", text.casefold())}


class Shelf:
    def __init__(self) -> None:
        self.texts: dict[str, str] = {}
        self.deadlines: dict[str, float] = {}
        self.index: defaultdict[str, set[str]] = defaultdict(set)

    def remove(self, key: str) -> bool:
        if key not in self.texts:
            return False
        self.deadlines.pop(key, None)
        for word in words_in(self.texts.pop(key)):
            self.index[word].remove(key)
        return True


class AgentMemoryStore:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.shelves: defaultdict[str, Shelf] = defaultdict(Shelf)
        self.dumps: dict[int, list[tuple[str, str, str, float | None]]] = {}

    def shelf(self, user: str) -> Shelf:
        shelf = self.shelves[user]
        for key in [key for key, end in shelf.deadlines.items() if end <= self.clock()]:
            shelf.remove(key)
        return shelf

    def put(self, user: str, key: str, text: str, ttl: float | None = None) -> None:
        shelf = self.shelf(user)
        shelf.remove(key)
        shelf.texts[key] = text
        for word in words_in(text):
            shelf.index[word].add(key)
        self.renew(user, key, ttl)

    def get(self, user: str, key: str) -> str | None:
        return self.shelf(user).texts.get(key)

    def delete(self, user: str, key: str) -> bool:
        return self.shelf(user).remove(key)

    def list_keys(self, user: str) -> list[str]:
        return sorted(self.shelf(user).texts)

    def search(self, user: str, query: str, limit: int = 5) -> list[str]:
        shelf = self.shelf(user)
        hits = Counter(key for word in words_in(query) for key in shelf.index[word])
        places = {key: place for place, key in enumerate(shelf.texts)}
        return sorted(hits, key=lambda key: (hits[key], places[key]), reverse=True)[:limit]

    def renew(self, user: str, key: str, ttl: float | None) -> bool:
        shelf = self.shelf(user)
        shelf.deadlines.pop(key, None)
        if key in shelf.texts and ttl is not None:
            shelf.deadlines[key] = self.clock() + ttl
        return key in shelf.texts

    def snapshot(self) -> int:
        dump = self.dumps[len(self.dumps) + 1] = []
        for user, shelf in self.shelves.items():
            for key, text in shelf.texts.items():
                end = shelf.deadlines.get(key)
                dump.append((user, key, text, None if end is None else end - self.clock()))
        return len(self.dumps)

    def rollback(self, snapshot_id: int) -> None:
        dump = self.dumps[snapshot_id]
        self.shelves.clear()
        for row in dump:
            self.put(*row)

    def erase_user(self, user: str) -> None:
        self.shelves[user] = Shelf()
        for number, dump in self.dumps.items():
            self.dumps[number] = [row for row in dump if row[0] != user]
