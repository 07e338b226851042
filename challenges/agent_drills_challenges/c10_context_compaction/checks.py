"""Checks of compaction, of the detection of repeated calls and of the nudge."""

import json

from agent_drills.checking import call, expect, expect_raises, for_all, forget_calls, rule, trace
from agent_drills_challenges.scripted import abridged

SYSTEM = {"role": "system", "content": "Be brief."}
TASK = {"role": "user", "content": "Find it."}
NUDGE = {"role": "user", "content": "Try another way."}
OLD_SUMMARY = {"role": "user", "content": "Summary: nothing yet."}
FAILED = "Error: no such file."
# Turn a is so long that, however an answer measures, a history is over this only if it holds it.
ROOM = 3000


def turn(name, calls=1):
    ids = [f"{name}{n}" for n in range(1, calls + 1)]
    reply = {"role": "assistant", "content": f"Turn {name}." + " " * (ROOM if name == "a" else 0)}
    if ids:
        reply["tool_calls"] = [{"id": id_, "name": "look", "args": {}} for id_ in ids]
    return [reply, *({"role": "tool", "tool_call_id": id_, "content": "Seen."} for id_ in ids)]


A, B, C, D = turn("a"), turn("b"), turn("c"), turn("d")


def copied(value):
    if isinstance(value, dict):
        return {key: copied(item) for key, item in value.items()}
    return [copied(item) for item in value] if isinstance(value, list) else value


def size(messages):
    # A list's brackets and separators come to two characters a message.
    return len(json.dumps(messages, ensure_ascii=False)) - 2 * len(messages)


def label(message):
    """A message in a few characters, since whole histories are too long to compare by eye."""
    match message:
        case {"role": "tool", "tool_call_id": call_id}:
            return f"result {call_id}"
        case {"role": "assistant", "tool_calls": [_, *_] as calls}:
            return f"calls {'+'.join(str(call.get('id')) for call in calls)}"
        case {"role": role, "content": content}:
            return f"{role}: {content}".strip()
    return repr(message)


def label_with_blanks(message):
    """The label, and any empty value that it hides, since a mistake may hang on just that."""
    blanks = "".join(f" ({key}={value!r})" for key, value in message.items() if not value)
    return label(message) + blanks


class History(list):
    """A copy of some messages, which a failure shows in outline."""

    def __init__(self, messages=()):
        super().__init__(copied(list(messages)))
        self.original = messages

    def __repr__(self):
        outline = " | ".join(map(label_with_blanks, self.original))
        return f"<{size(self.original):,} characters: {outline}>"


def expect_messages(got, expected, what, hint=""):
    expect(got, what).is_a(list)
    if got != expected:
        expect([*map(label, got)], f"{what}, in outline,").equals([*map(label, expected)], hint)
        for message, wanted in zip(got, expected, strict=True):
            expect(message, f"a message of {what}").equals(wanted, hint)


class Summariser:
    def __init__(self, text="All {was} seen."):
        self.text, self.given = text, []

    def __call__(self, messages):
        given = copied(messages)
        self.given.append(given)
        trace.sent(History(given) if isinstance(given, list) else given, to="summariser")
        trace.said(self.text, by="summariser")
        if isinstance(self.text, BaseException):
            raise self.text
        return self.text

    def __repr__(self):
        verb = "raises" if isinstance(self.text, BaseException) else "returns"
        return f"<a summariser that {verb} {abridged(self.text)}>"


def compact(answer, messages, summarise=None, **options):
    forget_calls()
    if options.setdefault("max_chars", ROOM) is None:
        del options["max_chars"]
    got = call(answer.compact_history, History(messages), summarise or Summariser(), **options)
    expect(got).to("be a list of dicts", lambda got: isinstance(got, list) and all_dicts(got))
    return got


def all_dicts(messages):
    return all(isinstance(message, dict) for message in messages)


def expect_left_alone(answer, messages, **options):
    summarise = Summariser()
    got = compact(answer, messages, summarise, **options)
    expect_messages(got, messages, "the history")
    expect(len(summarise.given), "the number of calls of `summarise`").equals(0)


def expect_compacted(answer, messages, hint="", **options):
    summarise = Summariser()
    compact(answer, messages, summarise, **options)
    expect(len(summarise.given), "the number of calls of `summarise`").to(
        "be at least 1", bool, hint
    )


def expect_tail(got, tail):
    """All from the first message of any turn on must be the tail."""
    of_a_turn = ("calls ", "result ", "assistant: Turn ")
    start = next((n for n, m in enumerate(got) if label(m).startswith(of_a_turn)), len(got))
    orphan = any(message.get("role") == "tool" for message in got[start : start + 1])
    hint = "A result was parted from its call. Count turns, not messages." if orphan else ""
    expect_messages(got[start:], tail, "the kept turns", hint)


def expect_summarised(summarise, middle, hint=""):
    expect(len(summarise.given), "the number of calls of `summarise`").equals(1)
    expect_messages(summarise.given[0], middle, "what `summarise` was given", hint)


def expect_summary(message, text):
    expect(message.get("role"), "the summary's role").equals("user")
    expect(message.get("content"), "the summary's content").starts_with("Summary").contains(text)


def requests(*wanted):
    return [
        {"id": f"c{n}", "name": name, "args": copied(args)} for n, (name, args) in enumerate(wanted)
    ]


CATS, DOGS = ("search", {"query": "cats"}), ("search", {"query": "dogs"})


@rule("threshold")
def test_boundary(answer):
    """A history of exactly max_chars is left alone, and one character more is compacted."""
    history = [SYSTEM, {"role": "user", "content": "Où est le café ?"}, *A, *B, *C]
    expect_left_alone(answer, history, max_chars=size(history))
    expect_left_alone(answer, history, max_chars=size(history), keep_turns=0)
    hint = "Measure the whole history with `history_size`."
    expect_compacted(answer, history, hint, max_chars=size(history) - 1)


@rule("threshold")
def test_small_gain(answer):
    """With max_chars=0 even one short message is summarised, however long its summary."""
    summarise = Summariser("A summary that is longer than the one message that it stands for.")
    got = compact(answer, [TASK, *turn("b", 0), *C], summarise, max_chars=0, keep_turns=1)
    expect(got, "the history").to(
        "hold the summary", lambda got: any(summarise.text in str(message) for message in got)
    )


@rule("threshold")
def test_default_threshold(answer):
    """By default a history may have 80,000 characters, and more may be allowed."""
    history = [TASK, B[0], dict(B[1]), *C, *D]
    history[2]["content"] += "x" * (80_000 - size(history))
    expect_left_alone(answer, history, max_chars=None)
    history[2]["content"] += "x"
    expect_compacted(answer, history, max_chars=None)
    expect_left_alone(answer, history, max_chars=80_001)


@rule("threshold")
def test_nothing_to_summarise(answer):
    """A history with no more turns than are to be kept is left alone, however long."""
    expect_left_alone(answer, [SYSTEM, TASK], max_chars=1)
    expect_left_alone(answer, [TASK, *turn("a", 4)], max_chars=1)
    expect_left_alone(answer, [TASK, *turn("a", 4)], max_chars=1, keep_turns=1)
    long_summary = {"role": "user", "content": "Summary: nothing yet." + " " * ROOM}
    expect_left_alone(answer, [TASK, long_summary, *B, *C])


@rule("task")
def test_task_stays(answer):
    """The task stays first."""
    for text in (TASK["content"], "Summary of the news, please.", ""):
        task = {"role": "user", "content": text}
        expect_messages(compact(answer, [task, *A, *B, *C])[:1], [task], "the opening")


@rule("task")
def test_system_messages_stay(answer):
    """System messages before the task stay, and so does the task after them."""
    head = [SYSTEM, {"role": "system", "content": "Be kind."}, TASK | {"name": "s001"}]
    got = compact(answer, [*head, *A, NUDGE, *B, *C])
    lost = "The task is the first user message, not always the first message."
    expect_messages(got[:3], head, "the opening", "" if head[2] in got else lost)


@rule("whole-turns")
def test_newest_turns(answer):
    """The newest keep_turns turns stay, by default 2."""
    history = [TASK, *A, *B, *C, *D]
    expect_tail(compact(answer, history), [*C, *D])
    expect_tail(compact(answer, history, keep_turns=1), D)
    expect_tail(compact(answer, history, keep_turns=3), [*B, *C, *D])
    tail = [message for name in "bcdefghijklm" for message in turn(name, 0)]
    expect_tail(compact(answer, [TASK, *A, *tail], keep_turns=12), tail)


@rule("whole-turns")
def test_several_calls(answer):
    """A turn with several calls stays whole."""
    tail = [*turn("b", 2), *turn("c", 2)]
    expect_tail(compact(answer, [TASK, *A, *tail]), tail)


@rule("whole-turns")
def test_turns_of_every_kind(answer):
    """A turn without calls is a turn, a nudge belongs to its turn, and nothing in it is lost."""
    thinking = [C[0] | {"content": None, "thinking": [{"signature": "x7"}]}, C[1] | {"content": ""}]
    tail = [*thinking, NUDGE, *turn("d", 0)]
    expect_tail(compact(answer, [TASK, *A, *B, *tail]), tail)
    tail = [*C, {"role": "assistant", "content": ""}]
    expect_tail(compact(answer, [TASK, *A, *B, *tail]), tail)
    request = {"role": "user", "content": "Summary of the news next, please."}
    tail = [C[0], C[1] | {"content": FAILED + " Sorry." * 300}, request, *turn("d", 0)]
    expect_tail(compact(answer, [TASK, *A, *tail]), tail)


@rule("whole-turns")
def test_equal_turns(answer):
    """Turns that look the same are still different turns."""
    expect_tail(compact(answer, [TASK, *A, *B, *B, *B]), [*B, *B])


@rule("whole-turns")
def test_any_history(answer):
    """Whatever the turns, just the newest stay, and whole."""

    def make_case(rng, size):
        shapes = [(rng.randint(0, 3), rng.random() < 0.3) for _ in range(size // 2 + 2)]
        return shapes, rng.randint(1, len(shapes) - 1)

    def check(case):
        shapes, keep = case
        turns = [
            turn(name, calls) + [NUDGE] * nudged
            for name, (calls, nudged) in zip("abcdefgh", shapes, strict=False)
        ]
        history = [TASK, *(message for one in turns for message in one)]
        tail = [message for one in turns[-keep:] for message in one]
        expect_tail(compact(answer, history, keep_turns=keep), tail)

    for_all(make_case, check, cases=6)


@rule("summary")
def test_summary_message(answer):
    """One user message with the whole summary takes the place of the middle."""
    text = "Error: {a} was not seen in 東京.\n" + "And more. " * 300 + "The end."
    got = compact(answer, [TASK, *A, *B, *C], Summariser(text))
    expect([m.get("role") for m in got], "the roles").equals(
        ["user", "user", "assistant", "tool", "assistant", "tool"]
    )
    expect_summary(got[1], text)


@rule("summary")
def test_middle(answer):
    """The summariser is given just the messages that are dropped, with all their keys."""
    thinking = [B[0] | {"content": None, "thinking": [{"signature": "x7"}]}, B[1] | {"content": ""}]
    middle, summarise = [*turn("a", 2), NUDGE, *thinking, NUDGE], Summariser()
    got = compact(answer, [SYSTEM, TASK, *middle, *C, *D], summarise)
    expect_summarised(summarise, middle)
    expect(len(got), "the number of messages").equals(7)
    expect_summary(got[2], summarise.text)
    middle, summarise = [A[0], A[1] | {"content": FAILED + " Sorry." * 2000}], Summariser()
    compact(answer, [TASK, *middle, *C, *D], summarise)
    expect_summarised(summarise, middle)


@rule("summary")
def test_middle_by_place(answer):
    """A message in the middle is summarised even if one just like it stays."""
    middle, summarise = [*A, SYSTEM, *B, TASK], Summariser()
    got = compact(answer, [SYSTEM, TASK, *middle, *B, *C], summarise)
    expect_summarised(summarise, middle)
    expect(len(got), "the number of messages").equals(7)


@rule("summary")
def test_second_time(answer):
    """An earlier summary is summarised with the rest, so summaries do not pile up."""
    summarise = Summariser("Still nothing.")
    got = compact(answer, [TASK, OLD_SUMMARY, *A, *B, *C], summarise)
    kept = "Only the first user message is the task." if OLD_SUMMARY in got else ""
    expect_summarised(summarise, [OLD_SUMMARY, *A], kept)
    expect(len(got), "the number of messages").equals(6)
    expect_summary(got[1], "Still nothing.")


@rule("afresh")
def test_afresh(answer):
    """With keep_turns=0 only the task and the summary are left."""
    for middle in (A, [OLD_SUMMARY, *A, *turn("b", 2), NUDGE]):
        summarise = Summariser()
        got = compact(answer, [TASK, *middle], summarise, keep_turns=0)
        hint = "An index or slice at `-0` is the start, not the end." if A[0] in got else ""
        expect([m.get("role") for m in got], "the roles").equals(["user", "user"], hint)
        expect_summarised(summarise, middle)
        expect_summary(got[1], summarise.text)


@rule("afresh")
def test_afresh_with_system(answer):
    """With keep_turns=0 the opening stays as it does otherwise."""
    history = [SYSTEM, TASK, *A, *B]
    opening = compact(answer, history, keep_turns=1)[:-3]  # Whether it is right is another rule.
    expect_messages(compact(answer, history, keep_turns=0)[:-1], opening, "the opening")


@rule("afresh")
def test_afresh_with_no_turns(answer):
    """With keep_turns=0 and no turn yet, there is nothing to summarise."""
    expect_left_alone(answer, [TASK], max_chars=1, keep_turns=0)


@rule("repeats")
def test_three_in_a_row(answer):
    """Three calls that differ only in their ids are a repeat, whatever came before."""
    hint = "Ids always differ: compare only the name and the arguments."
    expect(call(answer.is_repeating, requests(CATS, CATS, CATS))).equals(True, hint)
    expect(call(answer.is_repeating, requests(DOGS, CATS, CATS, CATS))).equals(True)
    expect(call(answer.is_repeating, requests(*[("now", {})] * 4))).equals(True)


@rule("repeats")
def test_too_few(answer):
    """Fewer than three calls are no repeat."""
    for count in (2, 1, 0):
        forget_calls()
        expect(call(answer.is_repeating, requests(*[CATS] * count))).equals(False)


@rule("repeats")
def test_not_in_a_row(answer):
    """Other arguments or another tool break the row, and only the newest calls count."""
    other_tool = ("images", CATS[1])
    for wanted in [
        (CATS, CATS, DOGS),
        (DOGS, CATS, CATS),
        (CATS, other_tool, CATS),
        (CATS, ("Search", CATS[1]), CATS),
        (("open", {"page": 0}), ("open", {"page": None}), ("open", {"page": 0})),
        (CATS, CATS, ("search", {"Query": "cats"})),
        (CATS, CATS, DOGS, CATS),
        (CATS, CATS, CATS, DOGS),
        (CATS, CATS, ("search", {"query": "cats", "page": 2})),
        (CATS, CATS, ("search", {"query": "cats", "page": None})),
        (CATS, CATS, ("search", {"query": "Cats"})),
        (("open", {"id": 1}), ("open", {"id": 2}), ("open", {"id": 3})),
        (("add", {"a": 1}), ("add", {"a": "1"}), ("add", {"a": 1})),
        [("try", {"rate": rate}) for rate in (1e-7, 1e-8, 1e-9)],
        [("save", {"text": "Once more. " * 200 + end}) for end in "abc"],
        (("sort", {"by": [1, 2]}), ("sort", {"by": [2, 1]}), ("sort", {"by": [1, 2]})),
    ]:
        forget_calls()
        expect(call(answer.is_repeating, requests(*wanted))).equals(False)


@rule("repeats")
def test_key_order(answer):
    """The order of keys does not matter, in nested arguments either."""
    one = ("find", {"tags": ["a"], "where": {"x": 1, "y": 2}})
    other = ("find", {"where": {"y": 2, "x": 1}, "tags": ["a"]})
    got = call(answer.is_repeating, requests(one, other, one))
    expect(got).equals(True, "Compare the dicts themselves, not their text.")


@rule("repeats")
def test_times(answer):
    """The length of the row can be chosen."""
    calls = requests(DOGS, CATS, CATS, CATS, CATS)
    for times, expected in [(1, True), (2, True), (4, True), (5, False), (6, False)]:
        forget_calls()
        expect(call(answer.is_repeating, calls, times=times)).equals(expected)
    expect(call(answer.is_repeating, requests(DOGS, CATS, CATS), times=2)).equals(True)
    expect(call(answer.is_repeating, requests(CATS), times=1)).equals(True)
    forget_calls()
    expect(call(answer.is_repeating, requests(*[CATS] * 26), times=26)).equals(True)


@rule("nudge")
def test_nudge_last(answer):
    """When no call is waiting, only the nudge is added."""
    reply = turn("b", 0)[0]
    for history in [
        [TASK, *A, *turn("b", 2)],
        [TASK, *A, NUDGE],
        [TASK],
        *([TASK, *A, reply | calls] for calls in ({}, {"tool_calls": None}, {"tool_calls": []})),
    ]:
        forget_calls()
        got = call(answer.add_nudge, History(history), NUDGE["content"])
        expect_messages(got, [*history, NUDGE], "the history")
    for text in (" Stop.\n", ""):
        forget_calls()
        got = call(answer.add_nudge, History([TASK]), text)
        expect(got).equals([TASK, {"role": "user", "content": text}])


def expect_answered(answer, history, waiting):
    forget_calls()
    got = call(answer.add_nudge, History(history), "Stop that.")
    expect(got).is_a(list)
    added = got[len(history) :]
    too_soon = [*map(label, added[:1])] == ["user: Stop that."]
    between = "The nudge stands between a call and its result." if too_soon else ""
    outline = [*(f"result {call_id}" for call_id in waiting), "user: Stop that."]
    expect([*map(label, added)], "the added messages, in outline,").equals(outline, between)
    for message in added[:-1]:
        expect(message.get("content"), "an added result's content").starts_with("Error")
    expect_messages(got[: len(history)], history, "the messages before them")


@rule("nudge")
def test_waiting_calls(answer):
    """Calls that have no result are answered with an error before the nudge, in their order."""
    calls = [{"id": call_id, "name": "look", "args": {}} for call_id in ("z", "k", "m", "b")]
    expect_answered(answer, [TASK, *A, B[0] | {"tool_calls": calls}], ["z", "k", "m", "b"])


@rule("nudge")
def test_partly_answered(answer):
    """A call that has its result, even an empty one or an error, does not get a second one."""
    reply, _, second, _ = turn("b", 3)
    expect_answered(answer, [TASK, *A, reply, second], ["b1", "b3"])
    for content in ("", FAILED):
        expect_answered(answer, [TASK, *A, reply, second | {"content": content}], ["b1", "b3"])
    calls = [{"id": call_id, "name": "look", "args": {}} for call_id in ("b2", "B2")]
    expect_answered(answer, [TASK, reply | {"tool_calls": calls}, second], ["B2"])


@rule("nudge")
def test_reused_ids(answer):
    """A result in an older turn does not answer a newer call with the same id."""
    expect_answered(answer, [TASK, *A, A[0]], ["a1"])


@rule("untouched")
def test_compaction_changes_nothing(answer):
    """compact_history leaves the history that it was given as it was."""
    original = [SYSTEM, TASK, *A, *B, *C]
    for keep_turns in (2, 0):
        forget_calls()
        history = History(original)
        options = {"max_chars": ROOM, "keep_turns": keep_turns}
        expect(call(answer.compact_history, history, Summariser(), **options)).is_a(list)
        expect_messages(history, original, "the list that was passed in")


@rule("untouched")
def test_others_change_nothing(answer):
    """add_nudge and is_repeating leave what they were given as it was."""
    for original in ([TASK, *A], [TASK, *turn("a", 2)[:2]], [TASK, *turn("b", 0)]):
        history = History(original)
        got = call(answer.add_nudge, history, "Stop that.")
        expect_messages(history, original, "the list that was passed in", "Return a new list.")
        expect(got).is_a(list)
    calls = requests(DOGS, CATS, CATS, CATS)
    call(answer.is_repeating, calls)
    expect(calls, "the calls that were passed in").equals(requests(DOGS, CATS, CATS, CATS))


@rule("big-turns")
def test_fewer_turns(answer):
    """Just as many turns stay as fit beside the task, and the rest are summarised."""
    head = [SYSTEM, {"role": "user", "content": "Où est le café ?"}]
    history = [*head, *A, *turn("b", 3), *C, *D]
    room = size([*head, *C, *D])
    for max_chars, tail in [(room, [*C, *D]), (room - 1, D), (1, D)]:
        summarise = Summariser()
        expect_tail(compact(answer, history, summarise, max_chars=max_chars, keep_turns=3), tail)
        expect_summarised(summarise, history[2 : -len(tail)])


@rule("big-turns")
def test_few_but_big(answer):
    """Two turns that do not fit are compacted, though two were to be kept."""
    expect_tail(compact(answer, [TASK, *A, *B]), B)
    expect_tail(compact(answer, [TASK, *A, *B], keep_turns=5), B)


class QuotaError(Exception):
    """Of no class that an answer could list."""


@rule("bad-summary")
def test_bad_summary(answer):
    """A summary that fails or is blank costs no history."""
    history = [TASK, *A, *B, *C]
    for text in (TimeoutError("no reply"), KeyError("content"), QuotaError(), "", " \n"):
        expect_messages(compact(answer, history, Summariser(text)), history, "the history")
    got = compact(answer, history, Summariser(""), keep_turns=0)
    expect_messages(got, history, "the history")


@rule("bad-summary")
def test_interrupt(answer):
    """KeyboardInterrupt during a summary is not swallowed."""
    with expect_raises(KeyboardInterrupt, hint="Catch `Exception`, and no more."):
        compact(answer, [TASK, *A, *B, *C], Summariser(KeyboardInterrupt()))


@rule("wire-shapes")
def test_json_arguments(answer):
    """Arguments are the same as a dict or as JSON, and when missing, None or empty."""
    shapes = [{"a": 1, "b": 2}, '{"a": 1, "b": 2}', ' {"b":2,"a":1}']
    calls = requests(*(("add", args) for args in shapes))
    expect(call(answer.is_repeating, calls)).equals(True)
    expect([one["args"] for one in calls], "the `args` that were passed in").equals(shapes)
    calls = [*requests(("now", None), ("now", {}), ("now", "{}")), {"id": "c3", "name": "now"}]
    expect(call(answer.is_repeating, calls, times=4)).equals(True)


@rule("wire-shapes")
def test_broken_arguments(answer):
    """Text that is not JSON repeats only itself."""
    for last, expected in [('{"a": ', True), ('{"b": ', False), ({}, False)]:
        forget_calls()
        calls = requests(("add", '{"a": '), ("add", '{"a": '), ("add", last))
        expect(call(answer.is_repeating, calls)).equals(expected)
    for broken, other in [("", {}), ("cats", "cats "), ("cats", '"cats"')]:
        forget_calls()
        calls = requests(("search", broken), ("search", broken), ("search", other))
        hint = f"{broken!r} does not parse, so it is equal only to the same string."
        expect(call(answer.is_repeating, calls)).equals(False, hint)


@rule("wire-shapes")
def test_names_still_count(answer):
    """Another tool breaks the row, whatever the shape of the arguments."""
    for args in ('{"a": 1}', '{"a": ', None):
        forget_calls()
        calls = requests(("add", args), ("add", args), ("multiply", args))
        expect(call(answer.is_repeating, calls)).equals(False)
