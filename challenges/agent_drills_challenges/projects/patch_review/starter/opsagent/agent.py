"""The loop: ask the model, answer its calls, and ask again."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from opsagent.messages import Message, Reply, ToolResult
from opsagent.runner import ToolRunner
from opsagent.tools import Tool, User

Model = Callable[[Sequence[Message], Sequence[Tool]], Reply]


@dataclass(frozen=True)
class Run:
    answer: str | None
    """`None` if the model ran out of steps."""
    messages: Sequence[Message]

    @property
    def results(self) -> list[ToolResult]:
        return [message for message in self.messages if isinstance(message, ToolResult)]


@dataclass(frozen=True)
class Agent:
    model: Model
    runner: ToolRunner
    max_steps: int = 8

    def ask(self, user: User, question: str) -> Run:
        messages: list[Message] = [question]
        for _ in range(self.max_steps):
            reply = self.model(tuple(messages), self.runner.tools_for(user))
            messages.append(reply)
            if not reply.calls:
                return Run(reply.text, messages)
            messages += [self.runner.run(user, call) for call in reply.calls]
        return Run(None, messages)
