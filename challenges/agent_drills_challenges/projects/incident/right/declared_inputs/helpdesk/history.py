"""Model-written: cuts a chat by size, and then moves the cut on to a customer's message.

Each cached tool has a list of the customer's fields that it reads, so like customers share answers.
Whoever changes a tool must remember its list.
"""

from helpdesk.messages import Message, tokens


def recent(messages: list[Message], max_tokens: int) -> list[Message]:
    cut, size = 0, tokens(messages)
    while cut < len(messages) and size > max_tokens:
        size -= tokens([messages[cut]])
        cut += 1
    # A turn starts after an answer: an assistant's message that makes no calls.
    starts = [0] + [
        index + 1
        for index, message in enumerate(messages)
        if message["role"] == "assistant" and not message.get("calls")
    ]
    return messages[next((start for start in starts if start >= cut), starts[-1]) :]
