"""Model-written answer: a policy object decides, and thin sync and async loops obey it.

The waits can be tested without a function to retry, but the loop is written twice.
"""

import inspect
import math
import random
import time
from asyncio import sleep as async_sleep
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import wraps
from typing import Any


@dataclass(frozen=True)
class RetryPolicy:
    retries: int
    base: float
    cap: float
    retryable: tuple[type[Exception], ...]
    jitter: bool

    def wait_after(self, failures: int) -> float:
        try:
            delay = min(math.ldexp(self.base, failures - 1), self.cap)  # base * 2**n
        except OverflowError:
            delay = self.cap
        # This jitter only shortens a wait, so it cannot pass the cap.
        return random.triangular(delay / 2, delay) if self.jitter else delay

    def __call__(self, fn: Callable[..., Any]) -> Callable[..., Any]:
        name = getattr(fn, "__name__", "The tool")
        prefix = f"{name} failed after {self.retries + 1} attempts. Last error: "

        def blocking(*args: Any, **kwargs: Any) -> Any:
            failures = 0
            while True:
                try:
                    return fn(*args, **kwargs)
                except self.retryable as error:
                    failures += 1
                    if failures > self.retries:
                        return prefix + repr(error)
                time.sleep(self.wait_after(failures))

        async def awaiting(*args: Any, **kwargs: Any) -> Any:
            failures = 0
            while True:
                try:
                    return await fn(*args, **kwargs)
                except self.retryable as error:
                    failures += 1
                    if failures > self.retries:
                        return prefix + repr(error)
                await async_sleep(self.wait_after(failures))

        return wraps(fn)(awaiting if inspect.iscoroutinefunction(fn) else blocking)


def retry_tool(
    max_retries: int | Callable[..., Any] = 3,
    base_delay: float = 1.0,
    max_delay: float = 30.0,
    retryable_exceptions: Sequence[type[Exception]] = (Exception,),
    jitter: bool = True,
) -> Callable[..., Any]:
    rest = base_delay, max_delay, tuple(retryable_exceptions), jitter
    if isinstance(max_retries, int):
        return RetryPolicy(max_retries, *rest)
    return RetryPolicy(3, *rest)(max_retries)  # A bare @retry_tool passes the function first.
