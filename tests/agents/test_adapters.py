"""The adapters, through the real SDKs, against servers that refuse what the services refuse."""

import json
import socket
import threading

import pytest

from agent_drills.agents.errors import ModelError, ModelTimeout
from agent_drills.agents.model import Request, ToolSpec, Usage, assistant_message
from agent_drills.agents.models import notice_for, open_model
from agent_drills.errors import DrillsError
from support.loopback import Response
from support.model_servers import ALL_WIRES, WIRES, Fail, Hang, Say, serve

both_wires = pytest.mark.parametrize("wire", WIRES)
every_wire = pytest.mark.parametrize("wire", ALL_WIRES)

SCHEMA = {"type": "object", "properties": {"a": {"type": "number"}}, "required": ["a"]}
TOOLS = [ToolSpec("double", "Twice a number.", SCHEMA)]
HELLO = {"role": "user", "content": "Hello"}
CALL = assistant_message(tool_calls=[{"id": "c1", "name": "double", "args": {"a": 1}}])
RESULT = {"role": "tool", "tool_call_id": "c1", "content": "2"}


def ask(server, messages=(HELLO,), **settings):
    return open_model(server.model_name, server.url).complete(Request(messages, TOOLS, **settings))


def answered(reply):
    results = [{**RESULT, "tool_call_id": call["id"]} for call in reply.tool_calls]
    return [HELLO, json.loads(json.dumps(reply.message)), *results]


@every_wire
def test_several_calls_in_a_turn_go_there_and_back(wire):
    calls = [("double", {"a": 1}), ("double", {"a": "é"})]
    with serve(wire, [Say("Let me see.", calls), Say("Done.")]) as server:
        first = ask(server)
        second = ask(server, [*answered(first), {"role": "user", "content": "Go on."}])
    assert [(call["name"], call["args"]) for call in first.tool_calls] == calls
    assert (first.text, first.stop) == ("Let me see.", "tool_use")
    assert (second.message, second.stop) == (assistant_message("Done."), "end_turn")


def test_schemas_and_system_messages_go_where_each_wire_wants_them():
    messages = [{"role": "system", "content": "Be brief."}, HELLO]
    with serve("anthropic", [Say("Hi")]) as claude, serve("openai", [Say("Hi")]) as gpt:
        ask(claude, messages)
        ask(gpt, messages)
    named = {"name": "double", "description": "Twice a number."}
    assert claude.requests[0]["tools"] == [{**named, "input_schema": SCHEMA}]
    assert claude.requests[0]["system"] == "Be brief."
    assert gpt.requests[0]["tools"][0]["function"] == {**named, "parameters": SCHEMA}
    assert gpt.requests[0]["messages"] == messages


@every_wire
def test_cached_tokens_are_counted_once(wire):
    with serve(wire, [Say("Hi", input_tokens=30, output_tokens=5, cached_tokens=70)]) as server:
        assert ask(server).usage == Usage(30, 5, cache_read_tokens=70)


@every_wire
def test_thinking_is_no_part_of_the_text_but_is_sent_back(wire):
    with serve(wire, [Say("", [("double", {"a": 1})], thinking="Hmm."), Say("2")]) as server:
        first = ask(server, reasoning=True)
        ask(server, answered(first), reasoning=True)
    assert first.text == ""
    assert "Hmm." in json.dumps(server.requests[1])


@pytest.mark.parametrize(
    ("model", "reasoning", "max_tokens", "thinking", "effort"),
    [
        ("claude-haiku-4-5", True, 4096, {"type": "enabled", "budget_tokens": 2048}, None),
        ("claude-haiku-4-5-20251001", True, 1025, {"type": "enabled", "budget_tokens": 1024}, None),
        ("claude-haiku-4-5", True, 1024, None, None),
        ("claude-haiku-4-5", False, 4096, None, None),
        ("claude-sonnet-4-6", True, 4096, {"type": "adaptive"}, "high"),
        ("claude-sonnet-4-6", False, 4096, None, None),
        ("claude-opus-5", True, 4096, {"type": "adaptive"}, "high"),
        ("claude-opus-5-5", False, 4096, None, "low"),
    ],
)
def test_claude_is_asked_to_think_as_its_generation_wants(
    model, reasoning, max_tokens, thinking, effort
):
    with serve("anthropic", [Say("Hi")], model) as server:
        ask(server, reasoning=reasoning, max_tokens=max_tokens)
    (body,) = server.requests
    assert (body.get("thinking"), body.get("output_config", {}).get("effort")) == (thinking, effort)


@every_wire
@pytest.mark.parametrize("stop", ["max_tokens", "refusal", "a_new_reason"])
def test_an_unfinished_reply_keeps_its_reason_and_loses_its_calls(wire, stop):
    cut_off = Say("So", [("double", '{"a": 1')], thinking="Hmm.", stop=stop)
    with serve(wire, [cut_off, Say("On")]) as server:
        reply = ask(server)
        assert (reply.text, reply.tool_calls, reply.stop) == ("So", [], stop)
        assert ask(server, [HELLO, reply.message, HELLO]).text == "On"


@pytest.mark.parametrize("text", ['{"a": ', "[1]", "null", "[" * 5000], ids=lambda t: t[:6])
def test_malformed_arguments_stay_text_and_the_history_stays_valid(text):
    with serve("openai", [Say(calls=[("double", text)]), Say("Sorry.")]) as server:
        reply = ask(server)
        assert reply.tool_calls[0]["args"] == text
        assert ask(server, answered(reply)).text == "Sorry."


def test_a_lax_server_with_no_ids_usage_or_proper_reason_is_understood():
    message = {"tool_calls": [{"function": {"name": "double", "arguments": ""}}] * 2}
    body = {"choices": [{"message": message, "finish_reason": "stop"}]}
    with serve("openai", [Response(body)]) as server:
        reply = ask(server)
    assert (reply.stop, reply.tool_calls[0]["args"]) == ("tool_use", {})
    assert len({call["id"] for call in reply.tool_calls}) == 2
    assert reply.usage.total > 0


@every_wire
def test_half_an_emoji_can_stay_in_the_history(wire):
    with serve(wire, [Say("\ud83d", [("double", {"a": "\ud83d"})]), Say("Hi")]) as server:
        assert ask(server, answered(ask(server))).text == "Hi"


@every_wire
def test_an_empty_reply_can_stay_in_the_history(wire):
    with serve(wire, [Say(""), Say("Hi")]) as server:
        assert ask(server, [HELLO, ask(server).message, HELLO]).text == "Hi"


@both_wires
@pytest.mark.parametrize(
    "history",
    [[HELLO, RESULT], [HELLO, CALL, HELLO], [HELLO, CALL, HELLO, RESULT]],
    ids=["result without call", "call without result", "message between them"],
)
def test_the_servers_refuse_a_call_parted_from_its_result(wire, history):
    with serve(wire, [Say("Hi")]) as server, pytest.raises(ModelError, match=r"refused.*400.*tool"):
        ask(server, history)


def test_the_server_refuses_thinking_that_is_dropped_or_follows_a_changed_message():
    with serve("anthropic", [Say(calls=[("double", {"a": 1})], thinking="Hmm.")]) as server:
        _, reply, result = answered(ask(server))
        with pytest.raises(ModelError, match="bound to another conversation"):
            ask(server, [{"role": "user", "content": "A summary"}, reply, result])
        del reply["provider"]
        with pytest.raises(ModelError, match="thinking was dropped"):
            ask(server, [HELLO, reply, result])


@every_wire
def test_passing_faults_are_retried(wire):
    with serve(wire, [Fail(429), Fail(500), Say("At last.")]) as server:
        assert ask(server).text == "At last."


@every_wire
@pytest.mark.parametrize(
    ("status", "words"), [(401, "key"), (404, "model's name"), (429, "rate limit"), (500, "failed")]
)
def test_a_lasting_fault_is_one_line_without_the_key(wire, status, words, monkeypatch):
    monkeypatch.setenv("DRILLS_API_KEY", "made-up-key")
    script = [Fail(status, "No good:\nmade-up-key")] * 3
    with serve(wire, script) as server, pytest.raises(ModelError, match=words) as caught:
        ask(server)
    assert str(caught.value).endswith(f"(HTTP {status}): No good: [key]")
    assert "made-up-key" in str(server.headers[0])


@every_wire
@pytest.mark.parametrize(
    "response",
    [
        Response("<html>A login page</html>"),
        Response({"choices": [], "content": None}),
        Response('{"id": "cut o', headers={"Content-Type": "application/json"}),
    ],
    ids=["html", "other json", "broken json"],
)
def test_what_is_no_reply_is_named_as_such(wire, response):
    with serve(wire, [response]) as server, pytest.raises(ModelError, match="not a model's reply"):
        ask(server)


@every_wire
@pytest.mark.parametrize("step", [Hang(), Fail(429, retry_after_ms=50_000)], ids=["hang", "wait"])
def test_the_time_limit_covers_retries_too(wire, step):
    with serve(wire, lambda body: step) as server, pytest.raises(ModelTimeout):
        ask(server, timeout=0.1)


@every_wire
def test_no_retry_is_sent_after_the_time_limit(wire):
    with serve(wire, lambda body: Hang()) as server:
        before = set(threading.enumerate())
        with pytest.raises(ModelTimeout):
            ask(server, timeout=0.1)
        for thread in set(threading.enumerate()) - before:
            if thread.name == "deadline":
                thread.join(30)
        assert len(server.requests) <= 1


@both_wires
def test_a_dead_server_is_one_line(wire):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(ModelError, match=f"cannot be reached at {place}"):
            open_model(f"{wire}:any", f"http://{place}").complete(Request([HELLO]))


@pytest.mark.parametrize(
    ("name", "url", "words"),
    [
        ("anthropic:any", None, "set ANTHROPIC_API_KEY"),
        ("openai:any", None, "set OPENAI_API_KEY"),
        ("openai:any", "localhost:8080", "must be a web address"),
        ("openai:any", "http://localhost:port", "must be a web address"),
        ("openai:", None, "There is no model"),
        ("gpt-5", None, "Use offline, anthropic:NAME or openai:NAME"),
        ("offline", "http://localhost:8080", "add --model"),
    ],
)
def test_wrong_settings_are_refused_before_any_request(name, url, words):
    with pytest.raises(DrillsError, match=words):
        open_model(name, url)


def test_a_key_pasted_with_a_line_break_is_not_printed(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key\n")
    with pytest.raises(DrillsError, match=r"^OPENAI_API_KEY holds a character that no key has"):
        open_model("openai:any")


def test_openai_itself_gets_the_responses_api_and_stores_nothing():
    with serve("responses", [Say("Hi")] * 2) as server:
        for url in (None, "https://eu.api.openai.com/v1"):
            assert open_model(server.model_name, url).complete(Request([HELLO], TOOLS)).text == "Hi"
    assert [headers["Host"] for headers in server.headers] == [
        "api.openai.com",
        "eu.api.openai.com",
    ]
    assert server.requests[0]["store"] is False
    assert server.requests[0]["tools"][0]["parameters"] == SCHEMA


@pytest.mark.parametrize(
    ("model", "reasoning", "effort"),
    [("gpt-6.2-sol", False, "low"), ("gpt-6.2-sol", True, "high"), ("gpt-4.1", False, None)],
)
def test_openai_is_asked_to_think_as_its_generation_wants(model, reasoning, effort):
    with serve("responses", [Say("Hi")], model) as server:
        ask(server, reasoning=reasoning)
    assert server.requests[0].get("reasoning", {}).get("effort") == effort


@pytest.mark.parametrize("stop", ["end_turn", "max_tokens"])
def test_reasoning_that_nothing_follows_is_not_sent_back(stop):
    with serve("responses", [Say(thinking="Hmm.", stop=stop), Say("Hi")]) as server:
        assert ask(server, [HELLO, ask(server).message, HELLO]).text == "Hi"


def test_the_responses_server_refuses_a_call_or_reasoning_that_stands_alone():
    with serve("responses", [Say(calls=[("double", {"a": 1})], thinking="Hmm.")]) as server:
        _, reply, result = answered(ask(server))
        thought, call = reply["provider"]["openai_responses"]
        for items, rest, words in [
            ([thought], [], "needs its following item"),
            ([call], [result], "needs its reasoning"),
            ([thought, call], [], "no tool output"),
        ]:
            with pytest.raises(ModelError, match=words):
                ask(server, [HELLO, reply | {"provider": {"openai_responses": items}}, *rest])


def test_a_response_that_failed_with_status_200_is_an_error():
    body = {"model": "m", "status": "failed", "error": {"message": "Overloaded."}, "output": []}
    with serve("responses", [Response(body)]) as server, pytest.raises(ModelError, match="Overl"):
        ask(server)


def test_another_server_gets_the_limit_that_ollama_reads():
    with serve("openai", [Say("Hi")]) as server:
        ask(server, max_tokens=50)
    assert server.requests[0]["max_tokens"] == 50


def test_a_gateway_that_refuses_that_name_gets_the_newer_one_from_then_on():
    refusal = {"error": {"message": "No.", "param": "max_tokens", "code": "unsupported_parameter"}}

    def gateway(body):
        return Response(refusal, 400) if "max_tokens" in body else Say("Hi")

    with serve("openai", gateway) as server:
        model = open_model(server.model_name, server.url)
        assert [model.complete(Request([HELLO])).text for _ in range(2)] == ["Hi", "Hi"]
    assert [body.get("max_completion_tokens") for body in server.requests] == [None, 4096, 4096]


def test_a_user_of_ollama_is_told_how_to_raise_its_context(monkeypatch):
    assert "OLLAMA_CONTEXT_LENGTH" in notice_for("openai:m", "http://localhost:11434/v1")
    assert notice_for("openai:m", "http://localhost:8080/v1") == notice_for("openai:m") == ""
    monkeypatch.setenv("OPENAI_BASE_URL", "http://localhost:11434/v1")
    assert "OLLAMA_CONTEXT_LENGTH" in notice_for("openai:m")
