"""Chooses how much of a chat the model is sent."""

from helpdesk.messages import Message, tokens


def recent(messages: list[Message], max_tokens: int) -> list[Message]:
    """The turn in progress, however long, after as many of the turns before it as fit."""
    *earlier, kept = _turns(messages)
    while earlier and tokens(earlier[-1] + kept) <= max_tokens:
        kept = earlier.pop() + kept
    return kept


def _turns(messages: list[Message]) -> list[list[Message]]:
    turns: list[list[Message]] = []
    for message in messages:
        if _is_from_customer(message):
            turns.append([])
        turns[-1].append(message)
    return turns


def _is_from_customer(message: Message) -> bool:
    """Tools' results have the role "user" too, and must stay with the calls that they answer."""
    return message["role"] == "user" and "results" not in message
