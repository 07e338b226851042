"""Makes a tool's output fit to show to a model."""

from collections.abc import Iterable

MOST_CHARACTERS = 2000


def cleaned(text: str, secrets: Iterable[str]) -> str:
    # Longest first, since one secret may hold another. Cut last, or half of one could be left.
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        text = text.replace(secret, "[secret]")
    return text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]} [cut]"
