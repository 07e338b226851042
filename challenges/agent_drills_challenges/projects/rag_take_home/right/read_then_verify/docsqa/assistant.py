"""Model-written: BM25 over whole sections, and the model's reply is verified afterwards.

Nothing is decided before the model has read, so even a hopeless question costs tokens.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from .answer import Answer
from .chunks import anchor
from .glossary import Glossary
from .model import Model, keywords

LEAST_SHARE = 0.6


@dataclass
class Section:
    source: str
    headings: str
    body: str
    needs: set[str]
    """Words that a question must have: the version, if this section is superseded."""

    def __post_init__(self) -> None:
        self.counts = Counter(keywords(f"{self.headings} {self.headings} {self.body}"))


def sections_of(name: str, page: str) -> Iterator[Section]:
    trail: list[tuple[str, set[str]]] = []
    for marks, heading, body in re.findall(r"^(#+) (.*)\n((?:(?!#).*\n?)*)", page, re.MULTILINE):
        needs = set(re.findall(r"\bv\d+", heading)) if "> Superseded" in body else set()
        trail[len(marks) - 1 :] = [(heading, needs)]
        headings = " / ".join(text for text, _ in trail)
        inherited = {word for _, words in trail for word in words}
        yield Section(f"{name}#{anchor(heading)}", headings, body.strip(), inherited)


class Assistant:
    def __init__(self, pages: Mapping[str, str], model: Model) -> None:
        self._model = model
        self._glossary = Glossary(pages["glossary.md"])
        self._sections = [one for name, page in pages.items() for one in sections_of(name, page)]
        self._sections_with = Counter(word for one in self._sections for word in one.counts)
        self._mean_length = sum(one.counts.total() for one in self._sections) / len(self._sections)
        self._plans = {
            word for name in pages if name[:5] == "plan-" for word in keywords(name[5:-3])
        }

    def ask(self, question: str) -> Answer:
        question = self._glossary.translate(question)
        asked = set(keywords(question))
        allowed = [section for section in self._sections if section.needs <= asked]
        best = sorted(allowed, key=lambda section: -self._bm25(asked, section))[:2]
        reply = self._model(question, [f"# {one.headings}\n{one.body}" for one in best])
        if reply and self._is_supported(asked, best[reply[1]]):
            return Answer(reply[0], [best[reply[1]].source])
        return Answer(None)

    def _bm25(self, asked: set[str], section: Section) -> float:
        damping = 1.2 * (0.25 + 0.75 * section.counts.total() / self._mean_length)
        return sum(
            math.log(len(self._sections) / self._sections_with[word]) * count / (count + damping)
            for word, count in section.counts.items()
            if word in asked
        )

    def _is_supported(self, asked: set[str], section: Section) -> bool:
        missing = asked.difference(section.counts)
        if any(word in self._plans or word[-1].isdigit() for word in missing):
            return False
        return 1 - len(missing) / len(asked) >= LEAST_SHARE
