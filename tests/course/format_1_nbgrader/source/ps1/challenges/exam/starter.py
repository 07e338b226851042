def exam(text: str, limit: int) -> str:
    """`text`, cut down to at most `limit` characters."""
    raise NotImplementedError
