"""Model-written answer: three nested functions and one loop, for the core rules only.

The usual shape of a decorator, but jitter can take a wait past `max_delay`, and an `async def` is
never retried.
"""

from collections.abc import Callable
from functools import wraps
from random import random
from time import sleep
from typing import Any


def retry_tool(
    max_retries: int = 3,
    base_delay: float = 1.0,
    max_delay: float = 30.0,
    retryable_exceptions: tuple[type[Exception], ...] = (Exception,),
    jitter: bool = True,
) -> Callable[..., Any]:
    def decorator(fn: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(fn)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            last_error = None
            for attempt in range(max_retries + 1):
                try:
                    return fn(*args, **kwargs)
                except retryable_exceptions as error:
                    last_error = error
                if attempt < max_retries:
                    delay = min(base_delay * 2**attempt, max_delay)
                    sleep(delay * (0.5 + random()) if jitter else delay)
            return f"Tool '{fn.__name__}' failed after {max_retries + 1} attempts: {last_error}"

        return wrapper

    return decorator
