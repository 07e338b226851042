"""Model-written answer: a seeded generator of its own, and a cap that comes after the jitter.

A test can reproduce its waits, but clients that share the seed all retry in step.
"""

import functools
import random
import time
from collections.abc import Callable
from typing import Any


def retry_tool(
    max_retries: int = 3,
    base_delay: float = 1.0,
    max_delay: float = 30.0,
    retryable_exceptions: tuple[type[Exception], ...] = (Exception,),
    jitter: bool = True,
) -> Callable[..., Any]:
    rng = random.Random(7)

    def decorate(fn: Callable[..., Any]) -> Callable[..., Any]:
        def retrying(*args: Any, **kwargs: Any) -> Any:
            n = 0
            while True:
                try:
                    return fn(*args, **kwargs)
                except retryable_exceptions as error:
                    if n == max_retries:
                        return f"{error} ({fn.__name__} failed after {n + 1} attempts)"
                factor = rng.uniform(0.5, 1.5) if jitter else 1
                time.sleep(min(base_delay * 2**n * factor, max_delay))
                n += 1

        return functools.update_wrapper(retrying, fn)

    return decorate
