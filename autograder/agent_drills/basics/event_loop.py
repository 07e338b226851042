"""Steps out of a running event loop for a while, where another thread will not do."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_a_running_loop() -> Iterator[None]:
    """As in a new thread: the block may start an event loop of its own."""
    if (loop := asyncio._get_running_loop()) is None:
        yield
        return
    if task := asyncio.current_task():
        asyncio._leave_task(loop, task)
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio.set_event_loop(loop)
        asyncio._set_running_loop(loop)
        if task:
            asyncio._enter_task(loop, task)
