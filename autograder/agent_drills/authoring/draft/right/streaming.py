"""Model-written answer: reads a character at a time, and stops at the first one too many.

It would suit a stream of any length, and is slower than a slice.
"""


def my_challenge(text: str, limit: int) -> str:
    if limit <= 2:
        raise ValueError(f"{limit} is no usable limit")
    seen = ""
    for character in text:
        if len(seen) == limit:
            return seen[:-3] + "..."
        seen += character
    return seen
