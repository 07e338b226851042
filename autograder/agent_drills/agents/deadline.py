"""Two ways to give up on a slow call: at a deadline for all of it, or when told to stop."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Event, Thread
from typing import TypeVar

T = TypeVar("T")


class Stopped(BaseException):
    """The user stopped the work. As with `KeyboardInterrupt`, `except Exception` lets it pass."""


def within(seconds: float, work: Callable[[], T]) -> T:
    """The result of `work`, or `TimeoutError`. The caller then ends it by closing what it uses."""
    if seconds <= 0:
        raise TimeoutError
    return _in_the_background(work).result(timeout=min(seconds, 24 * 60 * 60))


def unless_stopped(stop: Event, work: Callable[[], T]) -> T:
    """The result of `work`, or `Stopped` soon after `stop` is set."""
    if not stop.is_set():
        outcome = _in_the_background(work)
        while not stop.is_set():
            if wait([outcome], timeout=0.1).done:
                return outcome.result()
    raise Stopped


def _in_the_background(work: Callable[[], T]) -> Future[T]:
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    # Python would wait at exit for a thread of a pool, but not for a daemon.
    Thread(target=run, name="deadline", daemon=True).start()
    return outcome
