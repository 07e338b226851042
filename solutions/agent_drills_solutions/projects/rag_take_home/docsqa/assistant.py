"""Answers a question: translate it, search, ask the model if there is evidence, cite."""

from collections.abc import Mapping

from .answer import Answer
from .chunks import chunks_of
from .glossary import GLOSSARY_PAGE, Glossary
from .model import Model
from .search import Index

MOST_PASSAGES = 3
LEAST_COVERAGE = 0.5
"""The middle of the range that meets the gates on the visible cases, and not its best point."""


class Assistant:
    def __init__(self, pages: Mapping[str, str], model: Model) -> None:
        self._glossary = Glossary(pages.get(GLOSSARY_PAGE, ""))
        self._index = Index(c for name, page in pages.items() for c in chunks_of(name, page))
        self._model = model

    def ask(self, question: str) -> Answer:
        question = self._glossary.translate(question)
        hits = self._index.search(question, MOST_PASSAGES)
        retrieved = [f"{hit.chunk.source} ({hit.coverage:.2f})" for hit in hits]

        # The model replies to almost anything, so it sees only what could be the answer.
        evidence = [hit.chunk for hit in hits if hit.coverage >= LEAST_COVERAGE]
        reply = self._model(question, [chunk.text for chunk in evidence]) if evidence else None
        if reply is None:
            return Answer(None, retrieved=retrieved)
        text, used = reply
        return Answer(text, citations=[evidence[used].source], retrieved=retrieved)
