"""Checks for running the structured tool calls of one turn."""

import threading
from contextlib import suppress
from copy import deepcopy
from datetime import date

from pydantic import BaseModel, Field, field_validator, model_validator

from agent_drills.checking import call, expect, forget_calls, rule, trace
from agent_drills_challenges.scripted import escape_hint


class AddArgs(BaseModel):
    """a: int, b: int"""

    a: int
    b: int


class TextArgs(BaseModel):
    """text: str"""

    text: str


class NoArgs(BaseModel):
    """no fields"""


class SearchArgs(BaseModel):
    """query: str, limit: int = 5 (1 to 50), since: date | None = None"""

    query: str
    limit: int = Field(default=5, ge=1, le=50)
    since: date | None = None


class UserArgs(BaseModel):
    """userId: int"""

    userId: int


class ScaleArgs(BaseModel):
    """factor: float"""

    factor: float


class Place(BaseModel):
    city: str


class TripArgs(BaseModel):
    """start: Place, stops: list[Place]"""

    start: Place
    stops: list[Place]


class SeatError(Exception):
    """Of no class that pydantic wraps, or that an answer could list."""


class SeatArgs(BaseModel):
    """seat: str, with a validator that raises ValueError for 'long', else SeatError"""

    seat: str

    @field_validator("seat")
    @classmethod
    def refuse(cls, seat):
        raise ValueError("no such seat " * 400) if seat == "long" else SeatError("taken")


class RangeArgs(BaseModel):
    """low: int, high: int, with a model validator that raises if low > high"""

    low: int
    high: int

    @model_validator(mode="after")
    def in_order(self):
        if self.low > self.high:
            raise ValueError("low is above high")
        return self


class Registry(dict):
    """A dict whose repr shows a learner each schema's fields."""

    def __repr__(self):
        tools = (
            f"{name!r}: Tool(<{tool.schema.__doc__}>, {tool.fn.__doc__ or tool.fn.__name__})"
            for name, tool in self.items()
        )
        return "{" + ", ".join(tools) + "}"


def add(a, b):
    return a + b


def upper(text):
    return text.upper()


def parses_a_bad_reply():
    return Place.model_validate({})


def returns(value):
    def tool():
        return value

    tool.__name__ = tool.__qualname__ = f"lambda: {value!r:.60}"
    return NoArgs, tool


def raises(error, runs=None):
    def tool():
        if runs is not None:
            runs.append("ran")
        raise error

    tool.__doc__ = f"<raises {error!r:.60}>"  # Not its name, which an answer may quote.
    return NoArgs, tool


def recorder(schema, result="done"):
    """A tool with this schema, and the list of the calls that it got."""
    runs = []

    def accepts_anything(*args, **kwargs):
        runs.append({"positional arguments": args, **kwargs} if args else kwargs)
        return result

    return (schema, accepts_anything), runs


ADD, UPPER = (AddArgs, add), (TextArgs, upper)
LOG_LINE = "Error: a line of a log, and no failure"


def ask(call_id, name, /, **args):
    return {"id": call_id, "name": name, "args": args}


def execute(answer, calls, **tools):
    forget_calls()  # An earlier turn would only distract.
    registry = Registry(
        {name: answer.Tool(schema, trace.tool(fn, name)) for name, (schema, fn) in tools.items()}
    )
    # A copy, so that an answer that empties the list loses only the rule about that.
    sent, before = list(calls), deepcopy(calls)
    try:
        return call(answer.execute_tool_calls, sent, registry)
    finally:
        sent[:] = before  # A failure shows the calls as they went in.


def column(messages, key):
    expect(messages).to(
        f"be a list of messages, each with a {key!r}",
        lambda _: isinstance(messages, list) and all(key in dict(**each) for each in messages),
    )
    return [message[key] for message in messages]


def content(answer, tool_call, **tools):
    """What a turn of this one call is answered with."""
    contents = column(execute(answer, [tool_call], **tools), "content")
    expect(len(contents), "the number of messages").equals(1)
    return contents[0]


def expect_ids(messages, calls, hint=""):
    """The calls' ids, in any order: that is for the rule `order` to judge."""
    ids = sorted(column(messages, "tool_call_id"), key=str)
    expect(ids, "the ids that were answered").equals(sorted(each["id"] for each in calls), hint)


def content_by_id(messages, calls):
    expect_ids(messages, calls)
    return dict(zip(column(messages, "tool_call_id"), column(messages, "content"), strict=True))


@rule("one-each")
def test_message(answer):
    """A call is answered by a tool message with its id, and no calls by an empty list."""
    messages = execute(answer, [ask("call_X7", "upper", text="HI")], upper=UPPER)
    expect(messages).equals([{"role": "tool", "tool_call_id": "call_X7", "content": "HI"}])
    expect(execute(answer, [], upper=UPPER), "the result of this second turn").equals([])
    calls = [ask("", "upper", text="HI")]
    expect_ids(execute(answer, calls, upper=UPPER), calls, "Copy the id as it is, even if empty.")


@rule("one-each")
def test_empty_result(answer):
    """A call whose result is empty still gets its message."""
    calls = [ask("c1", "upper", text="")]
    hint = "An empty result is a result. A model API refuses a call that has no answer."
    expect_ids(execute(answer, calls, upper=UPPER), calls, hint)


@rule("one-each")
def test_failed_calls(answer):
    """A call that fails gets a message of the same shape."""
    calls = [ask("c1", "nope"), ask("c2", "upper"), ask("c3", "broken")]
    messages = execute(answer, calls, upper=UPPER, broken=raises(OSError("offline")))
    expect_ids(messages, calls, "A model API refuses a history in which a call has no answer.")
    for message in messages:
        expect(message, "each message").to(
            "have only the role 'tool', a tool_call_id and a string as content",
            lambda each: (
                len(each) == 3 and each["role"] == "tool" and isinstance(each["content"], str)
            ),
        )


@rule("one-each")
def test_repeats(answer):
    """Each of many calls gets a message, even those that are alike in their id."""
    texts = "AABCDEFGHIJKLMNOPQRSTUVWXYZ"
    calls = [ask(f"c{n % 10}", "upper", text=text) for n, text in enumerate(texts)]
    messages = execute(answer, calls, upper=UPPER)
    expect(len(column(messages, "content")), "the number of messages").equals(len(calls))
    expect_ids(messages, calls)
    expect(sorted(column(messages, "content"), key=str), "the contents").equals(list(texts))


@rule("one-each")
def test_calls_untouched(answer):
    """The calls passed in are left as they were."""
    calls = [ask("c2", "search", query="agents", limit="7"), ask("c1", "lookup", query="x")]
    before = deepcopy(calls)
    tool = answer.Tool(*recorder(SearchArgs)[0])
    messages = call(answer.execute_tool_calls, calls, Registry(search=tool, lookup=tool))
    after = list(calls)
    calls[:] = before  # A failure shows the calls as they went in.
    expect_ids(messages, before)
    expect(after, "the calls afterwards").equals(before, "They are part of the model's history.")


@rule("order")
def test_slow_first(answer):
    """A slow first call still has the first message, with its own result."""
    caller, quick_done = threading.current_thread(), threading.Event()

    def finishes_last():
        # Many short waits, so that a stall of the whole process cannot use up the time.
        if threading.current_thread() is not caller and any(
            quick_done.wait(0.002) for _ in range(15)
        ):
            threading.Event().wait(0.003)  # For the answer to collect the quick result.
        return "slow"

    def finishes_first():
        quick_done.set()
        return "quick"

    calls = [ask("c1", "slow"), ask("c2", "quick")]
    messages = execute(answer, calls, slow=(NoArgs, finishes_last), quick=(NoArgs, finishes_first))
    contents = column(messages, "content")
    hint = "The results were collected as they finished." if "slow" in contents[1:] else ""
    expect(column(messages, "tool_call_id"), "the ids").equals(["c1", "c2"], hint)
    expect(contents, "the contents").equals(["slow", "quick"], hint)


@rule("order")
def test_order(answer):
    """Messages follow the calls, not the ids, the tools or who failed."""
    calls = [ask(f"c{n}", "upper" if n % 2 else "echo", text="hi") for n in (3, 10, 1)]
    messages = execute(answer, calls, echo=UPPER, upper=UPPER)
    expect(column(messages, "tool_call_id"), "the ids").equals(["c3", "c10", "c1"])

    calls = [ask("c4", "upper", text="hi"), ask("c3", "nope"), ask("c2", "upper")]
    calls.append(ask("c1", "upper", text="ho"))
    ids = []
    with suppress(Exception):  # Whether faults are answered is for other rules to judge.
        ids = column(execute(answer, calls, upper=UPPER), "tool_call_id")
    expect(ids, "the ids").equals([each for each in ("c4", "c3", "c2", "c1") if each in ids])


@rule("validated")
def test_example(answer):
    """The example: add of 2 and 3 gives '5', and upper of 'hi' gives 'HI'."""
    calls = [ask("c1", "add", a=2, b=3), ask("c2", "upper", text="hi")]
    contents = content_by_id(execute(answer, calls, add=ADD, upper=UPPER), calls)
    expect(contents, "the contents by id").equals({"c1": "5", "c2": "HI"})


def expect_keywords(answer, args, wanted):
    tool, runs = recorder(SearchArgs)
    got = content(answer, ask("c1", "search", **args), search=tool)
    expect(got, "the content").to("come from running the function", lambda _: runs)
    hint = "These are the raw args. Pass on the validated model's values." if args in runs else ""
    expect(runs[0], "the keyword arguments").equals(wanted, hint)


@rule("validated")
def test_coerced(answer):
    """The function gets the schema's fields as keywords, coerced and with defaults filled in."""
    args = {"query": "", "limit": "7", "since": "2024-02-29"}
    expect_keywords(answer, args, {"query": "", "limit": 7, "since": date(2024, 2, 29)})
    args = {"query": "agents", "invented": True}
    expect_keywords(answer, args, {"query": "agents", "limit": 5, "since": None})
    got = content(answer, ask("c1", "scale", factor=2), scale=(ScaleArgs, lambda factor: factor))
    expect(got, "the content").equals("2.0")


@rule("validated")
def test_letter_case(answer):
    """The names of tools and of fields may have capitals."""
    tool, runs = recorder(UserArgs)
    got = content(answer, ask("c1", "getUser", userId=7), getUser=tool)
    expect(got, "the content").to("come from running the function", lambda _: runs)
    expect(runs[0], "the keyword arguments").equals({"userId": 7})


@rule("validated")
def test_str(answer):
    """The content is str() of the result, be that None, 0, empty or a dict."""
    for value in (None, 0, "", {"ok": True}, 0.1 + 0.2, " two\nlines 晴れ ", LOG_LINE):
        got = content(answer, ask("c1", "probe"), probe=returns(value))
        swapped = not value and isinstance(got, str) and not got.startswith("Error")
        hint = f"The result {value!r} was treated as no result." if swapped else ""
        expect(got, "the content").equals(str(value), hint)


@rule("validated")
def test_runs_once(answer):
    """The function runs once for each call, in each turn, even if it raises."""
    tool, runs = recorder(NoArgs, LOG_LINE)
    execute(answer, [ask("c1", "tail"), ask("c2", "tail")], tail=tool)
    expect(len(runs), "the number of runs").equals(2)
    execute(answer, [ask("c1", "tail")], tail=tool)
    expect(len(runs), "the number of runs, with the two of an earlier turn,").equals(3)
    runs = []
    with suppress(Exception):  # Whether it is caught is for the rule `failure` to judge.
        execute(answer, [ask("c1", "pay")], pay=raises(TypeError("bad operand"), runs))
    expect(len(runs), "the number of runs of pay").equals(1)


@rule("unknown-tool")
def test_unknown(answer):
    """An unknown name gives an error that names it and every registered tool."""
    tools = dict.fromkeys(
        ["upper", "getTime", *(f"tool_{letter}" for letter in "abcdefghij")], UPPER
    )
    for name, registered in [("Upper", tools), ("teleport", {}), ("天気", {"翻訳": UPPER})]:
        got = content(answer, ask("c1", name, text="hi"), **registered)
        expect(got, "the content").starts_with("Error: unknown tool")
        expect(got, "the content").contains(name, hint=escape_hint(got))
        hint = escape_hint(got) or "List every tool for the model."
        expect(got, "the content").contains(*registered, hint=hint)


def expect_invalid(answer, schema, tool_call, field=""):
    tool, runs = recorder(schema)
    got = content(answer, tool_call, **{tool_call["name"]: tool})
    expect(got, "the content").starts_with("Error: invalid arguments")
    expect(got, "the content").contains(field, hint="The model needs to know which field to mend.")
    expect(runs, "the function's calls").equals([])


@rule("invalid-arguments")
def test_refused(answer):
    """A mistyped, missing or out-of-range argument is refused, and named."""
    expect_invalid(answer, SearchArgs, ask("c1", "search", query="x", limit=None), "limit")
    expect_invalid(answer, SearchArgs, ask("c1", "search"), "query")
    expect_invalid(answer, SearchArgs, ask("c1", "search", query="x", limit=0), "limit")
    expect_invalid(answer, UserArgs, ask("c1", "getUser", userId="me"), "userId")


@rule("invalid-arguments")
def test_amid_valid_calls(answer):
    """A call is refused on its own, amid valid calls to the same tool."""
    tool, runs = recorder(AddArgs)
    calls = [ask(f"c{n}", "add", a=a, b=3) for n, a in enumerate((2, "x", 4), 1)]
    contents = content_by_id(execute(answer, calls, add=tool), calls)
    expect(contents["c2"], "the content of c2").starts_with("Error: invalid arguments")
    expect(len(runs), "the number of runs").equals(2)


@rule("failure")
def test_tool_raises(answer):
    """An exception of any class gives an error with its message."""

    class QuotaError(Exception):
        pass

    for error in (
        KeyError("No such city"),
        TypeError("no date\ntry tomorrow"),
        AttributeError("a bug in the tool"),
        QuotaError(),
    ):
        got = content(answer, ask("c1", "weather"), weather=raises(error))
        lines = "".join(error.args).splitlines()
        expect(got, "the content").starts_with("Error").contains(*lines)

    got = content(answer, ask("c1", "save"), save=raises(OSError(28, "disk is full")))
    expect(got, "the content").starts_with("Error").contains("disk is full")

    got = content(answer, ask("c1", "locate"), locate=(NoArgs, parses_a_bad_reply))
    hint = "The arguments were valid. The tool itself raised a ValidationError, about `city`."
    expect(got, "the content").starts_with("Error").contains("city", hint=hint)


@rule("failure")
def test_others_unaffected(answer):
    """The calls before and after a failure are unaffected, those to the same tool too."""

    def divide(a, b):
        if b == 0:
            raise ArithmeticError("nothing to divide by")
        return f"about {a // b}"

    calls = [ask(f"c{n}", "divide", a=6, b=b) for n, b in enumerate((3, 0, 2), 1)]
    contents = content_by_id(execute(answer, calls, divide=(AddArgs, divide)), calls)
    expect(contents.pop("c2"), "the content of c2").starts_with("Error")
    expect(contents, "the other contents").equals({"c1": "about 2", "c3": "about 3"})


@rule("concurrent")
def test_four_at_once(answer):
    """Four calls that each wait for the other three all finish."""
    caller, threads_before = threading.current_thread(), set(threading.enumerate())
    barrier = threading.Barrier(4)

    def waits_for_the_others(text):
        if threading.current_thread() is caller and set(threading.enumerate()) <= threads_before:
            barrier.abort()  # A plain loop, so nobody else can come.
        try:
            barrier.wait(timeout=2)
        except threading.BrokenBarrierError:
            return "gave up waiting"
        return text

    calls = [ask(f"c{n}", "meet" if n < 4 else "join", text=f"met {n}") for n in (1, 2, 3, 4)]
    tool = (TextArgs, waits_for_the_others)
    contents = content_by_id(execute(answer, calls, meet=tool, join=tool), calls)
    hint = "Start every call in a pool of four threads or more before you wait for any result."
    expect(contents, "the contents by id").equals(
        {f"c{n}": f"met {n}" for n in (1, 2, 3, 4)},
        hint if "gave up waiting" in contents.values() else "",
    )


@rule("wire-shapes")
def test_json_string(answer):
    """Arguments in a JSON string are parsed and validated, and the call is left as it was."""
    tool_call = {"id": "c1", "name": "add", "args": '{"a": "2", "b": 3}'}
    before = dict(tool_call)
    expect(content(answer, tool_call, add=ADD), "the content").equals("5")
    expect(tool_call, "the call afterwards").equals(before)
    tool, runs = recorder(UserArgs)
    content(answer, {"id": "c1", "name": "getUser", "args": '{"userId": 7}'}, getUser=tool)
    expect(runs, "the function's calls").equals([{"userId": 7}])


@rule("wire-shapes")
def test_no_args(answer):
    """Missing or None, args means no arguments. A call with no name is an unknown tool."""
    calls = [
        {"id": "c1", "name": "ping"},
        {"id": "c2", "name": "ping", "args": None},
        {"id": "c3", "name": "upper", "args": None},
        {"id": "c4", "args": {}},
    ]
    before = deepcopy(calls)
    contents = content_by_id(execute(answer, calls, ping=returns("pong"), upper=UPPER), before)
    expect(contents["c1"], "the content of c1").equals("pong")
    expect(contents["c2"], "the content of c2").equals("pong")
    expect(contents["c3"], "the content of c3").starts_with("Error: invalid arguments")
    expect(contents["c4"], "the content of c4").starts_with("Error: unknown tool")
    expect(calls, "the calls afterwards").equals(before)


@rule("wire-shapes")
def test_broken_string(answer):
    """A string that is not JSON is invalid arguments, even for a tool that needs none."""
    expect_invalid(answer, NoArgs, {"id": "c1", "name": "ping", "args": "{'a': 2}"})


@rule("nested-models")
def test_nested(answer):
    """A nested model reaches the function as a model, in a list too."""
    tool, runs = recorder(TripArgs)
    args = {"start": {"city": "Oslo"}, "stops": [{"city": "Rome"}]}
    content(answer, ask("c1", "plan", **args), plan=tool)
    hint = "model_dump() turns nested models into dicts. dict(model) does not."
    wanted = {"start": Place(city="Oslo"), "stops": [Place(city="Rome")]}
    expect(runs, "the function's calls").equals([wanted], hint if args in runs else "")


@rule("bounded-errors")
def test_validator_raises(answer):
    """Whatever a validator raises is invalid arguments."""
    expect_invalid(answer, SeatArgs, ask("c1", "book", seat="12A"))
    expect_invalid(answer, RangeArgs, ask("c1", "pick", low=2, high=1))


@rule("bounded-errors")
def test_long_errors(answer):
    """Every kind of error is cut to 2,000 characters."""
    for tool_call, tools, start in [
        (ask("c1", "fetch"), {"fetch": raises(OSError("page " * 1000))}, "Error"),
        (ask("c1", "book", seat="long"), {"book": (SeatArgs, upper)}, "Error: invalid arguments"),
        ({"id": "c1", "name": "upper", "args": "{" + "text " * 1000}, {"upper": UPPER}, "Error"),
        (ask("c1", "nope" * 1000), {"upper": UPPER}, "Error: unknown tool"),
    ]:
        got = content(answer, tool_call, **tools)
        expect(got, "the content").starts_with(start)
        expect(len(got), "the content's length").to("be at most 2000", lambda size: size <= 2000)


@rule("bounded-errors")
def test_nothing_else_cut(answer):
    """A long result, and an error within the limit, are left whole."""
    page, message = "Error: a log, and no failure. " * 200, "word " * 200 + "end"
    got = content(answer, ask("c1", "fetch"), fetch=returns(page))
    hint = "The tool returned this text. Cut only the errors that you write."
    expect(got, "the content").equals(page, hint if str(got).startswith(page[:30]) else "")
    got = content(answer, ask("c1", "fetch"), fetch=raises(OSError(message)))
    expect(got, "the content").contains(message)


def expect_no_blame(got, hint):
    blaming = ("Error: invalid arguments", "Error: unknown tool")
    expect(got, "the content").starts_with("Error").to(
        f"start with neither {blaming[0]!r} nor {blaming[1]!r}",
        lambda text: not text.startswith(blaming),
        hint,
    )


@rule("blame")
def test_tools_own_fault(answer):
    """What a tool raises is not reported as a fault of the call."""
    hint = "The call was sound. Look up, validate and run in steps that share no try."
    for error in (ConnectionError("offline"), TypeError("bad operand"), KeyError("city")):
        expect_no_blame(content(answer, ask("c1", "weather"), weather=raises(error)), hint)
    got = content(answer, ask("c1", "locate"), locate=(NoArgs, parses_a_bad_reply))
    expect_no_blame(got, "That ValidationError came from the tool. Run it in a try of its own.")


@rule("blame")
def test_misleading_message(answer):
    """A tool's own 'invalid arguments' cannot be taken for a fault of the call."""
    got = content(answer, ask("c1", "fetch"), fetch=raises(OSError("invalid arguments to ioctl")))
    expect_no_blame(got, "Put words of your own, such as the tool's name, ahead of the message.")
