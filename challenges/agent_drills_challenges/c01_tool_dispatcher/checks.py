"""Checks for the tool dispatcher. Only those of `unknown-tool` dispatch an unregistered name.

The stand-ins write the trace themselves. `trace.tool` would add a frame, and an answer may read
from the traceback whether a tool was entered.
"""

import asyncio
import json
from contextlib import suppress
from functools import partial

from agent_drills.checking import call, expect, expect_raises, forget_calls, rule, trace
from agent_drills_challenges.scripted import escape_hint


class QuotaError(Exception):
    """Of no class that an answer could list."""


def add(a, b):
    return a + b


def search(query):
    """A docstring, which is not the description."""
    return f"Results for {query}"


def returns(value):
    def tool(*args, **kwargs):
        trace.called("tool", *args, **kwargs)
        trace.returned("tool", value)
        return value

    tool.__name__ = tool.__qualname__ = f"<a tool that returns {value!r:.60}>"
    return tool


class Raises:
    """A tool whose repr tells a learner what it raises, while its name gives nothing away."""

    __name__ = "broken_tool"

    def __init__(self, error):
        self.error = error
        self.runs = 0

    def __call__(self, *args, **kwargs):
        self.runs += 1
        trace.called("tool", *args, **kwargs)
        trace.returned("tool", self.error)
        raise self.error

    def __repr__(self):
        return f"<a tool that raises {self.error!r}>"


def recorder():
    """A tool that takes any arguments, and the list of the calls that it got."""
    calls = []

    def accepts_anything(*args, **kwargs):
        calls.append({"args": list(args), "kwargs": kwargs})
        trace.called(accepts_anything.__name__, *args, **kwargs)
        trace.returned(accepts_anything.__name__, "done")
        return "done"

    return accepts_anything, calls


def dispatcher_with(answer, **tools):
    forget_calls()  # What was done to an earlier dispatcher would only distract.
    dispatcher = answer.ToolDispatcher()
    for name, fn in tools.items():
        call(dispatcher.register, name, "A tool", fn)
    return dispatcher


def dispatch(answer, name, fn, args_json="{}"):
    return call(dispatcher_with(answer, **{name: fn}).dispatch, name, args_json)


def expect_arguments(answer, args_json, args=(), kwargs=None):
    tool, calls = recorder()
    got = dispatch(answer, "probe", tool, args_json)
    parsed_blank = not args_json.strip() and "Invalid JSON" in str(got)
    hint = "Look for a blank string before calling json.loads." if parsed_blank else ""
    expect(got).to("come from running the tool", lambda _: calls, hint)
    wanted = {"args": list(args), "kwargs": kwargs or {}}
    expect(calls[0], "the tool's arguments").equals(wanted)


@rule("listing")
def test_starts_empty(answer):
    """A new dispatcher lists no tools."""
    expect(call(answer.ToolDispatcher().list_tools)).equals([])


@rule("listing")
def test_listing(answer):
    """Tools are listed by name and description, in order of registration."""
    dispatcher = answer.ToolDispatcher()
    wanted = []
    for name, description in [("search", "Search the web"), ("Add", ""), ("add", " Sums. ")]:
        call(dispatcher.register, name, description, search if name == "search" else add)
        wanted.append({"name": name, "description": description})
        expect(call(dispatcher.list_tools)).equals(wanted)


@rule("listing")
def test_replace(answer):
    """Registering a name again replaces its description and its function."""
    (old, old_calls), (new, new_calls) = recorder(), recorder()
    old.__name__, new.__name__ = "old_lookup", "new_lookup"
    dispatcher = answer.ToolDispatcher()
    call(dispatcher.register, "lookup", "Old", old)
    call(dispatcher.list_tools)
    call(dispatcher.dispatch, "lookup", "{}")
    old_calls.clear()
    call(dispatcher.register, "lookup", "New", new)
    expect(call(dispatcher.list_tools)).equals([{"name": "lookup", "description": "New"}])
    call(dispatcher.dispatch, "lookup", "{}")
    ran = {"old_lookup": bool(old_calls), "new_lookup": bool(new_calls)}
    expect(ran, "which function ran").equals({"old_lookup": False, "new_lookup": True})


@rule("listing")
def test_replace_keeps_others(answer):
    """Replacing one tool leaves the others as they were."""
    dispatcher = dispatcher_with(answer, search=search, add=add, plus=add)
    call(dispatcher.register, "add", "", add)
    expect(call(dispatcher.list_tools), "the list").to(
        "hold search, plus and the new add, once each",
        lambda tools: (
            sorted((tool["name"], tool["description"]) for tool in tools)
            == [("add", ""), ("plus", "A tool"), ("search", "A tool")]
        ),
    )


@rule("listing")
def test_own_tools(answer):
    """Two dispatchers share no tools."""
    hint = "The tools are shared between dispatchers. Make the dict in __init__."
    tool, calls = recorder()
    first = dispatcher_with(answer, lookup=tool)
    second = call(answer.ToolDispatcher)
    listed = call(second.list_tools)
    expect(listed, "the second dispatcher's list").equals([], hint if listed else "")
    call(second.register, "lookup", "Another", returns("other"))
    listed = call(first.list_tools)
    expect(listed, "the first dispatcher's list").equals(
        [{"name": "lookup", "description": "A tool"}]
    )
    got = call(first.dispatch, "lookup", "{}")
    expect(got).to("come from the first dispatcher's own tool", lambda _: calls)


@rule("arguments")
def test_object(answer):
    """A JSON object becomes keyword arguments."""
    expect_arguments(answer, '{"b": 4, "a": 3}', kwargs={"b": 4, "a": 3})
    for kwargs in (
        {"name": "", "fn": None, "args": [1, 2], "kwargs": {"deep": True}, "limit": 0},
        {"userId": 7, "都市": "東京"},
        {"query": "it's  7", "code": "12", "city": " Troms\u00f8\n"},
        {"ratio": 0.1 + 0.2, "code": "rows[0] = {}\n" * 2000},
    ):
        expect_arguments(answer, json.dumps(kwargs, indent=1) + "\n", kwargs=kwargs)


@rule("arguments")
def test_array(answer):
    """A JSON array becomes positional arguments."""
    for args in ([3, 4], ["one"], [[1, 2]], [{"a": 1}], [None, 0, False, ""]):
        expect_arguments(answer, json.dumps(args), args)


@rule("arguments")
def test_single_value(answer):
    """Any other JSON value is the only argument."""
    for value in ("Oslo", 42, -1.5, True, "[1, 2]", '{"a": 1}'):
        expect_arguments(answer, json.dumps(value), [value])


@rule("arguments")
def test_falsy_value(answer):
    """0, false, null and the JSON string "" are arguments too."""
    for value in (0, False, None, "", " "):
        tool, calls = recorder()
        dispatch(answer, "probe", tool, json.dumps(value))
        dropped = calls[:1] == [{"args": [], "kwargs": {}}]
        hint = f"The value {json.dumps(value)} was treated as no arguments." if dropped else ""
        expect(calls[:1], "the tool's calls").equals([{"args": [value], "kwargs": {}}], hint)


@rule("arguments")
def test_no_arguments(answer):
    """An empty or blank string, {} and [] all mean no arguments."""
    for text in ("{}", "[]"):
        expect_arguments(answer, text)
    for text in ("", "  ", "\t\n"):
        expect_arguments(answer, text)


@rule("arguments")
def test_signature_has_no_say(answer):
    """The JSON alone decides the call, and parameters with defaults may be left out."""
    seen = []

    def lookup(query: str = "all", limit: float = 5):
        seen.append([query, limit])

    dispatcher = dispatcher_with(answer, lookup=lookup)
    for text in ('{"limit": 2}', '["a", 2]', '"b"', "{}"):
        call(dispatcher.dispatch, "lookup", text)
    wanted = [["all", 2], ["a", 2], ["b", 5], ["all", 5]]
    signature = "lookup(query: str = 'all', limit: float = 5)"
    expect(seen, f"query and limit in each call of {signature}").equals(wanted)


@rule("result")
def test_examples(answer):
    """The examples: add gives '7', and the text from search comes back unchanged."""
    dispatcher = dispatcher_with(answer, add=add, search=search)
    got = call(dispatcher.dispatch, "add", '{"a": 3, "b": 4}')
    expect(got).equals("7", "Return str() of the result." if got == 7 else "")
    expect(call(dispatcher.dispatch, "search", '{"query": "AI"}')).equals("Results for AI")


@rule("result")
def test_falsy_result(answer):
    """A result of 0, None, False or an empty value is a result like any other."""
    for value in (0, None, False, "", []):
        got = dispatch(answer, "probe", returns(value))
        swapped = isinstance(got, str) and not got.startswith("Error") and got != json.dumps(value)
        hint = f"The result {value!r} was treated as no result." if swapped else ""
        expect(got).equals(str(value), hint)


@rule("result")
def test_str(answer):
    """Any result is turned into text by str(), whole."""
    for value in ({"ok": True, "city": None}, ["a", 1], (1, 2), 0.1 + 0.2):
        got = dispatch(answer, "probe", returns(value))
        hint = "That is json.dumps. The rule asks for str()." if got == json.dumps(value) else ""
        expect(got).equals(str(value), hint)
    for value in (
        "  two\nlines ",
        "晴れ",
        "Error rates fell",
        "Error: a line of a log, and no failure",
        "word " * 5000,
        ValueError("a value"),
    ):
        expect(dispatch(answer, "probe", returns(value))).equals(str(value))


@rule("result")
def test_every_shape(answer):
    """The result is treated alike, however the arguments were written."""
    for value in (0, "word " * 5000):
        for text in ('{"a": 1}', "[1]", "1", ""):
            got = dispatch(answer, "probe", returns(value), text)
            if not str(got).startswith("Error"):  # A refusal is for the rule `arguments` to judge.
                expect(got).equals(str(value))


@rule("result")
def test_any_callable(answer):
    """A method or a functools.partial can be a tool."""
    dispatcher = dispatcher_with(answer, shout="hi".upper, sum=partial(add, 1, 2))
    for name, wanted in [("shout", "HI"), ("sum", "3")]:
        expect(call(dispatcher.dispatch, name, "{}")).equals(wanted)


@rule("result")
def test_runs_once(answer):
    """Each dispatch runs its own tool once, and no other."""
    (tool, calls), (other, other_calls) = recorder(), recorder()
    dispatcher = dispatcher_with(answer, Probe=other, probe=tool, probe_all=other)
    for count in (1, 2):
        call(dispatcher.dispatch, "probe", "{}")
        expect(len(calls), "the number of runs of probe").equals(count)
    expect(len(other_calls), "the number of runs of the other tools").equals(0)


@rule("result")
def test_no_second_try(answer):
    """A tool that raises is not run a second time."""
    for error in (TypeError("bad operand"), OSError("offline")):
        for text in ('{"a": 1}', "[1]"):
            tool = Raises(error)
            with suppress(Exception):  # Whether it is caught is for the rule `failure` to judge.
                dispatch(answer, "send", tool, text)
            hint = "A second try repeats what the tool did, such as a payment." if tool.runs else ""
            expect(tool.runs, "the number of runs").equals(1, hint)


@rule("unknown-tool")
def test_unknown(answer):
    """An unknown name gives an error that names it and every registered tool."""
    names = ["add", "search", "getTime", "翻訳", *(f"lookup_{n:02}" for n in range(60))]
    dispatcher = dispatcher_with(answer, add=add, search=search)
    got = call(dispatcher.dispatch, "teleport", "{}")
    expect(got).starts_with("Error: Unknown tool").contains("teleport")
    expect(got).contains(
        "add", "search", hint="List the tools, so that the model can pick a real one."
    )
    for name in names[2:]:
        call(dispatcher.register, name, "A tool", search)
    got = call(dispatcher.dispatch, "天気", "{}")
    expect(got).contains("天気", *names, hint=escape_hint(got))


@rule("unknown-tool")
def test_near_miss(answer):
    """A name must match exactly, and with no tools every name is unknown."""
    got = call(answer.ToolDispatcher().dispatch, "search", "{}")
    expect(got).starts_with("Error: Unknown tool").contains("search")
    dispatcher = dispatcher_with(answer, search=returns("found"))
    for name in ("Search", "sear", "search ", "search_web", "list_tools", ""):
        got = call(dispatcher.dispatch, name, "{}")
        expect(got).starts_with("Error: Unknown tool").contains(name.strip(), "search")


def expect_invalid_json(answer, texts):
    for text in texts:
        tool, calls = recorder()
        expect(dispatch(answer, "probe", tool, text)).starts_with("Error: Invalid JSON")
        expect(calls, "the tool's calls").equals([])


@rule("invalid-json")
def test_not_json(answer):
    """Plain text is invalid JSON, and the tool does not run."""
    expect_invalid_json(answer, ["not json", "Oslo", "```json\n{}\n```"])


@rule("invalid-json")
def test_nearly_json(answer):
    """Cut-off JSON, trailing text and Python's own syntax are invalid too."""
    texts = ['{"a": 3, "b"', '{"a": 3} thanks', '{"a": 3,}', "{'a': 3}", "None", "3, 4", '"a\nb"']
    expect_invalid_json(answer, [*texts, "True"])


@rule("failure")
def test_tool_raises(answer):
    """An exception gives an error with the tool's name and the message."""
    for error in (
        RuntimeError("Service is down"),
        QuotaError("quota used up in 東京\ntry tomorrow"),
        OSError("a long message, " * 90 + "and its end"),
        AttributeError("a bug in the tool"),
        TimeoutError(),
    ):
        got = dispatch(answer, "getWeather", Raises(error))
        expect(got).starts_with("Error").contains("getWeather", *str(error).splitlines())


@rule("failure")
def test_lookalike_errors(answer):
    """A KeyError, TypeError or JSON error from inside the tool is reported in the same way."""
    message = "no such city"
    for error in (
        KeyError(message),
        TypeError(message),
        ValueError(message),
        json.JSONDecodeError(message, "", 0),
        OSError(2, message),
    ):
        got = dispatch(answer, "weather", Raises(error))
        confused = str(got).startswith(("Error: Invalid JSON", "Error: Unknown tool"))
        hint = "The tool's exception landed in another step's except. Give each its own try."
        expect(got).starts_with("Error").contains("weather", message, hint=hint if confused else "")


MISFITS = ['{"a": 3}', '{"a": 3, "b": 4, "c": 5}', '{"x": 3, "y": 4}', "[1, 2, 3]", "3", "{}"]


@rule("failure")
def test_misfit(answer):
    """Missing, extra or misnamed arguments give an error with the tool's name."""
    for text in MISFITS:
        expect(dispatch(answer, "getTotal", add, text)).starts_with("Error").contains("getTotal")


@rule("failure")
def test_still_usable(answer):
    """A tool that failed can be used again."""
    errors = [RuntimeError("service is down")]
    runs = []

    def fails_once():
        runs.append("ran")
        if errors:
            raise errors.pop()

    dispatcher = dispatcher_with(answer, weather=fails_once)
    expect(call(dispatcher.dispatch, "weather", "{}")).starts_with("Error")
    runs.clear()
    got = call(dispatcher.dispatch, "weather", "{}")
    expect(got).to("come from running the tool again", lambda _: runs)


@rule("failure")
def test_interrupt(answer):
    """KeyboardInterrupt and SystemExit pass through."""
    for kind in (KeyboardInterrupt, SystemExit):
        with expect_raises(kind, "Catch Exception. A bare except also stops Ctrl-C from working."):
            dispatch(answer, "stop", Raises(kind()))


@rule("blame")
def test_mismatch(answer):
    """Arguments that cannot be bound are an argument mismatch."""
    for text in MISFITS:
        expect(dispatch(answer, "total", add, text)).starts_with("Error: Argument mismatch")

    def keyword_only(*, city): ...

    def positional_only(city, /): ...

    for tool, text in [(keyword_only, '["Oslo"]'), (positional_only, '{"city": "Oslo"}')]:
        expect(dispatch(answer, "weather", tool, text)).starts_with("Error: Argument mismatch")


@rule("blame")
def test_tools_own_fault(answer):
    """What the tool raises starts with 'Error executing' and names the exception's class."""
    for error in (
        ValueError("no city"),
        KeyError("city"),
        TimeoutError(),
        json.JSONDecodeError("bad", "", 0),
    ):
        got = dispatch(answer, "weather", Raises(error))
        expect(got).starts_with("Error executing").contains(type(error).__name__)


@rule("blame")
def test_inner_type_error(answer):
    """A TypeError from inside the tool is not blamed on the arguments."""

    def calls_add_wrongly():
        return add(1)

    for tool, text in [(add, '{"a": 3, "b": "four"}'), (calls_add_wrongly, "{}")]:
        got = dispatch(answer, "total", tool, text)
        blamed = str(got).startswith("Error: Argument mismatch")
        hint = "These arguments fit. Try inspect.signature(fn).bind(...) before the call."
        expect(got).starts_with("Error executing", hint if blamed else "").contains("TypeError")


@rule("blame")
def test_no_false_mismatch(answer):
    """Defaults may be left out, and a built-in with no signature still runs."""

    def greet(name, greeting="Hello"):
        return f"{greeting}, {name}"

    expect(dispatch(answer, "greet", greet, '{"name": "Oslo"}')).equals("Hello, Oslo")
    try:
        got = dispatch(answer, "largest", max, "[3, 9, 4]")
    except ValueError as error:
        got = error
    hint = "inspect.signature(max) raises ValueError. Call such a tool without binding."
    expect(got).equals("9", hint if "signature" in str(got) else "")


@rule("hostile-json")
def test_not_a_string(answer):
    """None, a number, bytes, or a dict or list that is already parsed is invalid JSON."""
    expect_invalid_json(answer, [{"a": 3}, [3], 42, None, {}, 0, b"{}"])


@rule("hostile-json")
def test_too_deep(answer):
    """JSON nested 100,000 deep is invalid JSON, not a RecursionError."""
    # Left open, so that it is invalid even on a Python whose parser can go that deep.
    expect_invalid_json(answer, ["[" * 100_000, '{"a":' * 100_000])


async def async_add(a, b):
    await asyncio.sleep(1e-6)  # Unlike sleep(0), this needs a real event loop.
    return a + b


def expect_awaited(got, wanted):
    hint = "Calling an async def only makes a coroutine. It still has to be run."
    expect(got).equals(wanted, hint if "coroutine" in str(got) else "")


@rule("async-tools")
def test_async(answer):
    """An async tool is run to its end, each time."""
    dispatcher = dispatcher_with(answer, add=async_add)
    expect_awaited(call(dispatcher.dispatch, "add", '{"a": 3, "b": 4}'), "7")
    expect_awaited(call(dispatcher.dispatch, "add", '{"a": "x", "b": "y"}'), "xy")
    expect_awaited(call(dispatcher.dispatch, "add", "[2, -2]"), "0")


@rule("async-tools")
def test_async_failure(answer):
    """An exception in an async tool gives an error, and the tool runs once."""
    runs = []

    async def async_raises_runtime_error():
        runs.append("ran")
        raise RuntimeError("service is down")

    async_raises_runtime_error.__qualname__ = async_raises_runtime_error.__name__
    got = dispatch(answer, "weather", async_raises_runtime_error)
    expect(got).starts_with("Error").contains("weather", "service is down")
    expect(len(runs), "the number of runs").equals(1)

    async def async_raises_quota_error():
        raise QuotaError("quota used up")

    got = dispatch(answer, "weather", async_raises_quota_error)
    expect(got).starts_with("Error").contains("weather", "quota used up")


@rule("async-tools")
def test_running_loop(answer):
    """An async tool also works while an event loop is running, as in a notebook."""

    async def notebook_cell():
        return dispatch(answer, "add", async_add, '{"a": 3, "b": 4}')

    got = asyncio.run(notebook_cell())
    if "running" in str(got):
        expect(got).equals("7", "A thread has one loop. Run the coroutine in another thread.")
    expect_awaited(got, "7")
