from collections.abc import Callable
from typing import Any


def retry_tool(
    max_retries: int = 3,
    base_delay: float = 1.0,
    max_delay: float = 30.0,
    retryable_exceptions: tuple[type[Exception], ...] = (Exception,),
    jitter: bool = True,
) -> Callable[..., Any]:
    """Return a decorator that retries a function, with ever longer waits."""
    raise NotImplementedError
