"""Lets a learner's tests try code that waits, whichever way that code is written."""

import asyncio
import threading
import time
from typing import Any


class _SimulatedLoop(asyncio.SelectorEventLoop):
    """When every task waits, its clock jumps to the next timer."""

    _selector: Any

    def __init__(self) -> None:
        super().__init__()
        self._now = 0.0
        select = self._selector.select

        def skip(timeout: float | None) -> Any:
            events = select(timeout if timeout is None or threading.active_count() > 1 else 0)
            self._now += 0 if events else timeout or 0
            return events

        self._selector.select = skip

    def time(self) -> float:
        return self._now


def make_time_testable() -> None:
    real, forwarding = time.sleep, threading.local()

    def sleep(seconds: float) -> None:
        """Code that has imported it by name still reaches what a test has put in its place."""
        if time.sleep is sleep or getattr(forwarding, "is_on", False):
            real(seconds)
            return
        forwarding.is_on = True
        try:
            time.sleep(seconds)
        finally:
            forwarding.is_on = False

    vars(time)["sleep"] = sleep
    vars(asyncio.events)["new_event_loop"] = _SimulatedLoop
