"""Answers a question: search, ask the model, cite."""

from collections.abc import Mapping

from .answer import Answer
from .chunks import chunks_of
from .model import Model
from .search import Index

MOST_PASSAGES = 4


class Assistant:
    def __init__(self, pages: Mapping[str, str], model: Model) -> None:
        self._index = Index(c for name, page in pages.items() for c in chunks_of(name, page))
        self._model = model

    def ask(self, question: str) -> Answer:
        chunks = self._index.search(question, MOST_PASSAGES)
        sources = [chunk.source for chunk in chunks]
        reply = self._model(question, [chunk.text for chunk in chunks])
        if reply is None:
            return Answer(None, retrieved=sources)
        text, _ = reply
        return Answer(text, citations=sources, retrieved=sources)
