from collections.abc import Awaitable, Callable
from typing import TypeVar

T = TypeVar("T")


class RateLimited(Exception):
    """A 429: the service asks for no request for `retry_after` seconds."""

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
        """Allow so many requests and tokens in any `window` seconds."""
        raise NotImplementedError

    async def submit(self, send: Callable[[], Awaitable[T]], tokens: int) -> T:
        """Await `send()` as soon as the limits allow, and return its result."""
        raise NotImplementedError
