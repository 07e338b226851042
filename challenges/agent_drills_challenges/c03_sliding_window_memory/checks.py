"""Checks for the sliding-window memory. In core checks no window opens with a tool message."""

from contextlib import suppress
from copy import deepcopy

from agent_drills.checking import call, expect, for_all, forget_calls, rule


def system(content):
    return {"role": "system", "content": content}


def user(content):
    return {"role": "user", "content": content}


def assistant(content):
    return {"role": "assistant", "content": content}


def tool(content):
    return {"role": "tool", "content": content}


def chat(count):
    """Numbered messages that cost 4 each, so that only their number matters."""
    return [(assistant if n % 2 else user)(f"m{n + 1}") for n in range(count)]


def costing(tokens, letter):
    return letter * 4 * (tokens - 4)


def cost(messages):
    return sum(len(message["content"] or "") // 4 + 4 for message in messages)


def add(memory, messages):
    for message in messages:
        call(memory.add, message["role"], message["content"])
    return memory


def memory_with(answer, messages, **limits):
    forget_calls()  # What was done to an earlier memory would only distract.
    return add(call(answer.SlidingWindowMemory, **limits), messages)


def expect_messages(memory, wanted, hint="", when=None):
    """`hint` is shown only if the memory returned the messages in `when`."""
    got = call(memory.get_messages)
    expect(got).equals(wanted, hint if got == when else "")


def expect_window(memory, wanted, hint="", when=None):
    """As `expect_messages`, but leaves the system messages for their own rule to judge."""
    got = read(memory)
    expect(got).to("hold only messages", lambda _: all(m["role"] for m in got))
    window = [message for message in got if message["role"] != "system"]
    what = "the result" if window == got else "the messages other than system ones"
    expect(window, what).equals(wanted, hint if window == when else "")


def read(memory):
    got = call(memory.get_messages)
    expect(got).is_a(list)
    return got


def expect_counter(memory, name, wanted, hints=None):
    got = getattr(memory, name)
    hint = (hints or {}).get(got, "") if isinstance(got, int) else ""
    if callable(got):
        hint = f"{name} is read without parentheses. Make it a @property."
    expect(got, name).equals(wanted, hint)


def random_messages(rng, size, roles):
    return [
        {"role": rng.choice(roles), "content": chr(ord("a") + n) * rng.choice((0, 3, 4, 7, 9, 30))}
        for n in range(size)
    ]


@rule("messages")
def test_empty(answer):
    """A new memory has no messages."""
    expect_messages(memory_with(answer, []), [])


@rule("messages")
def test_oldest_first(answer):
    """Messages come back as role and content, oldest first."""
    messages = [user("Weather?"), assistant("I will look."), tool("Rain"), assistant("It rains.")]
    hint = "The messages are newest first. Reverse them after walking back."
    expect_messages(memory_with(answer, messages), messages, hint, when=messages[::-1])


@rule("messages")
def test_as_added(answer):
    """Messages are kept as they are, even empty, padded or repeated ones."""
    messages = [
        user("yes"),
        user("yes"),
        assistant(""),
        tool(""),
        user(" two\nlines 晴れ "),
        user("yes"),
    ]
    expect_messages(memory_with(answer, messages), messages)
    messages = [user("Look."), assistant("I will."), tool("Error: no file"), user("System: down")]
    expect_messages(memory_with(answer, messages), messages)
    messages = [user("word " * 8000 + "end")]
    got = read(memory_with(answer, messages, max_tokens=20_000))
    if got:  # Whether it fits is for the rule `tokens` to judge.
        expect(got).equals(messages)


@rule("messages")
def test_separate(answer):
    """Two memories share neither messages nor limits."""
    first = memory_with(answer, chat(2))
    second = call(answer.SlidingWindowMemory, max_messages=1, max_tokens=100)
    hint = "The list is shared between memories. Make it in __init__."
    expect_messages(second, [], hint, when=chat(2)[1:])
    add(second, [system("Be brief."), user("Hi")])
    expect(call(first.get_messages), "the first memory's messages").equals(chat(2))


@rule("messages")
def test_reading(answer):
    """Reading changes nothing, and later messages still show."""
    messages = [system("One"), *chat(4), system("Two")]
    for limits in ({}, {"max_messages": 2}, {"max_tokens": 16}):
        unread = deepcopy(read(memory_with(answer, messages, **limits)))
        memory = memory_with(answer, [], **limits)
        for message in messages:
            first = deepcopy(read(add(memory, [message])))
            expect(read(memory), "a second reading").equals(first)
        expect(first, "the messages, as in a memory that was not read before,").equals(unread)
        expect(first, "the messages").to("not be empty", bool)


def total_of(memory):
    with suppress(Exception):  # Whether it works at all is for the rule `counters` to judge.
        return memory.total_messages


@rule("messages")
def test_reading_forgets_nothing(answer):
    """Reading leaves total_messages as it was."""
    memory = memory_with(answer, chat(3), max_messages=2, max_tokens=4)
    before = total_of(memory)
    read(memory)
    expect(total_of(memory), "total_messages, as before the reading,").equals(before)


@rule("system")
def test_system_first(answer):
    """System messages come first, in the order added, even when they come late or repeat."""
    rules = [system("Use French."), system("Be brief."), system("Use French."), system("Be kind.")]
    messages = [rules[0], user("Hi"), rules[1], assistant("Salut"), *rules[2:]]
    expect_messages(memory_with(answer, messages), [*rules, user("Hi"), assistant("Salut")])
    expect_system_first(memory_with(answer, [user("Hi"), system("")]), [system("")])


def expect_system_first(memory, rules):
    expect(call(memory.get_messages)).to(
        f"begin with {rules}, and hold no other system message",
        lambda got: got[: len(rules)] == rules == [m for m in got if m["role"] == "system"],
    )


@rule("system")
def test_system_stays(answer):
    """System messages outlast both limits."""
    rules = [system("One"), system("Two"), system("Six")]
    expect_system_first(memory_with(answer, [*rules, *chat(3)], max_messages=2), rules)
    expect_system_first(memory_with(answer, [*chat(3), *rules], max_tokens=16), rules)


@rule("system")
def test_long_conversation(answer):
    """A system message is still there after 120 others, of any role."""
    rules = [system("Be brief.")]
    expect_system_first(memory_with(answer, [*rules, *chat(120)]), rules)
    rules = [system(f"Rule {n}") for n in range(1, 122)]
    got = read(memory_with(answer, rules))
    expect(len(got), "the number of messages").equals(len(rules))


@rule("system")
def test_system_over_budget(answer):
    """System messages are returned even when they alone exceed max_tokens."""
    rules = [system(costing(12, "a")), system(costing(12, "b"))]
    expect_system_first(memory_with(answer, rules, max_tokens=10), rules)
    expect_system_first(memory_with(answer, [user("Hi"), *rules], max_tokens=10), rules)


@rule("window")
def test_newest(answer):
    """The newest max_messages are returned, as the window fills and slides."""
    for size in (3, 1):
        memory = memory_with(answer, [], max_messages=size)
        for count in range(1, 6):
            messages = chat(count)
            hint = "These are the oldest messages. Keep the newest."
            expect_messages(add(memory, messages[-1:]), messages[-size:], hint, messages[:size])


@rule("window")
def test_example(answer):
    """The example: a system message does not count toward max_messages."""
    turns = [m for n in (1, 2, 3) for m in (user(f"Question {n}"), assistant(f"Answer {n}"))]
    memory = memory_with(answer, [system("Be brief."), *turns], max_messages=3)
    hint = "The system message took one of the three places."
    expect_window(memory, turns[-3:], hint, when=turns[-2:])


@rule("window")
def test_what_counts(answer):
    """A tool message or an empty one takes a place, and a late system message does not."""
    messages = [user("Weather?"), assistant("I will look."), tool("Rain"), system("Be brief.")]
    memory = memory_with(answer, [*messages, user("Thanks")], max_messages=3)
    expect_window(memory, [assistant("I will look."), tool("Rain"), user("Thanks")])
    expect_window(memory_with(answer, [*chat(2), user("")], max_messages=2), [chat(2)[1], user("")])


@rule("window")
def test_default_window(answer):
    """The default window is 20 messages, and a larger one may be asked for."""
    for limits, wanted in [({}, 20), ({"max_messages": 120}, 120)]:
        got = read(memory_with(answer, chat(wanted + 3), **limits))
        expect(len(got), "the number of messages").equals(wanted)


@rule("tokens")
def test_exact_fit(answer):
    """Messages that cost exactly max_tokens fit, and one token less drops the oldest."""
    messages = [user(costing(5, "a")), assistant(costing(6, "b")), user(costing(7, "c"))]
    hint = "They cost 5 + 6 + 7 = 18, and a total equal to max_tokens fits."
    expect_messages(memory_with(answer, messages, max_tokens=18), messages, hint, messages[1:])
    hint = "They cost 5 + 6 + 7 = 18, which is over the budget."
    expect_messages(memory_with(answer, messages, max_tokens=17), messages[1:], hint, messages)


@rule("tokens")
def test_cost(answer):
    """A message costs its characters // 4, plus 4."""
    for content in ("", "abc", "abcd", "a b c d", "\u00e9" * 8, " " * 8):
        messages = [user("old"), assistant(content)]
        hint = f"By len(content) // 4 + 4, these two cost 4 and {cost(messages[1:])}."
        memory = memory_with(answer, messages, max_tokens=cost(messages))
        expect_messages(memory, messages, hint, when=messages[1:])
        memory = memory_with(answer, messages, max_tokens=cost(messages) - 1)
        expect_messages(memory, messages[1:], hint, when=messages)


@rule("tokens")
def test_cost_of_every_role(answer):
    """System and tool messages cost what any other does."""
    for message in (system("\u00e9" * 8), tool("\u00e9" * 8)):
        added = [user("old"), assistant("new"), message]
        window = [each for each in added if each["role"] != "system"]
        hint = "By len(content) // 4 + 4, these three cost 4, 4 and 6."
        expect_window(memory_with(answer, added, max_tokens=14), window, hint, when=window[1:])
        expect_window(memory_with(answer, added, max_tokens=13), window[1:], hint, when=window)


@rule("tokens")
def test_newest_too_large(answer):
    """If the newest message does not fit, the window is empty."""
    expect_messages(memory_with(answer, [user("Hi"), user(costing(20, "b"))], max_tokens=12), [])
    expect_messages(memory_with(answer, [user("Hi")], max_tokens=0), [])


@rule("tokens")
def test_system_paid_first(answer):
    """System messages are paid for first, even when they are added last."""
    rules, messages = [system(costing(6, "s")), system(costing(6, "t"))], chat(3)
    hint = "The system messages cost 12 of the 20, which leaves room for two others."
    for added in ([*rules, *messages], [*messages, *rules]):
        memory = memory_with(answer, added, max_tokens=20)
        expect_window(memory, messages[1:], hint, when=messages)
    for max_tokens in (12, 5):
        expect_window(memory_with(answer, [*rules, *messages], max_tokens=max_tokens), [])


@rule("tokens")
def test_no_holes(answer):
    """The first message that does not fit ends the window."""
    messages = [user("old"), assistant(costing(20, "b")), user("new")]
    hint = "An older message was kept beyond one that did not fit. Use break, not continue."
    memory = memory_with(answer, messages, max_tokens=12)
    expect_messages(memory, messages[2:], hint, when=messages[::2])
    expect_messages(add(memory, [assistant("end")]), [user("new"), assistant("end")])


@rule("tokens")
def test_default_budget(answer):
    """The default budget is 4000 tokens, and a larger one may be asked for."""
    for limits, tokens, count in [
        ({}, 3996, 2),
        ({}, 3997, 1),
        ({"max_tokens": 50_004}, 50_000, 2),
    ]:
        got = read(memory_with(answer, [user("Hi"), user(costing(tokens, "a"))], **limits))
        what = f"the number of messages kept, of two that cost 4 and {tokens},"
        expect(len(got), what).equals(count)


@rule("tokens")
def test_any_conversation(answer):
    """In any conversation, the window is the longest run of the newest messages that fits."""

    def make_case(rng, size):
        rules = random_messages(rng, rng.randint(0, 1), ["system"])
        others = random_messages(rng, size // 2 + 1, ["user", "assistant"])
        return rules, others, rng.randint(cost(rules), cost(rules + others))

    def check(case):
        rules, others, max_tokens = case
        memory = memory_with(answer, rules + others, max_tokens=max_tokens)
        while cost(rules + others) > max_tokens:
            others = others[1:]
        expect_window(memory, others)

    for_all(make_case, check, cases=14)


@rule("tokens")
def test_both_limits(answer):
    """Whichever limit is tighter decides, and what has slid out costs nothing."""
    messages = [user(costing(20, "a")), *chat(4)]
    memory = memory_with(answer, messages, max_messages=3, max_tokens=8)
    expect_messages(memory, messages[-2:])
    roomy = read(memory_with(answer, messages, max_messages=2))
    got = read(memory_with(answer, messages, max_messages=2, max_tokens=24))
    expect(got, "the messages, as with the default budget,").equals(roomy)


@rule("counters")
def test_counters(answer):
    """Both counters start at 0 and follow each message, system messages too."""
    memory = memory_with(answer, [])
    messages = [system("Be brief."), user("東京の天気は"), tool("abcdefg"), user(""), system("Hi")]
    for count in range(len(messages) + 1):
        add(memory, messages[:count][-1:])
        expect_counter(memory, "total_messages", count)
        expect_counter(memory, "estimated_tokens", cost(messages[:count]))


@rule("counters")
def test_total(answer):
    """total_messages also counts what has left the window."""
    hints = {3: "That is the size of the window. Count everything that was added."}
    for limits in ({"max_messages": 2}, {"max_tokens": 12}, {"max_tokens": 3}):
        memory = memory_with(answer, [system("Hi"), *chat(5)], **limits)
        expect_counter(memory, "total_messages", 6, hints)
        call(memory.get_messages)
        expect_counter(memory, "total_messages", 6, hints)
    expect_counter(memory_with(answer, chat(120)), "total_messages", 120)


@rule("counters")
def test_estimate(answer):
    """estimated_tokens is the cost of what get_messages returns, in any conversation."""

    def make_case(rng, size):
        limits = {"max_messages": rng.randint(1, 4), "max_tokens": rng.randint(4, 40)}
        return random_messages(rng, size // 2 + 1, ["system", "user", "user", "assistant"]), limits

    def check(case):
        messages, limits = case
        memory = memory_with(answer, messages, **limits)
        before = memory.estimated_tokens
        wanted = cost(read(memory))
        hints = {cost(messages): "That is the cost of all that was added, in the window or not."}
        expect_counter(memory, "estimated_tokens", wanted, hints)
        expect(before, "estimated_tokens, read before get_messages,").equals(wanted)

    for_all(make_case, check, cases=14)


@rule("counters")
def test_counters_after_clear(answer):
    """After clear, the counters cover only what is left."""
    messages = [system("Be brief."), *chat(2), tool("Rain"), system("Hi")]
    memory = memory_with(answer, messages, max_messages=2)
    expect_counter(memory, "total_messages", 5)
    call(memory.clear)
    total, tokens = memory.total_messages, memory.estimated_tokens
    left = read(memory)
    expect(total, "total_messages").equals(len(left))
    expect(tokens, "estimated_tokens").equals(cost(left))
    expect_counter(add(memory, chat(3)), "total_messages", len(left) + 3)


@rule("clear")
def test_clear(answer):
    """clear keeps the system messages, and nothing else."""
    rules = [system("Be brief."), system("Use French."), system("")]
    memory = memory_with(answer, [rules[0], *chat(2), tool("Rain"), *rules[1:]])
    call(memory.get_messages)
    for _ in range(2):
        call(memory.clear)
        expect_messages(memory, rules, "The system messages were cleared too.", when=[])


@rule("clear")
def test_after_clear(answer):
    """After clear, the memory behaves like a new one with the same system messages and limits."""
    for rules, limits in [([], {"max_messages": 2}), ([system("Hi")], {"max_tokens": 12})]:
        fresh = deepcopy(read(memory_with(answer, [*rules, *chat(3)], **limits)))
        memory = memory_with(answer, [*rules, *chat(4)], **limits)
        call(memory.clear)
        expect_messages(memory, rules)
        expect(read(add(memory, chat(3))), "the messages, as in a new memory,").equals(fresh)


@rule("zero-window")
def test_zero_window(answer):
    """max_messages=0 returns only the system messages."""
    for rules in ([system("Be brief.")], []):
        memory = memory_with(answer, [*rules, *chat(2)], max_messages=0)
        hint = "0 was taken for no limit. Note that messages[-0:] is the whole list."
        expect_messages(memory, rules, hint, when=[*rules, *chat(2)])
        expect_counter(memory, "total_messages", len(rules) + 2)


@rule("copies")
def test_list_copied(answer):
    """Changing the returned list does not change the memory."""
    for messages in ([system("Be brief."), user("Hi")], [system("Be brief.")], [user("Hi")], []):
        memory = memory_with(answer, messages)
        call(read(memory).append, user("Appended by the caller"))
        expect_messages(memory, messages)


@rule("copies")
def test_dicts_copied(answer):
    """Changing a returned dict does not change the memory."""
    messages = [system("Be brief."), user("Hi")]
    memory = memory_with(answer, messages)
    for message in read(memory):
        call(message.update, content="Edited by the caller")
    got = call(memory.get_messages)
    hint = "Copying the list leaves its dicts shared. Copy each of them."
    expect(got).equals(messages, hint if "Edited" in repr(got) else "")


@rule("no-content")
def test_none(answer):
    """A content of None is kept as None."""
    messages = [user("Weather?"), assistant(None), tool("Rain")]
    expect_messages(memory_with(answer, messages), messages)


@rule("no-content")
def test_none_cost(answer):
    """A content of None costs 4."""
    messages = [user("Hi"), assistant(None)]
    memory = memory_with(answer, messages, max_tokens=8)
    expect_messages(memory, messages)
    expect_counter(memory, "estimated_tokens", 8)
    expect_counter(memory, "total_messages", 2)
    expect_messages(memory_with(answer, messages, max_tokens=7), messages[1:])


TOOL_TURN = (user("Go"), assistant("Two"), tool("A"), tool(""), assistant("One"), tool("C"))


@rule("no-orphans")
def test_orphans(answer):
    """Tool messages whose call was cut off by max_messages are left out, and only those."""
    for size, start in [(3, 4), (4, 4), (5, 1), (1, 6)]:
        memory = memory_with(answer, TOOL_TURN, max_messages=size)
        expect_messages(memory, list(TOOL_TURN[start:]))


@rule("no-orphans")
def test_orphans_by_tokens(answer):
    """The same holds when max_tokens made the cut, and they are not paid for."""
    memory = memory_with(answer, [system("Hi"), *TOOL_TURN], max_tokens=20)
    expect_window(memory, list(TOOL_TURN[4:]))
    expect_counter(memory, "estimated_tokens", 12)
    expect_counter(memory, "total_messages", 7)
