"""Model-written: shortens until it fits."""


def clip(text: str, limit: int) -> str:
    while len(text) > limit:
        text = text[:-4] + "..."
    return text
