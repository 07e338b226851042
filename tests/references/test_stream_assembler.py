"""The stream-assembler reference and each SDK's own accumulator, on the same bytes."""

import json
from itertools import pairwise

import anthropic
import httpx2
import openai
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_drills_solutions.c20_stream_assembler import BrokenStream, StreamedReply, assemble_stream

QUESTION = {"model": "a-model", "max_tokens": 99, "messages": [{"role": "user", "content": "Hi"}]}

texts = st.text('a é東🌧"\\\n\r\u2028:', max_size=8)
inputs = st.lists(st.dictionaries(texts, texts | st.integers(), max_size=2), max_size=3)
seeded = settings(max_examples=25, derandomize=True, deadline=None, database=None)


def split(data, whole):
    cuts = data.draw(st.lists(st.integers(0, len(whole)), max_size=20))
    return [whole[start:end] for start, end in pairwise([0, *sorted(cuts), len(whole)])]


def as_json(value):
    return json.dumps(value, ensure_ascii=False)


def chunks_of(data, stream):
    line_end = data.draw(st.sampled_from(["\n", "\r\n", "\r"]))
    return split(data, f": hello\n\n{stream}".replace("\n", line_end).encode())


def client_of(kind, chunks):
    def respond(request):
        headers = {"content-type": "text/event-stream"}
        return httpx2.Response(200, headers=headers, content=iter(chunks))

    return kind(api_key="none", http_client=httpx2.Client(transport=httpx2.MockTransport(respond)))


def event(kind, **fields):
    return f"event: {kind}\ndata: {as_json({'type': kind, **fields})}\n\n"


def block(index, opening, deltas):
    return (
        event("content_block_start", index=index, content_block=opening)
        + "".join(event("content_block_delta", index=index, delta=delta) for delta in deltas)
        + event("content_block_stop", index=index)
    )


START = event(
    "message_start",
    message={"role": "assistant", "content": [], "usage": {"input_tokens": 1, "output_tokens": 1}},
)


@seeded
@given(st.data(), texts, inputs)
def test_it_agrees_with_anthropics_accumulator(data, text, inputs):
    deltas = [{"type": "text_delta", "text": piece} for piece in split(data, text)]
    stream = START + event("ping") + block(0, {"type": "text", "text": ""}, deltas)
    for index, given_input in enumerate(inputs, start=1):
        kind = data.draw(st.sampled_from(["tool_use", "server_tool_use"]))
        fragments = split(data, as_json(given_input) if given_input else "")
        deltas = [{"type": "input_json_delta", "partial_json": part} for part in fragments]
        opening = {"type": kind, "id": f"t{index}", "name": "web_search", "input": {}}
        stream += block(index, opening, deltas)
    stream += event("message_delta", delta={"stop_reason": "tool_use"}, usage={"output_tokens": 9})
    chunks = chunks_of(data, stream + event("message_stop"))

    with client_of(anthropic.Anthropic, chunks).messages.stream(**QUESTION) as theirs:
        their_pieces = list(theirs.text_stream)
        message = theirs.get_final_message()
    calls = [
        {"id": part.id, "name": part.name, "input": part.input}
        for part in message.content
        if part.type == "tool_use"
    ]
    pieces = []
    assert assemble_stream(chunks, pieces.append) == StreamedReply(text, calls, message.stop_reason)
    assert pieces == their_pieces


def chat_event(*choices):
    chunk = {"id": "c1", "object": "chat.completion.chunk", "choices": choices}
    return f"data: {as_json(chunk)}\n\n"


def chat_delta(reason=None, **delta):
    return chat_event({"index": 0, "delta": delta, "finish_reason": reason})


@seeded
@given(st.data(), texts, inputs)
def test_it_agrees_with_openais_accumulator(data, text, inputs):
    stream = chat_delta(role="assistant", content=None)
    stream += "".join(chat_delta(content=piece) for piece in split(data, text))
    for index, given_input in enumerate(inputs):
        function = {"name": "weather", "arguments": ""}
        opening = {"index": index, "id": f"t{index}", "type": "function", "function": function}
        stream += chat_delta(tool_calls=[opening])
        for part in split(data, as_json(given_input)):
            stream += chat_delta(tool_calls=[{"index": index, "function": {"arguments": part}}])
    chunks = chunks_of(data, stream + chat_delta("tool_calls") + chat_event() + "data: [DONE]\n\n")

    with client_of(openai.OpenAI, chunks).chat.completions.stream(**QUESTION) as theirs:
        [choice] = theirs.get_final_completion().choices
    calls = [
        {"id": call.id, "name": call.function.name, "input": json.loads(call.function.arguments)}
        for call in choice.message.tool_calls or []
    ]
    wanted = StreamedReply(choice.message.content, calls, choice.finish_reason)
    assert assemble_stream(chunks) == wanted


def test_an_error_event_stops_it_and_both_sdks():
    error = event("error", error={"type": "overloaded_error", "message": "Overloaded"}).encode()

    with pytest.raises(BrokenStream, match="Overloaded"):
        assemble_stream([error])
    with pytest.raises(anthropic.APIError, match="Overloaded"):
        list(client_of(anthropic.Anthropic, [error]).messages.create(**QUESTION, stream=True))
    with pytest.raises(openai.APIError, match="Overloaded"):
        list(client_of(openai.OpenAI, [error]).chat.completions.create(**QUESTION, stream=True))


def test_an_error_in_openais_form_has_no_type_and_stops_it_too():
    error = b'data: {"error": {"message": "Overloaded", "type": "server_error"}}\n\n'

    with pytest.raises(BrokenStream, match="Overloaded"):
        assemble_stream([error])
    with pytest.raises(openai.APIError, match="Overloaded"):
        list(client_of(openai.OpenAI, [error]).chat.completions.create(**QUESTION, stream=True))


@pytest.mark.parametrize(
    "fields",
    [
        {"error": {"message": "A search failed."}},
        {"delta": {"type": "text_delta", "text": "No"}, "index": 0},
        {"delta": {"stop_reason": "refusal"}},
        {"content_block": {"type": "tool_use", "id": "t1", "name": "clock"}, "index": 1},
        {"choices": [{"delta": {"content": "No"}}]},
    ],
)
def test_a_new_type_of_event_is_ignored_whatever_its_fields_as_the_sdk_ignores_it(fields):
    stream = START + block(0, {"type": "text", "text": ""}, [{"type": "text_delta", "text": "Hi"}])
    stream += event("message_delta", delta={"stop_reason": "end_turn"}, usage={"output_tokens": 9})
    chunks = [(stream + event("news", **fields) + event("message_stop")).encode()]

    with client_of(anthropic.Anthropic, chunks).messages.stream(**QUESTION) as theirs:
        message = theirs.get_final_message()

    assert ([part.text for part in message.content], message.stop_reason) == (["Hi"], "end_turn")
    assert assemble_stream(chunks) == StreamedReply("Hi", [], "end_turn")
