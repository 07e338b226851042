"""Tries again while a service is unavailable, and waits longer each time."""

from collections.abc import Callable
from typing import TypeVar

from helpdesk.errors import Unavailable
from helpdesk.tracing import Note

T = TypeVar("T")

WAITS = (0.5, 1.0)


class Retry:
    def __init__(self, sleep: Callable[[float], object]) -> None:
        self._sleep = sleep

    def __call__(self, action: Callable[[], T], note: Note) -> T:
        """What the action returns. If its last try fails too, that error is raised."""
        for seconds in WAITS:
            try:
                return action()
            except Unavailable as error:
                note("retry", error=str(error), wait=seconds)
                self._sleep(seconds)
        return action()
