"""Model-written answer: each request polls until it heads a list and fits, by `time.monotonic`.

Easy to follow, but every waiter wakes ten times a second, and its log grows for ever.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


class RateLimited(Exception):
    """The service answered 429, and asks for no request in the next `retry_after` seconds."""

    def __init__(self, retry_after: float) -> None:
        super().__init__(retry_after)
        self.retry_after = retry_after


class RequestScheduler:
    def __init__(
        self,
        max_requests: int,
        max_tokens: int,
        window: float = 60.0,
        max_retries: int = 2,
        max_parallel: int | None = None,
    ) -> None:
        self.max_requests, self.max_tokens = max_requests, max_tokens
        self.window = window
        self.max_retries = max_retries
        self.waiting: list[object] = []
        self.log: list[tuple[float, int]] = []
        self.resume = 0.0

    def fits(self, tokens: int) -> bool:
        now = time.monotonic()
        recent = [tokens, *(cost for when, cost in self.log if now - when < self.window)]
        has_room = len(recent) <= self.max_requests and sum(recent) <= self.max_tokens
        return has_room and now > self.resume

    async def submit(self, send: Callable[[], Awaitable[T]], tokens: int) -> T:
        errors: list[RateLimited] = []
        for _ in range(self.max_retries + 1):
            ticket = object()
            self.waiting.insert(0 if errors else len(self.waiting), ticket)  # A retry goes first.
            try:
                while self.waiting[0] is not ticket or not self.fits(tokens):
                    await asyncio.sleep(0.1)
            finally:
                self.waiting.remove(ticket)
            self.log.append((time.monotonic(), tokens))
            try:
                return await send()
            except RateLimited as error:
                self.resume = max(self.resume, time.monotonic() + error.retry_after)
                errors.append(error)
        raise errors[-1]
