"""Model-written answer: one expression, which meets the core rules only.

The shortest, but it trusts its limit.
"""


def my_challenge(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text:.{limit - 3}}..."
