DOTS = "..."


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + DOTS
