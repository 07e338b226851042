"""Model-written answer: one background task admits the requests, woken by an event.

One place decides who goes next, but its task has to be started, and woken after every change.
"""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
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
        self.window, self.max_retries, self.max_parallel = window, max_retries, max_parallel
        self.queue: list[tuple[asyncio.Event, int]] = []
        self.history: list[tuple[float, int]] = []
        self.changed = asyncio.Event()
        self.task: asyncio.Task[None] | None = None
        self.running = 0
        self.resume = 0.0

    def earliest(self, tokens: int) -> float:
        """Count back from this request to the newest start that leaves it no room."""
        requests = 1
        for when, cost in reversed(self.history):
            requests += 1
            tokens += cost
            if requests > self.max_requests or tokens > self.max_tokens:
                return max(self.resume, when + self.window + 0.01)  # With a margin for safety.
        return self.resume

    async def dispatch(self) -> None:
        loop = asyncio.get_running_loop()
        while self.queue:
            go, tokens = self.queue[0]
            when = None if self.running == self.max_parallel else self.earliest(tokens)
            if when is not None and when <= loop.time():
                self.history.append((loop.time(), self.queue.pop(0)[1]))
                self.running += 1
                go.set()
                continue
            self.changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout_at(when):
                    await self.changed.wait()

    async def submit(self, send: Callable[[], Awaitable[T]], tokens: int) -> T:
        if tokens > self.max_tokens:
            raise ValueError(f"{tokens} > {self.max_tokens}")
        left = self.max_retries
        while True:
            go = asyncio.Event()
            self.queue.append((go, tokens))
            if self.task is None or self.task.done():
                self.task = asyncio.create_task(self.dispatch())
            try:
                await go.wait()
                return await send()
            except RateLimited as error:
                now = asyncio.get_running_loop().time()
                self.resume = max(self.resume, now + error.retry_after)
                if (left := left - 1) < 0:
                    raise
            finally:
                if go.is_set():
                    self.running -= 1
                else:
                    self.queue.remove((go, tokens))
                self.changed.set()
