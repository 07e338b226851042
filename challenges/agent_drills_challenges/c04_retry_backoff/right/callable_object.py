"""Model-written answer: the wrapper is an object that recurses, and sleeps before each attempt.

It can report every error and not only the last, but each retry deepens the stack, and it cannot
decorate a method.
"""

import random
import time
from collections.abc import Callable
from functools import update_wrapper
from typing import Any


def retry_tool(
    max_retries: int = 3,
    base_delay: float = 1.0,
    max_delay: float = 30.0,
    retryable_exceptions: tuple[type[Exception], ...] = (Exception,),
    jitter: bool = True,
) -> Callable[..., Any]:
    class Retrying:
        def __init__(self, fn: Callable[..., Any]) -> None:
            update_wrapper(self, fn)
            self.fn = fn

        def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
            return self.attempt(lambda: self.fn(*args, **kwargs), [])

        def attempt(self, action: Callable[[], Any], errors: list[Exception]) -> Any:
            if len(errors) > max_retries:
                return f"{self.fn.__name__} failed after {len(errors)} attempts: {errors}"
            # The first attempt has no errors behind it, and so no wait.
            delay = min(max_delay, base_delay * 2 ** (len(errors) - 1)) if errors else 0
            time.sleep(delay * random.choice((0.5, 0.75, 1.25, 1.5)) if jitter else delay)
            try:
                return action()
            except Exception as error:
                if not isinstance(error, retryable_exceptions):
                    raise
                return self.attempt(action, [*errors, error])

    return Retrying
