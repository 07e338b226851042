# agent-drills tests in tool-dispatcher. The task and its rules: README.md
# Model-written, from the statement alone.
# ruff: noqa: F821

import json

import pytest


def with_tool(fn, name="lookup"):
    dispatcher = ToolDispatcher()
    dispatcher.register(name, "A tool", fn)
    return dispatcher


def raiser(error):
    def fn():
        raise error

    return fn


def test_listing_and_replacing():
    d = with_tool(lambda: "old", "zeta")
    d.register("alpha", "First", lambda: 1)
    assert d.list_tools() == [
        {"name": "zeta", "description": "A tool"},
        {"name": "alpha", "description": "First"},
    ]
    d.register("zeta", "New", lambda: "new")
    assert len(d.list_tools()) == 2
    assert {"name": "zeta", "description": "New"} in d.list_tools()
    assert d.dispatch("zeta", "") == "new"
    assert ToolDispatcher().list_tools() == []


@pytest.mark.parametrize(
    ("text", "args", "kwargs"),
    [
        ('{"b": 4, "a": 3}', (), {"a": 3, "b": 4}),
        ("[3, 4]", (3, 4), {}),
        ('"Oslo"', ("Oslo",), {}),
        ("0", (0,), {}),
        ("null", (None,), {}),
        ("[]", (), {}),
        ("", (), {}),
        (" \n", (), {}),
    ],
)
def test_arguments(text, args, kwargs):
    calls = []
    with_tool(lambda *a, **k: calls.append((a, k))).dispatch("lookup", text)
    assert calls == [(args, kwargs)]


@pytest.mark.parametrize("value", [0, None, "", "text", {"a": True}])
def test_result(value):
    assert with_tool(lambda: value).dispatch("lookup", "{}") == str(value)


def test_unknown_tool():
    d = with_tool(lambda: 1)
    d.register("weather", "Forecast", lambda: 2)
    out = d.dispatch("nope", "{}")
    assert out.startswith("Error: Unknown tool")
    assert all(name in out for name in ("nope", "lookup", "weather"))
    assert d.dispatch("Lookup", "{}").startswith("Error: Unknown tool")


@pytest.mark.parametrize("text", ["oops", "{'a': 1}", '{"a": 1'])
def test_invalid_json(text):
    calls = []
    out = with_tool(lambda *a, **k: calls.append(1)).dispatch("lookup", text)
    assert out.startswith("Error: Invalid JSON")
    assert calls == []


def test_bad_arguments():
    out = with_tool(lambda a: a).dispatch("lookup", '{"b": 1}')
    assert out.startswith("Error")
    assert "lookup" in out


@pytest.mark.parametrize("kind", [RuntimeError, TypeError, KeyError, ValueError])
def test_failure(kind):
    out = with_tool(raiser(kind("disk full"))).dispatch("lookup", "")
    assert out.startswith("Error")
    assert "lookup" in out
    assert "disk full" in out


@pytest.mark.parametrize("kind", [KeyboardInterrupt, SystemExit])
def test_exits_pass_through(kind):
    with pytest.raises(kind):
        with_tool(raiser(kind())).dispatch("lookup", "")


@pytest.mark.parametrize("value", [False, "", "[1]", "12", 1.5, " a ", [None], {"a": 1}])
def test_values_arrive_unchanged(value):
    calls = []
    d = with_tool(lambda *a, **k: calls.append((a, k)))
    named = {"name": value, "args": None}
    for payload in ([value], [value], named):
        d.dispatch("lookup", json.dumps(payload))
    assert repr(calls) == repr([((value,), {})] * 2 + [((), named)])
    if not isinstance(value, list | dict):
        d.dispatch("lookup", json.dumps(value))
        assert repr(calls[-1]) == repr(((value,), {}))


@pytest.mark.parametrize("value", [" a\n", "x" * 20000, ["a"], b"a", 0.1 + 0.2, True])
def test_more_results(value):
    test_result(value)


def test_many_tools_and_one_run():
    d, calls = ToolDispatcher(), []
    names = [f"Tool{i}X" for i in range(30)]
    for name in names:
        d.register(name, " A\nb ", lambda *a, **k: calls.append(1) or len(1))
    assert d.list_tools() == [{"name": n, "description": " A\nb "} for n in names]
    assert all(n in d.dispatch("Tool1", "") for n in names)
    assert "Tool1X" in d.dispatch("Tool1X", '{"a": 1}')
    assert d.dispatch("Tool1X", "{} x").startswith("Error: Invalid JSON")
    assert calls == [1]
    assert "a\n" * 600 in with_tool(raiser(OSError("a\n" * 600))).dispatch("lookup", "")
    assert with_tool(lambda a: a).dispatch("lookup", '{"a": 1, "b": 2}')[:5] == "Error"
