"""The checks of agent-loop."""

from contextlib import suppress

from agent_drills.checking import call, expect, expect_raises, forget_calls, rule, trace
from agent_drills_challenges.scripted import Overtaking, ScriptedModel, abridged, escape_hint


def wants(name, args, call_id="c1"):
    return {"id": call_id, "name": name, "args": args}


def asks(*calls, content=""):
    return {"role": "assistant", "content": content, "tool_calls": list(calls)}


def says(content):
    return {"role": "assistant", "content": content}


DONE = says("Done.")
LOG_LINE = "Error: a line of a log, and no failure"


class Model(ScriptedModel):
    """A failure shows it in outline, since its replies as dicts would fill the screen."""

    def __repr__(self):
        return f"<model that {first_few(map(outline, self._replies), ', then ')}>"


def outline(reply):
    match reply:
        case BaseException():
            return f"raises {reply!r}"
        case {"content": text, "tool_calls": [_, *_] as calls}:
            said = f"says {text!r} and " if text else ""
            return f"{said}calls {first_few(map(outline_of_call, calls), ' and ')}"
        case {"content": str(text)} if "tool_calls" not in reply:
            return f"says {abridged(text)}"
    return f"replies {reply!r}"  # An odd shape is the point of its check, so it is shown whole.


def outline_of_call(requested):
    match requested:
        case {"id": call_id, "name": name, "args": dict(args)}:
            listed = ", ".join(f"{key}={abridged(value)}" for key, value in args.items())
            return f"{name}({listed}) as {call_id!r}"
    return repr(requested)


def first_few(texts, separator):
    """Of many texts, the first two and the last."""
    texts = list(texts)
    if len(texts) > 5:
        texts[2:-1] = [f"... {len(texts) - 3} more ..."]
    return separator.join(texts)


def add(a, b):
    return a + b


def subtract(a, b):
    return a - b


def describe(*, name, fn, args, limit=10, **more):
    return str([name, fn, args, limit, more])


def wait(seconds: float):
    return "waited"


def ping():
    return "pong"


def ping_rounds(count):
    return [asks(wants("ping", {}, f"c{n}")) for n in range(1, count + 1)]


def tool(answer, function, description="A tool", name=""):
    name = name or function.__name__
    return answer.ToolDef(name=name, description=description, fn=trace.tool(function, name))


def run(answer, model, *functions, query="Go", **options):
    tools = [tool(answer, function) for function in functions]
    return call(answer.run_agent_loop, query, model, tools, **options)


def given(model, number):
    """The messages that the model got on its call of this number, counted from 1."""
    expect(len(model.calls), "the number of model calls").to(
        f"be at least {number}",
        lambda count: count >= number,
        hint="After a reply with tool calls, the model must be asked again." if model.calls else "",
    )
    messages = model.calls[number - 1]
    expect(messages, f"the argument of model call {number}").to(
        "be a list of dicts, each with a 'role'",
        lambda got: isinstance(got, list) and all(isinstance(m["role"], str) for m in got),
    )
    return messages


def only(message, *keys):
    """Extra keys in a message do no harm."""
    return {key: message[key] for key in keys if key in message}


def results_in(messages):
    return [only(m, "role", "tool_call_id", "content") for m in messages if m["role"] == "tool"]


def results_of(answer, calls, *functions):
    """The content that answers each call, when one reply makes them all."""
    model = Model(asks(*calls), DONE)
    run(answer, model, *functions)
    results = results_in(given(model, 2))
    expect(results, "the tool messages in model call 2").to(
        f"be {len(calls)} in number",
        lambda got: len(got) == len(calls),
        hint="Each call needs exactly one message with the role 'tool', whether it worked or not.",
    )
    ids = [requested["id"] for requested in calls]
    if all(result.get("tool_call_id") in ids for result in results):  # Order has its own check.
        results.sort(key=lambda result: ids.index(result["tool_call_id"]))
    return [result.get("content") for result in results]


def expect_opening(messages, query):
    rest = [only(m, "role", "content") for m in messages if m["role"] != "system"]
    what = "the first model call's messages, system ones aside,"
    shared = sum(m["role"] == "user" for m in rest) > 1 and rest[0].get("content") != query
    hint = "If that is an earlier run's query, build the list inside the function."
    expect(rest, what).equals([{"role": "user", "content": query}], hint if shared else "")
    expect(messages[-1]["role"], "the role of the first model call's last message").equals("user")


@rule("opening")
def test_query_opens(answer):
    """The model is first given the query, unchanged, as a user message."""
    for query, functions in [
        ("What is 2 + 2?", [add]),
        ("  Fill in {name}: 東京.\n", []),
        ("", []),
    ]:
        forget_calls()
        model = Model(DONE)
        run(answer, model, *functions, query=query)
        expect_opening(given(model, 1), query)


@rule("opening")
def test_fresh_history(answer):
    """A run knows nothing of the one before, however that one ended."""
    for script in ([*ping_rounds(1), DONE], ping_rounds(2), [ConnectionError("model is down")]):
        forget_calls()
        with suppress(ConnectionError):
            run(answer, Model(*script), ping, query="Earlier-question", max_iterations=2)
        model = Model(DONE)
        run(answer, model, ping, query="Later-question")
        expect(given(model, 1), "the second run's first messages").to(
            "hold nothing of the first run",
            lambda messages: "Earlier-question" not in repr(messages),
            hint="The messages outlived the run. Build the list inside the function.",
        )
        expect_opening(given(model, 1), "Later-question")


@rule("final-answer")
def test_plain_answer(answer):
    """A reply with no tool_calls is returned unchanged, after one model call."""
    for text in (
        "Paris.",
        "  Two\nlines: 東京.\n",
        "Error: 404 means not found.",
        "Max iterations is the name of that setting.",
        "It is " + "very " * 2500 + "long.",
    ):
        forget_calls()
        model = Model(says(text))
        got = run(answer, model, add)
        whole = "Return the reply's content, not the whole reply." if isinstance(got, dict) else ""
        expect(got).equals(text, whole)
        expect(len(model.calls), "the number of model calls").equals(1)


@rule("final-answer")
def test_falsy_tool_calls(answer):
    """A reply whose tool_calls is [] or None is an answer too."""
    for no_calls in ([], None):
        forget_calls()
        model = Model({**says("Paris."), "tool_calls": no_calls}, says("Asked again."))
        got = run(answer, model, add)
        hint = f"tool_calls={no_calls} did not end the loop. Test the value, not the key."
        expect(got).equals("Paris.", hint if len(model.calls) > 1 else "")


@rule("final-answer")
def test_empty_answer(answer):
    """An empty answer is still the answer."""
    for before in ([], [asks(wants("ping", {}), content="Let me check.")]):
        forget_calls()
        got = run(answer, Model(*before, says(""), says("Asked again.")), ping)
        expect(got).equals("", "The content '' was treated as no answer." if got else "")


@rule("final-answer")
def test_answer_after_a_tool(answer):
    """A model that asks for 2 + 2 and then answers has its answer returned."""
    model = Model(asks(wants("add", {"a": 2, "b": 2})), says("The answer is 4."))
    expect(run(answer, model, add, query="What is 2 + 2?")).equals("The answer is 4.")
    expect(len(model.calls), "the number of model calls").equals(2)


@rule("final-answer")
def test_text_beside_calls(answer):
    """Text beside tool calls does not end the loop."""
    got = run(answer, Model(asks(wants("ping", {}), content="Let me check."), DONE), ping)
    hint = "A reply that calls tools is not final, even if it has text."
    expect(got).equals("Done.", hint if got == "Let me check." else "")


@rule("tool-results")
def test_result_message(answer):
    """A tool's result goes back to the model under the call's id."""
    model = Model(asks(wants("add", {"a": 20, "b": 3}, "call_x7")), DONE)
    run(answer, model, add)
    results = results_in(given(model, 2))
    raw = any(result.get("content") == 23 for result in results)
    expect(results, "the tool messages in model call 2").equals(
        [{"role": "tool", "tool_call_id": "call_x7", "content": "23"}],
        hint="The content must be text: str(result)." if raw else "",
    )


@rule("tool-results")
def test_keyword_arguments(answer):
    """The arguments are passed by keyword, whatever their names and values."""
    calls = [
        wants("subtract", {"b": 1, "a": 10}),
        wants("describe", {"name": "007", "fn": None, "args": [0], "userId": 1}, "c2"),
        wants("ping", {}, "c3"),
        wants("wait", {"seconds": 2}, "c4"),
    ]
    got = results_of(answer, calls, subtract, describe, ping, wait)
    hint = "The values were passed by position. Use fn(**args)." if got[0] == "-9" else ""
    expect(got[0], "the content for subtract").equals("9", hint)
    expect(got[1], "the content for describe").equals("['007', None, [0], 10, {'userId': 1}]")
    expect(got[2], "the content for ping").equals("pong")
    expect(got[3], "the content for wait(seconds: float)").equals("waited")


@rule("tool-results")
def test_many_calls(answer):
    """A reply may make many calls, to a tool whose name is not its function's."""
    calls = [wants("addUp", {"a": n, "b": 100}, f"c{n}") for n in range(12)]
    tools = [tool(answer, add, "Adds", name="addUp")]
    for cap in (20, 5):
        forget_calls()
        model = Model(asks(*calls), DONE)
        call(answer.run_agent_loop, "Go", model, tools, cap)
        if cap < len(calls) and len(model.calls) == 1:
            return  # The calls were counted toward the cap, which is another rule.
        got = sorted((result.get("content") for result in results_in(given(model, 2))), key=str)
        expect(got, "the contents, sorted,").equals([str(n) for n in range(100, 112)])


@rule("tool-results")
def test_letter_case(answer):
    """Names that differ only in case are different tools."""
    tools = [tool(answer, add, name="calc"), tool(answer, subtract, name="Calc")]
    model = Model(asks(*(wants(t.name, {"a": 5, "b": 1}, t.name) for t in tools)), DONE)
    call(answer.run_agent_loop, "Go", model, tools)
    got = {r.get("tool_call_id"): r.get("content") for r in results_in(given(model, 2))}
    expect(got, "the contents by id").equals({"calc": "6", "Calc": "4"})


@rule("tool-results")
def test_any_result(answer):
    """Every result becomes str(result): 0, None, '', a dict and a long text too."""

    def echo(value):
        return value

    for group in (
        [0, None, False],
        ["", {"ok": True}],
        [0.1 + 0.2, LOG_LINE],
        [" two\nlines 晴れ ", "long " * 2500],
    ):
        forget_calls()
        calls = [wants("echo", {"value": value}, f"c{n}") for n, value in enumerate(group, 1)]
        for value, got in zip(group, results_of(answer, calls, echo), strict=True):
            hint = f"The result {value!r} was treated as no result." if not value else ""
            if got in ("null", "false", '""', '{"ok": true}'):
                hint = "That is JSON. Use str(result)."
            expect(got, "the tool message's content").equals(str(value), hint)


@rule("tool-results")
def test_order_of_results(answer):
    """Several calls in one reply are all answered, in their order."""

    def slow():
        race.first()
        return "first"

    def quick():
        race.last()
        return "third"

    calls = [wants("slow", {}, "z"), wants("ping", {}, "a"), wants("quick", {}, "m")]
    for _ in range(3):  # Threads may end in the right order by luck, but not each time.
        forget_calls()
        race, model = Overtaking(), Model(asks(*calls), DONE)
        run(answer, model, quick, ping, slow)
        got = [(r.get("tool_call_id"), r.get("content")) for r in results_in(given(model, 2))]
        expect(got, "the id and content of each tool message").equals(
            [("z", "first"), ("a", "pong"), ("m", "third")],
            hint="Only one of the reply's calls was answered." if len(got) == 1 else "",
        )

    forget_calls()
    failing = [wants("teleport", {}, "c2"), wants("add", {}, "c3")]
    model = Model(asks(wants("ping", {}), *failing, wants("ping", {}, "c4")), DONE)
    with suppress(Exception):  # Whether failed calls are answered at all is another rule.
        run(answer, model, ping, add)
    ids = [result.get("tool_call_id") for result in results_in(model.calls[-1])]
    expect(ids, "the ids answered").equals(sorted(ids, key=str), "A failed call keeps its place.")


@rule("tool-results")
def test_each_call_runs_once(answer):
    """Each call runs exactly once, even when it repeats an earlier one or its id."""
    sent = []

    def send(to):
        sent.append(to)
        return "sent"

    twice = asks(wants("send", {"to": "ops"}), wants("send", {"to": "ops"}, "c2"))
    run(answer, Model(twice, asks(wants("send", {"to": "ops"})), DONE), send)
    hint = "A repeated call is still a call: its result may differ." if 0 < len(sent) < 3 else ""
    expect(len(sent), "the number of times that send ran").equals(3, hint)


@rule("tool-results")
def test_no_retry(answer):
    """A call that raises is not tried again."""
    tries = []

    def send():
        tries.append("send")
        raise ConnectionError("line is busy")

    with suppress(ConnectionError):  # How the failure is answered is another rule.
        run(answer, Model(asks(wants("send", {})), DONE), send)
    hint = "Whether to try again is for the model to decide." if len(tries) > 1 else ""
    expect(len(tries), "the number of times that send ran").equals(1, hint)


def expect_history(model, number, replies):
    """Model call `number` got the query and these replies, each followed by its results."""
    messages = given(model, number)
    # An answer may add notes of its own, such as a system message, between the turns.
    kept = [m for m in messages if m["role"] in ("assistant", "tool") or m.get("content") == "Go"]
    roles = [m["role"] for m in kept]
    wanted = ["user"]
    for reply in replies:
        wanted += ["assistant", *["tool"] * len(reply["tool_calls"])]
    hint = ""
    if "assistant" not in roles:
        hint = "The model's own reply is missing. Append it before its results."
    elif roles.count("assistant") > len(replies):
        hint = "A reply is there twice. Append it once, not once for each call."
    expect(roles, f"the roles in model call {number}, system aside,").equals(wanted, hint)

    shown = [m for m in messages if m["role"] == "assistant"]
    for message, reply in zip(shown, replies, strict=True):
        for key in ("content", "tool_calls"):
            expect(message.get(key), f"the {key} of a reply in model call {number}").equals(
                reply[key], hint="Append the reply as it came."
            )
    expect([m["role"] for m in messages], f"the roles in model call {number}").to(
        "have nothing between a reply and its results",
        lambda got: all(
            got[n - 1] in ("assistant", "tool") for n, r in enumerate(got) if r == "tool"
        ),
    )


@rule("history")
def test_reply_is_kept(answer):
    """The second model call gets the query, the first reply and then its result."""
    for content in ("Let me add.", "", " Let me add.\n"):
        forget_calls()
        reply = asks(wants("add", {"a": 1, "b": 2}), content=content)
        model = Model(reply, DONE)
        run(answer, model, add)
        expect_history(model, 2, [reply])


@rule("history")
def test_reply_with_two_calls(answer):
    """A reply with two calls appears once, ahead of both results."""
    reply = asks(wants("ping", {}), wants("add", {"a": 1, "b": 2}, "c2"), content="Both.")
    model = Model(reply, DONE)
    run(answer, model, add, ping)
    expect_history(model, 2, [reply])


@rule("history")
def test_repeated_reply(answer):
    """A reply that repeats an earlier one is kept too."""
    reply = asks(wants("ping", {}))
    model = Model(reply, reply, DONE)
    run(answer, model, ping)
    expect_history(model, 3, [reply, reply])


@rule("history")
def test_empty_result_is_kept(answer):
    """An empty result is still there in later rounds."""
    replies = [asks(wants("add", {"a": "", "b": ""})), asks(wants("ping", {}, "c2"))]
    model = Model(*replies, DONE)
    run(answer, model, add, ping)
    if results_in(given(model, 2)):  # Whether it is sent at all is another rule.
        expect_history(model, 3, replies)


@rule("history")
def test_long_history(answer):
    """Nothing is dropped or changed as the rounds go by."""
    replies = [
        asks(wants("add", {"a": n, "b": 100}, f"c{n}"), content=f"Step {n}.") for n in range(1, 12)
    ]
    model = Model(*replies, DONE)
    run(answer, model, add, max_iterations=20)
    for number in (3, 12):
        expect_history(model, number, replies[: number - 1])
    first_seen = [results_in(given(model, number))[-1:] for number in range(2, 13)]
    for result, seen in zip(results_in(given(model, 12)), first_seen, strict=True):
        expect([result], "an earlier result in model call 12").equals(seen)


@rule("tool-errors")
def test_unknown_tool(answer):
    """An unknown tool is answered with an error that names it."""
    for name, functions in [
        ("teleport", [add]),
        ("sub", [subtract]),
        ("Ping", [ping]),
        ("ping", []),
        ("天気", [add]),
    ]:
        forget_calls()
        [got] = results_of(answer, [wants(name, {})], *functions)
        expect(got, "the tool message's content").starts_with("Error: unknown tool").contains(
            name, hint=escape_hint(got)
        )


@rule("tool-errors")
def test_tool_of_an_earlier_run(answer):
    """A tool of an earlier run is unknown in the next."""
    run(answer, Model(*ping_rounds(1), DONE), ping)
    [got] = results_of(answer, [wants("ping", {})], add)
    hint = "The tools outlived the run. Build the table inside the function."
    expect(got, "the tool message's content").starts_with(
        "Error: unknown tool", hint if got == "pong" else ""
    )


@rule("tool-errors")
def test_bad_arguments(answer):
    """A missing, unexpected or misnamed argument is answered with an error."""
    for args in ({"a": 1}, {"a": 1, "b": 2, "c": 3}, {"x": 1, "y": 2}):
        forget_calls()
        [got] = results_of(answer, [wants("add", args)], add)
        expect(got, "the tool message's content").starts_with("Error")


class QuotaError(Exception):
    pass


@rule("tool-errors")
def test_tool_raises(answer):
    """Whatever Exception a tool raises is answered with its message."""
    for kind in (ValueError, KeyError, TypeError, AttributeError, QuotaError):
        forget_calls()

        def fail(kind=kind):
            raise kind("disk is full")

        fail.__name__ = fail.__qualname__ = f"raises_{kind.__name__}"
        [got] = results_of(answer, [wants(fail.__name__, {})], fail)
        mistaken = "unknown tool" in str(got)
        expect(got, "the tool message's content").starts_with("Error").contains(
            "disk is full",
            hint="The tool's own exception was taken for a failed look-up." if mistaken else "",
        )


@rule("tool-errors")
def test_odd_exceptions(answer):
    """An exception may have no arguments, several, or a message of several lines."""

    def raises_bare():
        raise TimeoutError

    def raises_errno():
        raise OSError(28, "disk is full")

    lines = ["bad date", "a long second line, " * 70 + "and its end"]

    def raises_two_lines():
        raise ValueError("\n".join(lines))

    [got] = results_of(answer, [wants("raises_bare", {})], raises_bare)
    expect(got, "the tool message's content").starts_with("Error")
    forget_calls()
    [got] = results_of(answer, [wants("raises_errno", {})], raises_errno)
    expect(got, "the tool message's content").starts_with("Error").contains("disk is full")
    forget_calls()
    [got] = results_of(answer, [wants("raises_two_lines", {})], raises_two_lines)
    expect(got, "the tool message's content").contains(*lines)


@rule("tool-errors")
def test_loop_goes_on(answer):
    """After failed calls, the other calls and the loop go on."""

    def crash():
        raise RuntimeError("disk is full")

    first = asks(wants("teleport", {}), wants("crash", {}, "c2"), wants("ping", {}, "c3"))
    again = [asks(wants("crash", {}, f"c{n}")) for n in (4, 5, 6)]
    model = Model(first, *again, DONE)
    got = run(answer, model, crash, ping, max_iterations=9)
    results = {r.get("tool_call_id"): r.get("content") for r in results_in(given(model, 2))}
    expect(sorted(results, key=str), "the ids answered in model call 2").equals(
        ["c1", "c2", "c3"], hint="Each call needs its message, whether it worked or not."
    )
    expect(results["c3"], "the content for ping").equals("pong")
    replies = [m.get("tool_calls") for m in given(model, 2) if m["role"] == "assistant"]
    for calls in filter(None, replies):  # Whether the reply is kept at all is another rule.
        expect(calls, "the reply's tool_calls, failed ones too,").equals(first["tool_calls"])
    expect(got).equals("Done.")


@rule("tool-errors")
def test_model_failure(answer):
    """An exception from the model itself reaches the caller."""
    for before, kind in [
        ([], ConnectionError),
        (ping_rounds(1), ValueError),
        ([], TimeoutError),
        ([], KeyError),
    ]:
        forget_calls()
        with expect_raises(kind, hint="Keep llm(messages) outside the try block."):
            run(answer, Model(*before, kind("model is down"), DONE), ping)


def expect_capped(model, got, cap):
    extra = "The model was called once too often." if len(model.calls) == cap + 1 else ""
    expect(len(model.calls), "the number of model calls").equals(cap, extra)
    expect(got).starts_with("Max iterations")


@rule("iteration-cap")
def test_cap(answer):
    """A model that always asks for a tool is called max_iterations times."""
    for cap in (3, 1, 0, 26):
        forget_calls()
        model = Model(*ping_rounds(cap + 1))
        expect_capped(model, run(answer, model, ping, max_iterations=cap), cap)


@rule("iteration-cap")
def test_default_cap(answer):
    """By default the cap is 5, and text beside the last calls is no answer."""
    model = Model(asks(wants("ping", {}), content="Still working."))
    expect_capped(model, run(answer, model, ping), 5)


@rule("iteration-cap")
def test_answer_on_the_last_call(answer):
    """An answer on the last permitted call counts."""
    for cap, last in [(1, DONE), (3, DONE), (2, says(""))]:
        forget_calls()
        got = run(answer, Model(*ping_rounds(cap - 1), last), ping, max_iterations=cap)
        hint = "The cap was reported although the model had an answer in time."
        expect(got).equals(last["content"], hint if str(got).startswith("Max iterations") else "")


@rule("iteration-cap")
def test_cap_counts_model_calls(answer):
    """The cap counts model calls, not tool calls."""
    many = asks(*(wants("ping", {}, f"c{n}") for n in (1, 2, 3)))
    expect(run(answer, Model(many, DONE), ping, max_iterations=2)).equals("Done.")


@rule("iteration-cap")
def test_failed_rounds_count(answer):
    """A round whose calls fail counts toward the cap."""
    model = Model(asks(wants("teleport", {})))
    with suppress(LookupError, AttributeError):  # How an unknown tool is answered is another rule.
        run(answer, model, ping, max_iterations=2)
    expect(len(model.calls), "the number of model calls").to(
        "be at least 1 and at most 2", lambda count: 1 <= count <= 2
    )


@rule("tool-briefing")
def test_briefing(answer):
    """Every model call has system messages with each tool's name and description."""
    for tools in (
        {ping: "Says whether the host is up", subtract: "Takes b from a"},
        {ping: "Measures the round trip.\nGives milliseconds. " + "Use it often. " * 70 + "Done."},
    ):
        model = Model(*ping_rounds(1), DONE)
        call(answer.run_agent_loop, "Go", model, [tool(answer, *entry) for entry in tools.items()])
        for number in (1, 2):
            system = [str(m.get("content")) for m in given(model, number) if m["role"] == "system"]
            lines = "\n".join(tools.values()).splitlines()  # An answer may indent or quote them.
            expect("\n".join(system), f"the system text in model call {number}").contains(
                *(function.__name__ for function in tools), *lines
            )
    expect(repr(given(model, 1)), "the second run's first messages").lacks("Takes b from a")


@rule("tool-briefing")
def test_briefing_by_name(answer):
    """A tool is named as it is spelt, even if its description is empty."""
    model = Model(DONE)
    call(answer.run_agent_loop, "Go", model, [answer.ToolDef("checkHost", "", ping)])
    system = [str(m.get("content")) for m in given(model, 1) if m["role"] == "system"]
    expect("\n".join(system), "the system text in model call 1").contains("checkHost")


@rule("wire-shapes")
def test_no_final_content(answer):
    """A final content that is None or missing gives ''."""
    for reply in (says(None), {"role": "assistant"}):
        forget_calls()
        got = run(answer, Model(reply), ping)
        hint = "get('content', '') still gives None when the key is there with that value."
        expect(got).equals("", hint if got is None and "content" in reply else "")


@rule("wire-shapes")
def test_args_as_json(answer):
    """Arguments may come as a JSON string."""

    def pair(a, b):
        return [a, b]

    calls = [wants("pair", '{"b": null, "a": "Oslo"}'), wants("ping", "{}", "c2")]
    expect(results_of(answer, calls, pair, ping), "the contents").equals(["['Oslo', None]", "pong"])


@rule("wire-shapes")
def test_no_args(answer):
    """Missing or None args mean no arguments."""
    calls = [{"id": "c1", "name": "ping"}, wants("ping", None, "c2")]
    expect(results_of(answer, calls, ping), "the contents").equals(["pong", "pong"])


@rule("wire-shapes")
def test_broken_args(answer):
    """A string that does not parse is answered with an error, and the tool does not run."""
    runs = []

    def wipe(folder="everything"):
        runs.append(folder)

    [got] = results_of(answer, [wants("wipe", '{"folder": "tm')], wipe)
    expect(runs, "the folders that wipe ran on").equals(
        [], "Broken arguments are not no arguments."
    )
    expect(got, "the tool message's content").starts_with("Error")


@rule("wire-shapes")
def test_no_name(answer):
    """A call with no name is an unknown tool."""
    [got] = results_of(answer, [{"id": "c1", "args": {}}], ping)
    expect(got, "the tool message's content").starts_with("Error: unknown tool")
