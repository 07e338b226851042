"""A stand-in for a model, for the demo and for tests."""

from collections.abc import Sequence

from opsagent.messages import Message, Reply
from opsagent.tools import Tool


class ScriptedModel:
    """Gives its replies in turn, and then the last one again."""

    def __init__(self, *replies: Reply) -> None:
        self.times_asked = 0
        self._replies = replies

    def __call__(self, messages: Sequence[Message], tools: Sequence[Tool]) -> Reply:
        self.times_asked += 1
        return self._replies[min(self.times_asked, len(self._replies)) - 1]
