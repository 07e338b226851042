"""Checks for the provider adapter. They judge the requests that the real client sends."""

import json
from copy import deepcopy
from typing import Literal

import anthropic
import pytest

from agent_drills.checking import call, expect, expect_raises, forget_calls, rule, trace

from .fake_api import FakeApi, reply

QUESTION = [
    {"role": "user", "content": "Hello"},
    {"role": "assistant", "content": "Hello!"},
    {"role": "user", "content": "Help me."},
]
THINKING = {"type": "thinking", "thinking": "Hmm.", "signature": "c2lnbmVk"}
REDACTED = {"type": "redacted_thinking", "data": "c2VjcmV0"}
SEARCH = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "sums"}}
VALUES = {
    "text": 'Error: 東京 "a"\n',
    "empty": "",
    "long": "word " * 4000 + "end",
    "zero": 0,
    "float": 0.123456789,
    "none": None,
    "dict": {"error": "none", "ok": [True]},
}


class RoomTaken(Exception):
    pass


ERRORS = {
    "key": KeyError("it is gone"),
    "os": OSError("it is gone"),
    "own": RoomTaken("it is gone"),
    "silent": TimeoutError(),
}

ran = []


# The tools write their own trace. An answer reads their signatures, which a wrapper could hide.
def returning(name, value):
    trace.returned(name, value)
    return value


def add(a: int, b: int = 10) -> str:
    """Add two numbers."""
    ran.append(f"add({a}, {b})")
    trace.called("add", a=a, b=b)
    return returning("add", str(a + b))


def fetch(key: str) -> object:
    """Fetch a value."""
    trace.called("fetch", key=key)
    return returning("fetch", VALUES[key])


def fail(how: str) -> str:
    """Fail."""
    trace.called("fail", how=how)
    raise returning("fail", ERRORS[how])


def pay(amount: float) -> str:
    """Pay an amount."""
    trace.called("pay", amount=amount)
    return returning("pay", "Paid.")


def book(city: str, nights: int, *, price: float, pets: bool = False, note: str = "") -> str:
    """Book a room.

    It cannot be undone.
    """


def clock():
    pass


class Calendar:
    @staticmethod
    def getTime(zone: str = None):  # noqa: RUF013
        pass


def plot(points: list[int], style: Literal["line", "bar"]):
    trace.called("plot", points=points, style=style)
    return returning("plot", "Drawn.")


def quoted(count: "int", names: "list[str]"):
    trace.called("quoted", count=count, names=names)
    return returning("quoted", "Counted.")


def text(words):
    return {"type": "text", "text": words}


def use(call_id, name, **arguments):
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


DONE = reply("end_turn", text("Done."))
ADDING = reply("tool_use", text("Adding."), use("t1", "add", a=1, b=2))
PAUSED = reply("pause_turn", text("Searching."))

# The client sets much up on its first request. Here that happens once, and not in every grading.
FakeApi(reply("tool_use", THINKING, REDACTED, SEARCH, *ADDING["content"])).client.messages.create(
    model="a-model", max_tokens=1, messages=QUESTION
)


@pytest.fixture(autouse=True)
def nothing_has_run():
    ran.clear()


def run(answer, api, functions=(add,), **options):
    forget_calls()
    arguments = (api.client, "a-model", deepcopy(QUESTION), list(functions))
    try:
        return call(answer.run_anthropic_turn, *arguments, **options)
    except anthropic.APIConnectionError as error:
        # The fake API stops an endless loop with a failed claim, which the client wraps.
        raise (error.__cause__ or error) from None


def expect_turn(turn, **wanted):
    for name, value in wanted.items():
        expect(turn).to("be a TurnResult", lambda got, name=name: hasattr(got, name))
        expect(getattr(turn, name), f"the result's {name}").equals(value)


def expect_requests(api, count):
    expect(len(api.requests), "the number of requests").equals(count)


def at(value, *path):
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def expect_tool(answer, function, wanted):
    """`wanted` maps dotted paths in the tool to their values."""
    tool = call(answer.anthropic_tool_for, function)
    expect(tool).is_a(dict)
    for path, value in wanted.items():
        expect(at(tool, *path.split(".")), f"the tool's {path}").equals(value)
    return tool


def without_nulls(blocks):
    """A block's model_dump() adds nulls for the fields that the reply left out."""
    if not isinstance(blocks, list):
        return blocks
    return [{key: value for key, value in block.items() if value is not None} for block in blocks]


def added_messages(api, number, roles):
    """The contents of the messages that request `number`, from 1, adds to the one before."""
    before, now = (request["messages"] for request in api.requests[number - 2 : number])
    expect(now[: len(before)], f"the first messages of request {number}").equals(before)
    added = now[len(before) :]
    what = f"the roles of the new messages in request {number}"
    expect([at(message, "role") for message in added], what).equals(roles)
    return [without_nulls(at(message, "content")) for message in added]


def results_of(answer, *calls, functions):
    api = FakeApi(reply("tool_use", *calls), DONE)
    run(answer, api, functions)
    expect_requests(api, 2)
    results = at(api.requests[1]["messages"][-1], "content")
    expect(results, "the last message's content").is_a(list)
    found = [(at(result, "type"), at(result, "tool_use_id")) for result in results]
    wanted = [("tool_result", block["id"]) for block in calls]
    hint = "One message answers all the calls of a reply." if len(found) < len(wanted) else ""
    expect(found, "the type and tool_use_id of each block in the last message").equals(wanted, hint)
    return results


def expect_content(result, *, failed):
    what = f"the result of {result['tool_use_id']}"
    expect(result.get("is_error") or False, f"is_error in {what}").equals(failed)
    return expect(result.get("content"), f"the content in {what}")


@rule("definition")
def test_name_and_description(answer):
    """A tool has the function's name, and its whole docstring without indentation."""
    description = "Book a room.\n\nIt cannot be undone."
    expect_tool(answer, book, {"name": "book", "description": description})
    expect_tool(answer, Calendar.getTime, {"name": "getTime"})


@rule("definition")
def test_types(answer):
    """Each parameter, and nothing else, is a property with its JSON type."""
    types = {"city": "string", "nights": "integer", "price": "number", "pets": "boolean"}
    wanted = {f"input_schema.properties.{name}.type": kind for name, kind in types.items()}
    tool = expect_tool(answer, book, {"input_schema.type": "object", **wanted})
    expect(set(tool["input_schema"]["properties"]), "the properties").equals({*types, "note"})


@rule("definition")
def test_required(answer):
    """Only parameters with no default are required. False, "" and None are defaults too."""
    required = at(expect_tool(answer, book, {}), "input_schema", "required")
    expect(required, "the tool's input_schema.required").is_a(list).to(
        "hold city, nights and price", lambda names: sorted(names) == ["city", "nights", "price"]
    )
    forget_calls()
    required = at(expect_tool(answer, Calendar.getTime, {}), "input_schema", "required")
    expect(required or [], "the tool's input_schema.required").equals([])


@rule("definition")
def test_bare_function(answer):
    """A function with no parameters and no docstring is a tool too."""
    expect_tool(answer, add, {})
    tool = expect_tool(answer, clock, {"description": "", "input_schema.type": "object"})
    expect(tool["input_schema"], "the tool's input_schema").to(
        "have no properties", lambda got: not got.get("properties") and not got.get("required")
    )


@rule("request")
def test_requests(answer):
    """Each request has the model, max_tokens and all the tools, and the first has the messages."""
    api = FakeApi(ADDING, DONE)
    run(answer, api, [fetch, add], max_requests=2)
    expect(api.requests, "the requests").to("not be empty", bool)
    expect(api.requests[0]["messages"], "the first request's messages").equals(QUESTION)
    tools = json.loads(json.dumps([answer.anthropic_tool_for(tool) for tool in (fetch, add)]))
    for number, request in enumerate(api.requests, start=1):
        for key, value in {"model": "a-model", "max_tokens": 1024, "tools": tools}.items():
            expect(request.get(key), f"{key} in request {number}").equals(value)


@rule("request")
def test_own_tools(answer):
    """A turn describes its own functions, though an earlier turn had one of the same name."""

    def other(path: str):
        """Add a file."""

    other.__name__ = other.__qualname__ = "add"
    run(answer, FakeApi(DONE), [add])
    api = FakeApi(DONE)
    run(answer, api, [other])
    expect_requests(api, 1)
    descriptions = [at(tool, "description") for tool in api.requests[0].get("tools", [])]
    hint = "An earlier turn had another function named add. Keep nothing between turns."
    expect(descriptions, "the tools' descriptions").equals(["Add a file."], hint)


@rule("request")
def test_messages_unchanged(answer):
    """The caller's messages are the same afterwards."""
    api, messages = FakeApi(ADDING, DONE), deepcopy(QUESTION)
    answer.run_anthropic_turn(api.client, "a-model", messages, [add])
    expect(messages, "the caller's messages").equals(QUESTION, "Append to a copy of the list.")


@rule("request")
def test_api_error(answer):
    """Any error from the API passes through."""
    for status, kind in [(429, anthropic.RateLimitError), (400, anthropic.BadRequestError)]:
        with expect_raises(kind):
            run(answer, FakeApi(status, DONE))


@rule("ending")
def test_text(answer):
    """The result has the text of all the text blocks, wherever they stand."""
    api = FakeApi(reply("end_turn", THINKING, text("Error: "), text("a fault.\n")))
    expect_turn(run(answer, api, []), text="Error: a fault.\n", stop_reason="end_turn")
    expect_requests(api, 1)


@rule("ending")
def test_no_blocks(answer):
    """A reply may have no blocks at all, and there are many reasons to stop."""
    for reason in ("refusal", "stop_sequence"):
        expect_turn(run(answer, FakeApi(reply(reason), DONE)), text="", stop_reason=reason)


@rule("ending")
def test_cut_off(answer):
    """A call in a reply that max_tokens cut off does not run."""
    api = FakeApi(reply("max_tokens", text("Adding."), use("t1", "add", a=1)), DONE)
    turn = run(answer, api)
    expect(ran, "the calls that ran").equals([], "Its input may be incomplete. Go by stop_reason.")
    expect_turn(turn, text="Adding.", stop_reason="max_tokens")


@rule("ending")
def test_last_text_only(answer):
    """What the model said on the way is not part of the result."""
    expect_turn(run(answer, FakeApi(ADDING, DONE)), text="Done.", stop_reason="end_turn")


@rule("results")
def test_rounds(answer):
    """Each round adds the whole reply, its thinking too, and then one message of results."""
    first = reply("tool_use", THINKING, text("Adding."), use("t1", "add", b=2, a=1))
    second = reply("tool_use", REDACTED, use("t2", "add", a=3, b=0))
    api = FakeApi(first, second, DONE)
    run(answer, api)
    expect_requests(api, 3)
    for number, sent in [(2, first), (3, second)]:
        blocks, _ = added_messages(api, number, ["assistant", "user"])
        hint = "Send reply.content back as it is."
        expect(blocks, "the assistant message's content").equals(sent["content"], hint)
    expect(ran, "the calls that ran").equals(["add(1, 2)", "add(3, 0)"])


@rule("results")
def test_other_blocks(answer):
    """Only a tool_use block is a call. The provider has run its server_tool_use itself."""
    api = FakeApi(reply("tool_use", SEARCH, use("t1", "add", a=1)), DONE)
    run(answer, api)
    expect_requests(api, 2)
    _, results = added_messages(api, 2, ["assistant", "user"])
    expect(results, "the last message's content").to(
        "be one result, for t1", lambda got: [block["tool_use_id"] for block in got] == ["t1"]
    )


@rule("results")
def test_several_calls(answer):
    """Several calls, of one tool too, run in order and are answered in one message."""
    calls = [use("t9", "add", a=1), use("t2", "add", a=2), use("t5", "add", a=1)]
    results = results_of(answer, *calls, functions=[add])
    for result, wanted in zip(results, ["11", "12", "11"], strict=True):
        expect_content(result, failed=False).equals(wanted)
    expect(ran, "the calls that ran").equals(["add(1, 10)", "add(2, 10)", "add(1, 10)"])


@rule("results")
def test_content(answer):
    """A string is sent as it is, even if it reads like an error, and anything else as JSON."""
    calls = [use(f"t{n}", "fetch", key=key) for n, key in enumerate(VALUES)]
    results = results_of(answer, *calls, functions=[add, fetch])
    for result, value in zip(results, VALUES.values(), strict=True):
        content = expect_content(result, failed=False)
        if isinstance(value, str):
            content.equals(value)
        else:
            wanted = json.dumps(value, separators=(",", ":"))
            claim = f"be a string with the JSON {wanted}"
            content.to(claim, lambda got, wanted=wanted: "".join(got.split()) == wanted)


@rule("tool-errors")
def test_tool_raises(answer):
    """Any exception becomes an error result, and the next call still runs."""
    calls = [use(f"t{n}", "fail", how=how) for n, how in enumerate(("key", "os", "own"))]
    *failures, last = results_of(answer, *calls, use("t3", "add", a=1), functions=[fail, add])
    for result in failures:
        expect_content(result, failed=True).contains("it is gone")
    expect_content(last, failed=False).equals("11")


@rule("tool-errors")
def test_unknown_tool(answer):
    """A tool that this turn was not given is an error that names it. Letter case counts."""
    run(answer, FakeApi(DONE), [add])
    calls = [use("t1", "add", a=1), use("t2", "Fetch", key="zero")]
    results = results_of(answer, *calls, functions=[fetch])
    for result, name in zip(results, ["add", "Fetch"], strict=True):
        expect_content(result, failed=True).contains(name)


@rule("tool-errors")
def test_never_empty(answer):
    """A missing argument, and an exception with no message, are errors that say something."""
    calls = [use("t1", "add"), use("t2", "fail", how="silent")]
    hint = "The API refuses an error with no content. Add the exception's type."
    for result in results_of(answer, *calls, functions=[add, fail]):
        expect_content(result, failed=True).is_a(str).to("not be empty", bool, hint)


@rule("bounded")
def test_max_requests(answer):
    """A model that keeps calling gets max_requests requests, and its last calls do not run."""
    for options in ({"max_requests": 1}, {}, {"max_requests": 11}):
        ran.clear()
        api, count = FakeApi(ADDING), options.get("max_requests", 5)
        turn = run(answer, api, **options)
        expect_requests(api, count)
        expect_turn(turn, text="Adding.", stop_reason="tool_use")
        hint = "The model would never see the results of the last reply's calls."
        expect(len(ran), "the number of calls that ran").equals(count - 1, hint)


@rule("bounded")
def test_requests_not_calls(answer):
    """The limit counts requests, not calls, and the last request may bring the answer."""
    busy = reply("tool_use", *(use(f"t{n}", "add", a=n) for n in range(3)))
    turn = run(answer, FakeApi(busy, ADDING, DONE), max_requests=3)
    expect_turn(turn, stop_reason="end_turn")


@rule("rich-types")
def test_lists_and_literals(answer):
    """A list has the type of its items, and a Literal has its choices."""
    wanted = {"points.type": "array", "points.items.type": "integer", "style.enum": ["line", "bar"]}
    expect_tool(answer, plot, {f"input_schema.properties.{k}": v for k, v in wanted.items()})


@rule("rich-types")
def test_string_annotations(answer):
    """Annotations may be strings, as `from __future__ import annotations` makes them."""
    wanted = {"count.type": "integer", "names.items.type": "string"}
    expect_tool(answer, quoted, {f"input_schema.properties.{k}": v for k, v in wanted.items()})


@rule("validation")
def test_wrong_type(answer):
    """An argument of the wrong type never reaches the function."""
    calls = [use("t1", "add", a="one", b="two"), use("t2", "fetch", key=["zero"])]
    first, second = results_of(answer, *calls, functions=[add, fetch])
    expect(ran, "the calls that ran").equals([])
    expect_content(first, failed=True)
    expect_content(second, failed=True).contains("key")


@rule("validation")
def test_wrong_item_or_choice(answer):
    """A list's items and a Literal's choices are checked too."""
    cases = [([1, "two"], "bar"), ([1], "pie"), ([1], "bar")]
    calls = [use(f"t{n}", "plot", points=p, style=s) for n, (p, s) in enumerate(cases)]
    first, second, third = results_of(answer, *calls, functions=[plot])
    expect_content(first, failed=True).contains("points")
    expect_content(second, failed=True).contains("style")
    expect_content(third, failed=False).equals("Drawn.")


@rule("validation")
def test_whole_number(answer):
    """A whole number fits a float."""
    [result] = results_of(answer, use("t1", "pay", amount=3), functions=[pay])
    expect_content(result, failed=False).equals("Paid.")


@rule("validation")
def test_checked_by_string_annotations(answer):
    """Annotations that are written as strings are checked too."""
    calls = [use("t1", "quoted", count="one", names=[]), use("t2", "quoted", count=1, names=["a"])]
    first, second = results_of(answer, *calls, functions=[quoted])
    expect_content(first, failed=True).contains("count")
    expect_content(second, failed=False).equals("Counted.")


@rule("pause")
def test_pause(answer):
    """A paused reply is sent back with nothing after it."""
    api = FakeApi(PAUSED, DONE)
    expect_turn(run(answer, api), text="Done.")
    expect_requests(api, 2)
    [blocks] = added_messages(api, 2, ["assistant"])
    expect(blocks, "the assistant message's content").equals(PAUSED["content"])


@rule("pause")
def test_endless_pause(answer):
    """Pauses count toward max_requests."""
    api = FakeApi(PAUSED)
    expect_turn(run(answer, api, max_requests=2), stop_reason="pause_turn")
    expect_requests(api, 2)


@rule("usage")
def test_usage(answer):
    """The tokens of every request are added up, however the turn ends."""
    for reason in ("end_turn", "tool_use"):
        first = reply("tool_use", use("t1", "add", a=1), tokens=(100, 7))
        last = reply(reason, use("t2", "add", a=1), tokens=(131, 20))
        turn = run(answer, FakeApi(first, last), max_requests=2)
        expect_turn(turn, input_tokens=231, output_tokens=27)
    api = FakeApi(reply("pause_turn", text("Searching."), tokens=(100, 7)))
    turn = run(answer, api, max_requests=2)
    count = len(api.requests)  # Whether a pause ends the turn is for its own rule to judge.
    expect_turn(turn, input_tokens=100 * count, output_tokens=7 * count)
