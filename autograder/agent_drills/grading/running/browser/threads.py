"""Threads for a Python that has none. They take turns on the one stack.

A thread that is started runs when another has to wait, on top of the one that waits. So a slow call
is overtaken, and a barrier is passed, as with real threads. What cannot happen is that a thread
goes on before those on top of it have ended. Where that would matter, the host is told.
"""

import _threading_local
import asyncio
import contextvars
import math
import queue
import selectors
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from agent_drills.basics.event_loop import without_a_running_loop

_threading: Any = threading  # Its private names are those of Python 3.14, which the site has.


@dataclass(frozen=True)
class Host:
    idle: Callable[[float], None]
    """Lets this many seconds go by, which may be infinite."""
    give_up: Callable[[], NoReturn]
    patience: float
    """How much later than a real thread one may go on, in seconds, before `give_up` is called."""


class _Wait(NamedTuple):
    is_over: Callable[[], object]
    deadline: float


_host: Host
_started: deque[threading.Thread] = deque()
_waits: list[_Wait] = []
_idents = [threading.get_ident()]


def install(host: Host) -> None:
    global _host
    _host = host
    vars(threading).update(
        Lock=_Lock,
        _allocate_lock=_Lock,
        _CRLock=None,
        get_ident=lambda: _idents[-1],
        local=_threading_local.local,
    )
    vars(queue)["SimpleQueue"] = vars(queue)["_PySimpleQueue"]
    vars(time)["sleep"] = _sleep
    _replace(threading.Thread, start=_start, join=_join, is_alive=_is_alive)
    _replace(ThreadPoolExecutor, _adjust_thread_count=_serve_the_queue)
    # An event loop wakes itself through a pair of sockets, which a browser lacks too.
    _replace(
        asyncio.selector_events.BaseSelectorEventLoop,
        _make_self_pipe=lambda loop: None,
        _close_self_pipe=lambda loop: None,
        _write_to_self=lambda loop: setattr(loop._selector, "woken", True),
    )
    for module in (asyncio, asyncio.events):
        vars(module)["new_event_loop"] = lambda: asyncio.SelectorEventLoop()
    vars(selectors)["DefaultSelector"] = _Selector


def run_the_rest() -> None:
    """Those that were started, and that nobody has waited for."""
    _wait_until(lambda: not _started, None)


def _replace(owner: type, **methods: object) -> None:
    for name, method in methods.items():
        setattr(owner, name, method)


def _wait_until(is_over: Callable[[], object], timeout: float | None) -> bool:
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    _waits.append(_Wait(is_over, deadline))
    try:
        while _started and not is_over():
            _run(_started.popleft())
        if not is_over() and deadline > (now := time.monotonic()):
            below = (now if wait.is_over() else wait.deadline for wait in _waits[:-1])
            if deadline > min(below, default=math.inf) + _host.patience:
                _host.give_up()
            _host.idle(deadline - now)
        return bool(is_over())
    finally:
        _waits.pop()


def _sleep(seconds: float) -> None:
    if not seconds >= 0:
        raise ValueError("sleep length must be non-negative")
    _wait_until(lambda: False, seconds)


class _Lock:
    def __init__(self) -> None:
        self._is_held = False

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        if self._is_held and blocking:
            _wait_until(lambda: not self._is_held, None if timeout < 0 else timeout)
        was_free, self._is_held = not self._is_held, True
        return was_free

    def release(self, *exception: object) -> None:
        if not self._is_held:
            raise RuntimeError("release unlocked lock")
        self._is_held = False

    def locked(self) -> bool:
        return self._is_held

    __enter__, __exit__ = acquire, release


class _Selector(selectors.SelectSelector):
    woken = False

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        _wait_until(lambda: self.woken, timeout)
        self.woken = False
        return []


def _start(thread: Any) -> None:
    if thread._started.is_set():
        raise RuntimeError("threads can only be started once")
    thread._ident = id(thread)
    thread._started.set()
    _threading._active[thread.ident] = thread
    _started.append(thread)


def _is_alive(thread: threading.Thread) -> bool:
    return thread.ident in _threading._active


def _join(thread: threading.Thread, timeout: float | None = None) -> None:
    if thread.ident in (None, _idents[-1]):
        raise RuntimeError("cannot join the current thread, or one that was not started")
    _wait_until(lambda: not thread.is_alive(), timeout)


def _run(thread: Any) -> None:
    _idents.append(thread.ident)
    try:
        with without_a_running_loop():
            (thread._context or contextvars.Context()).run(thread.run)
    except BaseException:
        thread._invoke_excepthook(thread)
    finally:
        del _threading._active[_idents.pop()]


def _serve_the_queue(pool: Any) -> None:
    """A pool's own threads wait for more work, and would never leave the stack. These end."""

    def work() -> None:
        context = pool._create_worker_context()
        context.initialize()
        while not pool._work_queue.empty() and (item := pool._work_queue.get()):
            item.run(context)

    pool._threads = {thread for thread in pool._threads if thread.is_alive()}
    if len(pool._threads) < pool._max_workers:
        pool._threads.add(thread := threading.Thread(target=work))
        thread.start()
