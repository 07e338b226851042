# agent-drills tests in retry-backoff. The task and its rules: README.md
# Model-written, from the statement alone.
# ruff: noqa: F821

import sys
import time

import pytest


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    recorded = []
    real = time.sleep

    def record(seconds):
        if seconds:
            recorded.append(seconds)

    module = sys.modules.get(retry_tool.__module__, time)
    for name in dir(module):
        if getattr(module, name) is real:
            monkeypatch.setattr(module, name, record)
    monkeypatch.setattr(time, "sleep", record)
    return recorded


def failing(kind=ConnectionError, times=1000, **options):
    calls = []

    @retry_tool(**options)
    def fetch(*args, **kwargs):
        """Fetch a page."""
        calls.append((args, kwargs))
        if len(calls) <= times:
            raise kind(f"boom {len(calls)}")
        return "ok"

    return fetch, calls


@pytest.mark.parametrize("value", [0, None, "", [], {"a": 1}])
def test_success(value, waits):
    calls = []
    assert retry_tool()(lambda: calls.append(1) or value)() is value
    assert (calls, waits) == ([1], [])


def test_arguments_on_every_try():
    fetch, calls = failing(times=3)
    assert fetch(1, b=2) == "ok"
    assert calls == [((1,), {"b": 2})] * 4


@pytest.mark.parametrize("retries", [0, 1, 5])
def test_exhausted(retries):
    fetch, calls = failing(max_retries=retries)
    for run in (1, 2):
        out = fetch()
        assert len(calls) == run * (retries + 1)
        assert "fetch" in out
        assert f"failed after {retries + 1} attempts" in out
        assert f"boom {len(calls)}" in out


def test_default_backoff(waits):
    failing(jitter=False, max_retries=7)[0]()
    assert waits == [1, 2, 4, 8, 16, 30, 30]


def test_own_backoff(waits):
    fetch, _ = failing(jitter=False, base_delay=0.5, max_delay=1.5)
    fetch()
    fetch()
    assert waits == [0.5, 1, 1.5] * 2


def test_jitter(waits):
    failing(max_retries=200, base_delay=2, max_delay=4)[0]()
    assert 1 <= waits[0] <= 3
    assert 2 <= min(waits[1:]) < 3
    assert 5 < max(waits[1:]) <= 6


def test_retryable(waits):
    fetch, calls = failing(ValueError, retryable_exceptions=(OSError,))
    with pytest.raises(ValueError, match="boom 1"):
        fetch()
    assert (len(calls), waits) == (1, [])
    fetch, calls = failing(retryable_exceptions=(KeyError, OSError))
    fetch()
    assert len(calls) == 4


def test_default_exceptions():
    assert failing(KeyError, times=1)[0]() == "ok"
    with pytest.raises(KeyboardInterrupt):
        failing(KeyboardInterrupt)[0]()


def test_metadata():
    fetch, _ = failing()
    assert (fetch.__name__, fetch.__doc__) == ("fetch", "Fetch a page.")


def test_results_that_look_like_errors():
    for value in ("Error: failed after 4 attempts", ValueError("x"), False):
        assert retry_tool()(lambda value=value: value)() is value


def test_first_waits_are_jittered(waits):
    fetch, _ = failing(max_retries=3)
    for _ in range(100):
        fetch()
    for n in range(3):
        assert 0.5 <= min(waits[n::3]) / 2**n < 0.8
        assert 1.2 < max(waits[n::3]) / 2**n <= 1.5
    assert waits[1] != 2 * waits[0]
