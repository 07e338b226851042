"""Converts messages between the shapes that the challenges use and those that a service takes."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import dropwhile

from agent_drills.agents.model import Message, Reply, arguments_of, assistant_message


def for_the_model(messages: Sequence[Message]) -> list[Message]:
    """One system message, then the turns from the first of the user's, as the services demand."""
    system = "\n\n".join(m["content"] for m in messages if m["role"] == "system")
    turns = (message for message in messages if message["role"] != "system")
    return [{"role": "system", "content": system}, *dropwhile(lambda m: m["role"] != "user", turns)]


def for_the_loop(reply: Reply) -> Message:
    """A learner's loop expects a dict as `args`, and may change what it is given."""
    calls = [call | {"args": arguments_of(call)} for call in deepcopy(reply.tool_calls)]
    return assistant_message(reply.text, calls)


def with_whole_replies(messages: Sequence[Message], replies: Sequence[Message]) -> list[Message]:
    """Puts back each reply's thinking, which a learner's loop may drop and a service needs."""
    whole = iter(replies)
    return [next(whole, m) if m["role"] == "assistant" else m for m in messages]
