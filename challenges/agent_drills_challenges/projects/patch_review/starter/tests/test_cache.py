from unittest.mock import Mock

import pytest
from opsagent import ToolCall, ToolRunner, User
from opsagent.cache import ResultCache


def test_a_repeated_read_is_served_from_the_cache(use, fleet, runner):
    first, second = use("status"), use("status")
    assert (second.call_id, second.text, fleet.requests) == ("c2", first.text, 1)
    assert [record.cached for record in runner.audit] == [False, True]


def test_different_arguments_do_not_collide(use):
    assert use("metrics", names=["cpu_percent"]).text == "[97]"
    assert use("metrics", names=["p95_ms"]).text == "[2300]"


def test_the_cache_respects_permissions(use):
    use("logs", containing="")
    viewer = User("engineer-2", {"viewer"}, {"checkout"})
    assert use("logs", viewer, containing="").outcome == "denied"


def test_entries_expire(fleet, engineer):
    clock = Mock(return_value=0)
    runner = ToolRunner(fleet.tools(), approve=lambda *_: True, cache_ttl=10, clock=clock)
    call = ToolCall("c1", "status", {"service": "checkout"})
    runner.run(engineer, call)
    clock.return_value = 10
    assert not runner.run(engineer, call).cached


def test_an_exception_is_not_cached():
    cache = ResultCache(ttl=30, clock=lambda: 0)
    call = ToolCall("c1", "status", {"service": "checkout"})
    with pytest.raises(TimeoutError):
        cache.fill(call, Mock(side_effect=TimeoutError))
    assert cache.get(call) is None
