"""Model-written answer: cuts first, and writes the dots over the end if anything was lost.

It needs no length in advance, but builds the result twice.
"""


def my_challenge(text: str, limit: int) -> str:
    if limit < 3:
        raise ValueError(f"limit too small: {limit}")
    kept = list(text[:limit])
    if text[limit:]:
        kept[-3:] = "..."
    return "".join(kept)
