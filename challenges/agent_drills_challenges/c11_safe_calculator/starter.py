def calculate(expression: str) -> int | float:
    """The value of the expression. Any fault in it raises `ValueError`."""
    raise NotImplementedError
