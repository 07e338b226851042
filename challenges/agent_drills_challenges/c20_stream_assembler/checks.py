"""Checks for the stream assembler. Only the rules about splitting give an event in pieces."""

import json

from agent_drills.checking import call, expect, expect_raises, forget_calls, rule, trace


class Stream:
    """Chunks that can be read once. A call shows `label`, and the trace shows each chunk."""

    def __init__(self, chunks, label):
        self.read = 0
        self._chunks = iter(chunks)
        self._label = label

    def __iter__(self):
        return self

    def __next__(self):
        self.read += 1
        chunk = next(self._chunks)
        trace.said(chunk, by="stream")
        return chunk

    def __repr__(self):
        return f"<{self._label}>"


def start(index, kind, **fields):
    block = {"type": kind, **fields}
    return {"type": "content_block_start", "index": index, "content_block": block}


def delta(index, kind, **fields):
    return {"type": "content_block_delta", "index": index, "delta": {"type": kind, **fields}}


def stop(index):
    return {"type": "content_block_stop", "index": index}


def text(index, *pieces):
    deltas = [delta(index, "text_delta", text=piece) for piece in pieces]
    return [start(index, "text", text=""), *deltas, stop(index)]


def tool(index, name, *fragments, kind="tool_use"):
    deltas = [delta(index, "input_json_delta", partial_json=fragment) for fragment in fragments]
    return [start(index, kind, id=f"t{index}", name=name, input={}), *deltas, stop(index)]


def message(*events, reason="end_turn"):
    return [
        {"type": "message_start", "message": {"content": [], "stop_reason": None}},
        *events,
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 9}},
        {"type": "message_stop"},
    ]


def encoded(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()


def stream_of(events, label):
    return Stream(map(encoded, events), label)


def assemble(answer, events, label):
    forget_calls()
    return call(answer.assemble_stream, stream_of(events, label))


def expect_reply(reply, **wanted):
    for name, value in wanted.items():
        expect(reply).to("be a StreamedReply", lambda got, name=name: hasattr(got, name))
        expect(getattr(reply, name), f"the reply's {name}").equals(value)


def called(index, name, **arguments):
    return {"id": f"t{index}", "name": name, "input": arguments}


def expect_events(answer, chunks, wanted, hint=""):
    forget_calls()
    events = call(answer.read_sse, chunks)
    expect(events).to("be something to loop over", iter)
    expect(list(events), "the events").equals(wanted, hint)


def expect_any_split(answer, data, wanted):
    for cut in range(len(data) + 1):
        expect_events(answer, [data[:cut], data[cut:]], wanted)
    expect_events(answer, [bytes([byte]) for byte in data], wanted)


def expect_broken(answer, events, label):
    with expect_raises(answer.BrokenStream):
        try:
            assemble(answer, events, label)
        except answer.BrokenStream as error:
            said = str(error)
            raise
    return expect(said, "the error's message")


@rule("events")
def test_events(answer):
    """Each event gives its data, with either line end."""
    expect_events(answer, [b"data: one\n\ndata: two\n\n"], ["one", "two"])
    expect_events(answer, [b"data: one\r\n\r\ndata: two\r\n\n"], ["one", "two"])
    expect_events(answer, [], [])


@rule("events")
def test_data_as_sent(answer):
    """Only one leading space is dropped. Colons, other spaces and empty data stay."""
    for line, wanted in [(b"data:a", "a"), (b"data:  a ", " a "), (b"data: data: 1", "data: 1")]:
        expect_events(answer, [line + b"\n\n"], [wanted])
    expect_events(answer, [b"data:\ta\n\n"], ["\ta"])
    expect_events(answer, [b"data:\n\n"], [""])


@rule("events")
def test_any_data(answer):
    """To read_sse no data is special, and none is too long."""
    expect_events(answer, [b"data: [DONE]\n\ndata: more\n\n"], ["[DONE]", "more"])
    expect_events(answer, [b"data: " + b"a" * 10_000 + b"z\n\n"], ["a" * 10_000 + "z"])


@rule("events")
def test_several_lines(answer):
    """The data lines of one event are joined by a line break."""
    expect_events(answer, [b"data: a\nid: 1\ndata:\n: hello\ndata: b\n\n"], ["a\n\nb"])
    expect_events(answer, [b"data:\ndata: a\ndata:\n\n"], ["\na\n"])


@rule("events")
def test_other_lines(answer):
    """Comments, other fields, spare blank lines and events with no data give nothing."""
    data = b"\n: data: no\n\nevent: ping\n\n\ndatabase: x\nevent: a\ndata: yes\n\n\n"
    expect_events(answer, [data], ["yes"])


@rule("events")
def test_lines_as_sent(answer):
    """The name `data` must be spelt exactly, and a line of spaces is not blank."""
    expect_events(answer, [b"Data: no\n data: no\ndata : no\ndata: yes\n\n"], ["yes"])
    expect_events(answer, [b"data: a\n \ndata: b\n\n"], ["a\nb"])


@rule("events")
def test_only_line_ends(answer):
    """Unicode's other line separators are part of the data."""
    data = "a\u2028b\x85c"
    hint = "str.splitlines() splits at more than \\n and \\r\\n."
    expect_events(answer, [f"data: {data}\n\n".encode()], [data], hint)


@rule("events")
def test_unfinished(answer):
    """An event that no blank line ends is dropped."""
    for rest in (b"data: tw", b"data: two\n"):
        expect_events(answer, [b"data: one\n\n" + rest], ["one"])


@rule("any-split")
def test_split_lines(answer):
    """A chunk may end anywhere in a line, or between \\r and \\n."""
    expect_any_split(answer, b"data: a\n\ndata: b\r\ndata: c\r\n\r\n", ["a", "b\nc"])


@rule("any-split")
def test_split_characters(answer):
    """A chunk may end inside a character."""
    expect_any_split(answer, "data: é東🌧\n\n".encode(), ["é東🌧"])


@rule("any-split")
def test_empty_chunk(answer):
    """An empty chunk is not the end of anything."""
    expect_events(answer, [b"data: a\r", b"", b"\n", b"", b"data: b\n\n"], ["a\nb"])


@rule("any-split")
def test_split_reply(answer):
    """A whole reply is the same in one chunk as in chunks of 3 bytes."""
    data = b"".join(map(encoded, message(*text(0, "東京", "🌧"))))
    for size in (len(data), 3):
        forget_calls()
        chunks = [data[n : n + size] for n in range(0, len(data), size)]
        reply = call(answer.assemble_stream, Stream(chunks, f"a reply in chunks of {size} bytes"))
        expect(getattr(reply, "text", None), "the reply's text").contains("東京🌧")


@rule("text")
def test_text(answer):
    """The pieces of all text blocks are joined as they are."""
    events = message(*text(0, "Ha", "Ha", " "), *text(1, "ha\n"))
    reply = assemble(answer, events, "the pieces 'Ha', 'Ha', ' ' and, in a second block, 'ha\\n'")
    expect_reply(reply, text="HaHa ha\n", tool_calls=[], stop_reason="end_turn")


@rule("text")
def test_no_text(answer):
    """A reply may have no text, whatever an earlier stream had."""
    assemble(answer, message(*text(0, "Hello")), "the text 'Hello'")
    reply = assemble(answer, message(reason="refusal"), "a second stream, with no blocks")
    expect_reply(reply, text="", stop_reason="refusal")


@rule("text")
def test_other_types(answer):
    """Pings, thinking and types that do not exist yet are ignored."""
    events = message(
        {"type": "ping"},
        start(0, "thinking", thinking=""),
        delta(0, "thinking_delta", thinking="Hmm"),
        delta(0, "summary_delta", text="Thought a little"),
        stop(0),
        {"type": "news"},
        start(1, "text", text=""),
        delta(1, "citations_delta", citation={"cited_text": "Hi"}),
        delta(1, "text_delta", text="Hello"),
        stop(1),
    )
    reply = assemble(answer, events, "a ping, thinking, a new type of event, and cited text")
    expect_reply(reply, text="Hello", tool_calls=[])


@rule("text")
def test_text_like_an_event(answer):
    """Text is only text, even if it reads like the end of a stream."""
    pieces = ("Error: ", "[DONE]", " or ", "message_stop", " or ", "error")
    reply = assemble(answer, message(*text(0, *pieces)), f"the pieces {pieces}")
    expect_reply(reply, text="".join(pieces))


@rule("tool-calls")
def test_tool_call(answer):
    """A call's fragments are joined, and then parsed."""
    fragments = ("", '{"city": "San', " ", "Jos\\u00", 'e9", "days": 1', "0}")
    events = message(*text(0, "Looking."), *tool(1, "weather", *fragments), reason="tool_use")
    reply = assemble(answer, events, f"text, then a call in the fragments {fragments}")
    wanted = [called(1, "weather", city="San José", days=10)]
    expect_reply(reply, tool_calls=wanted, text="Looking.", stop_reason="tool_use")


@rule("tool-calls")
def test_no_arguments(answer):
    """A call with no fragments, or only an empty one, has the input {}."""
    events = message(*tool(0, "clock"), *tool(1, "clock", ""))
    reply = assemble(answer, events, "a call with no fragments, and one with the fragment ''")
    expect_reply(reply, tool_calls=[called(0, "clock"), called(1, "clock")])


@rule("tool-calls")
def test_input_as_sent(answer):
    """An input keeps its keys and numbers."""
    sent = '{"error": "none", "id": 9007199254740993, "share": 0.1234567}'
    reply = assemble(answer, message(*tool(0, "log", sent)), f"a call with the input {sent}")
    wanted = called(0, "log", error="none", id=9007199254740993, share=0.1234567)
    expect_reply(reply, tool_calls=[wanted])
    expect(reply.tool_calls[0]["input"]["id"], "the input's id").is_a(int)


@rule("tool-calls")
def test_many_calls(answer):
    """Twelve calls all come back, in order."""
    events = message(*(event for index in range(12) for event in tool(index, "clock")))
    reply = assemble(answer, events, "the calls t0 to t11")
    expect(reply).to(
        "have the calls t0 to t11, in that order",
        lambda got: [one["id"] for one in got.tool_calls] == [f"t{n}" for n in range(12)],
    )


@rule("tool-calls")
def test_interleaved(answer):
    """Each fragment goes to the call with its index, and calls keep the order they began in."""
    first, second = tool(0, "weather", '{"a"', ": 1}"), tool(1, "clock", '{"b"', ": 2}")
    first[0]["content_block"]["id"] = "t9"
    events = message(first[0], second[0], first[1], *second[1:], *first[2:])
    reply = assemble(answer, events, "the calls t9 and t1, the second whole before the first")
    expect_reply(reply, tool_calls=[called(9, "weather", a=1), called(1, "clock", b=2)])


@rule("live")
def test_events_live(answer):
    """read_sse yields each event before it reads on."""
    stream = Stream([b"data: a\n\n", b"data: b\r\n\r\ndata: c\n\n", b": end\n"], "a, then b and c")
    progress = [stream.read for _ in call(answer.read_sse, stream)]
    hint = "Yield from inside the loop over the chunks."
    expect(progress, "the chunks read at each event").equals([1, 2, 2], hint)


@rule("live")
def test_text_live(answer):
    """on_text gets each new piece of text, and nothing else, before the next chunk is read."""
    events = message(*text(0, "Hi", " ", "Hi"), *tool(1, "clock", "{}"))
    stream = stream_of(events, "'Hi', ' ' and 'Hi' in chunks 3 to 5, and then a call")
    seen = []

    def on_text(piece):
        trace.called("on_text", piece)
        if piece != "":  # A block opens with an empty text, which does no harm.
            seen.append((piece, stream.read))

    reply = call(answer.assemble_stream, stream, on_text=on_text)
    wanted = [("Hi", 3), (" ", 4), ("Hi", 5)]
    expect(seen, "each piece, with the chunks read by then,").equals(wanted)
    expect_reply(reply, text="Hi Hi")


@rule("broken")
def test_error_event(answer):
    """An error event raises BrokenStream with its message."""
    error = {"type": "error", "error": {"type": "api_error", "message": "Overloaded"}}
    events = [*message(*text(0, "Hel"))[:3], error]
    expect_broken(answer, events, "some text, then an error").contains("Overloaded")
    events = [*message(*text(0, "Hello"))[:-1], error]
    expect_broken(answer, events, "an error after the stop reason").contains("Overloaded")


@rule("broken")
def test_ends_early(answer):
    """A stream that ends anywhere before message_stop raises BrokenStream."""
    events = message(*text(0, "Hi"), *tool(1, "weather", '{"a"', ": 1}"))
    for count in range(len(events)):
        label = f"a stream that ends before event {count + 1}, its {events[count]['type']}"
        expect_broken(answer, events[:count], label)


@rule("cut-call")
def test_cut_call(answer):
    """Half a call's input is neither guessed at nor taken for {}."""
    calls = [*tool(0, "clock"), *tool(1, "remove", '{"path": "/tmp')]
    for reason in ("max_tokens", "tool_use"):
        label = f"a call of clock, half a call of remove, and the stop reason {reason}"
        expect_broken(answer, message(*calls, reason=reason), label).contains("remove")


@rule("server-tools")
def test_server_tool(answer):
    """A server_tool_use block and its fragments are passed over."""
    search = tool(1, "web_search", '{"query": "tides"}', kind="server_tool_use")
    reply = assemble(answer, message(*tool(0, "clock"), *search), "a call, then a server tool")
    expect_reply(reply, tool_calls=[called(0, "clock")])


@rule("odd-bytes")
def test_lone_returns(answer):
    """A lone \\r ends a line, at the very end too."""
    expect_any_split(answer, b"data: a\rdata: b\r\rdata: c\r\r", ["a\nb", "c"])


@rule("odd-bytes")
def test_bare_data(answer):
    """A line that is only `data` is a data line with nothing in it."""
    expect_events(answer, [b"data\n\ndata: a\ndata\n\n"], ["", "a\n"])


@rule("odd-bytes")
def test_byte_order_mark(answer):
    """A byte order mark is dropped at the start, and only there."""
    expect_any_split(answer, "\ufeffdata: \ufeffa\n\n".encode(), ["\ufeffa"])


@rule("odd-bytes")
def test_invalid_bytes(answer):
    """Invalid UTF-8 is replaced, and half a character at the end raises nothing."""
    expect_events(answer, [b"data: a\xffb\n\ndata: c\n\xc3"], ["a\ufffdb"])
    expect_events(answer, [b"data: a\r\r\xc3"], ["a"])


def chat(reason=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": reason}]}


def chat_stream(events, label):
    return Stream([*map(encoded, events), b"data: [DONE]\n\n"], f"OpenAI's stream of {label}")


@rule("openai")
def test_chat_text(answer):
    """An OpenAI stream gives its text and finish reason, past nulls and empty choices."""
    events = [
        chat(role="assistant", content=None, tool_calls=None),
        chat(content="[DONE]"),
        chat("length", content=" "),
        {"choices": [{"delta": {}}]},
        {"choices": [], "usage": {"total_tokens": 9}},
    ]
    pieces = []

    def on_text(piece):
        trace.called("on_text", piece)
        pieces.append(piece)

    reply = call(answer.assemble_stream, chat_stream(events, "the texts '[DONE]' and ' '"), on_text)
    expect_reply(reply, text="[DONE] ", tool_calls=[], stop_reason="length")
    expect([piece for piece in pieces if piece != ""], "what on_text got").equals(["[DONE]", " "])


@rule("openai")
def test_chat_ends_early(answer):
    """An OpenAI stream without [DONE] is broken, even after its finish reason."""
    call(answer.assemble_stream, chat_stream([chat("stop", content="Hi")], "'Hi'"))
    expect_broken(answer, [chat("stop", content="Hi")], "OpenAI's stream of 'Hi', without [DONE]")


@rule("openai")
def test_chat_calls(answer):
    """An OpenAI stream gives its calls, however their fragments are spread over its events."""
    first = {"index": 0, "id": "t0", "function": {"name": "weather", "arguments": '{"a"'}}
    second = {"index": 1, "id": "t1", "function": {"name": "clock"}}
    more = [{"index": n, "function": {"arguments": part}} for n, part in [(0, ": 1}"), (1, None)]]
    events = [chat(content="Hi", tool_calls=[first, second]), chat("tool_calls", tool_calls=more)]
    label = "two calls, begun beside the text 'Hi' and ended beside the finish reason"
    reply = call(answer.assemble_stream, chat_stream(events, label))
    wanted = [called(0, "weather", a=1), called(1, "clock")]
    expect_reply(reply, tool_calls=wanted, text="Hi", stop_reason="tool_calls")


@rule("by-type")
def test_familiar_fields(answer):
    """An event of another type is ignored, even if it has the fields of one that matters."""
    *before, end = message(*text(0, "Hi"))
    for known in (
        delta(0, "text_delta", text=" there"),
        tool(1, "clock")[0],
        {"delta": {"stop_reason": "refusal"}},
        {"error": {"message": "A search failed."}},
    ):
        events = [*before, known | {"type": "news"}, end]
        reply = assemble(answer, events, "the text 'Hi', and an event of the new type 'news'")
        expect_reply(reply, text="Hi", tool_calls=[], stop_reason="end_turn")


@rule("by-type")
def test_familiar_delta(answer):
    """Only an input_json_delta adds to a tool's input."""
    *begun, end = tool(0, "clock", "{}")
    events = message(*begun, delta(0, "draft_delta", partial_json="{"), end)
    reply = assemble(answer, events, "a call, with a delta of a new type in its block")
    expect_reply(reply, tool_calls=[called(0, "clock")])
