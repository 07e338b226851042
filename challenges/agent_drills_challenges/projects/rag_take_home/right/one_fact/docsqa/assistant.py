"""Model-written: indexes single sentences and cells under all their names, and sends just one.

It has no weights and rewrites no question, and it is very cheap. But the model never gets a
second candidate, and a fact that takes two sentences is lost.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from .answer import Answer
from .chunks import anchor
from .model import Model, keywords


class Fact(NamedTuple):
    source: str
    subject: str
    text: str
    old_version: str | None


def facts_of(name: str, page: str) -> Iterator[Fact]:
    headings: list[str] = []
    columns: list[str] = []
    old_version, old_depth = None, 0
    for line in page.splitlines():
        if line.startswith("#"):
            marks, heading = line.split(" ", 1)
            headings[len(marks) - 1 :] = [heading]
            old_version = old_version if len(marks) > old_depth else None
        source, subject = f"{name}#{anchor(headings[-1])}", ", ".join(headings)
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if line.startswith("> Superseded"):
            old_version, old_depth = re.findall(r"\bv\d+", subject)[-1], len(headings)
        elif not cells:
            columns = []
            for sentence in re.split(r"(?<=\.) ", line) if line[:1] not in "#" else []:
                yield Fact(source, subject, sentence, old_version)
        elif not columns:
            columns = cells
        elif "---" not in line:
            for column, cell in zip(columns[1:], cells[1:], strict=True):
                yield Fact(
                    source, f"{subject}, {columns[0]} {cells[0]}, {column}", cell, old_version
                )


class Assistant:
    def __init__(self, pages: Mapping[str, str], model: Model) -> None:
        self._model = model
        self._plans = {name: keywords(name)[1] for name in pages if name.startswith("plan-")}
        entries = re.findall(r"\*\*(.+)\*\*.*Also called (.+)\.", pages["glossary.md"])
        synonyms = [(set(keywords(term)), others) for term, others in entries]
        self._facts_with: dict[str, list[Fact]] = defaultdict(list)
        for name in sorted(pages.keys() - {"glossary.md"}):
            for fact in facts_of(name, pages[name]):
                words = set(keywords(f"{fact.subject} {fact.text}"))
                others = [others for term, others in synonyms if term <= words]
                named = fact._replace(subject=", ".join([fact.subject, *others]))
                for word in words.union(*map(keywords, others)):
                    self._facts_with[word].append(named)

    def ask(self, question: str) -> Answer:
        asked = keywords(question)
        votes = Counter(fact for word in dict.fromkeys(asked) for fact in self._facts_with[word])
        for fact, count in votes.most_common():
            if count >= 0.6 * len(set(asked)) and self._fits(fact, asked):
                reply = self._model(question, [f"# {fact.subject}\n{fact.text}"])
                return Answer(reply[0], [fact.source]) if reply else Answer(None)
        return Answer(None)

    def _fits(self, fact: Fact, asked: list[str]) -> bool:
        names = [word for word in asked if word[-1].isdigit() or word in self._plans.values()]
        is_in_force = fact.old_version is None or fact.old_version in asked
        return is_in_force and all(fact in self._facts_with[name] for name in names)
