"""Model-written answer: a heap of futures, and timers that give the allowance back.

It never reads a clock and keeps no history, but one missed give-back would shrink a limit for good.
"""

import asyncio
import heapq
import itertools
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
        self.requests = max_requests
        self.tokens = self.most_tokens = max_tokens
        self.slots = max_parallel or float("inf")
        self.window = window
        self.max_retries = max_retries
        self.pauses = 0
        self.numbers = itertools.count()
        self.heap: list[tuple[int, int, asyncio.Future[None]]] = []

    def give(self, requests: int = 0, tokens: int = 0, slots: int = 0, pauses: int = 0) -> None:
        """Add to what is left of each allowance, and start the waiters that now fit."""
        self.requests += requests
        self.tokens += tokens
        self.slots += slots
        self.pauses += pauses
        while self.heap:
            _, cost, turn = self.heap[0]
            if not turn.cancelled():
                if self.pauses or not self.requests or not self.slots or cost > self.tokens:
                    return
                self.requests -= 1
                self.tokens -= cost
                self.slots -= 1
                turn.get_loop().call_later(self.window, self.give, 1, cost)
                turn.set_result(None)
            heapq.heappop(self.heap)

    async def submit(self, send: Callable[[], Awaitable[T]], tokens: int) -> T:
        if tokens > self.most_tokens:
            raise ValueError("too large")
        loop = asyncio.get_running_loop()
        number = next(self.numbers)  # A retry keeps its number, and so its place in line.
        failures = 0
        while True:
            turn = loop.create_future()
            heapq.heappush(self.heap, (number, tokens, turn))
            self.give()
            try:
                await turn
                return await send()
            except RateLimited as error:
                self.pauses += 1
                loop.call_later(error.retry_after, lambda: self.give(pauses=-1))
                failures += 1
                if failures > self.max_retries:
                    raise
            finally:
                self.give(slots=0 if turn.cancelled() else 1)
