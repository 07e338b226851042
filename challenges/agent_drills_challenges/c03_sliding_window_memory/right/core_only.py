"""Model-written answer: one list, sliced and trimmed on reading, for the core rules only.

One list leaves nothing to keep in step, but it grows until it is cleared, and each reading goes
over all of it.
"""


def tokens_of(messages: list[dict[str, str]]) -> int:
    return sum(len(message["content"]) // 4 + 4 for message in messages)


class SlidingWindowMemory:
    def __init__(self, max_messages: int = 20, max_tokens: int = 4000) -> None:
        self.max_messages = max_messages
        self.max_tokens = max_tokens
        self.messages: list[dict[str, str]] = []

    def add(self, role: str, content: str) -> None:
        self.messages.append({"role": role, "content": content})

    def get_messages(self) -> list[dict[str, str]]:
        system = [message for message in self.messages if message["role"] == "system"]
        others = [message for message in self.messages if message["role"] != "system"]
        others = others[max(len(others) - self.max_messages, 0) :]
        while others and tokens_of(system + others) > self.max_tokens:
            others.pop(0)
        return system + others

    def clear(self) -> None:
        self.messages = [message for message in self.messages if message["role"] == "system"]

    @property
    def total_messages(self) -> int:
        return len(self.messages)

    @property
    def estimated_tokens(self) -> int:
        return tokens_of(self.get_messages())
