"""Model-written: cuts first, and then writes over the end."""


def clip(text: str, limit: int) -> str:
    cut = text[:limit]
    return cut if cut == text else cut[:-3] + "..."
