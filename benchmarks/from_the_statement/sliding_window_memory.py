# agent-drills tests in sliding-window-memory. The task and its rules: README.md
# Model-written, from the statement alone.
# ruff: noqa: F821

import pytest


def filled(*messages, **limits):
    memory = SlidingWindowMemory(**limits)
    for role, content in messages:
        memory.add(role, content)
    return memory


def texts(memory):
    return [m["content"] for m in memory.get_messages()]


def test_messages():
    memory = filled(("user", " Hi "), ("tool", ""), ("user", " Hi "))
    expected = [
        {"role": "user", "content": " Hi "},
        {"role": "tool", "content": ""},
        {"role": "user", "content": " Hi "},
    ]
    assert memory.get_messages() == expected
    assert memory.get_messages() == expected
    other = filled()
    assert other.get_messages() == []
    assert (other.total_messages, other.estimated_tokens) == (0, 0)


def test_system_first_and_outside_the_window():
    talk = [("user", "a"), ("system", "z"), ("user", "b"), ("system", "y")]
    memory = filled(*talk, ("assistant", "c"), max_messages=2)
    assert texts(memory) == ["z", "y", "b", "c"]
    assert (memory.total_messages, memory.estimated_tokens) == (5, 16)


def test_system_over_budget():
    memory = filled(("system", "s" * 40), ("system", "t"), ("user", "a"), max_tokens=9)
    assert texts(memory) == ["s" * 40, "t"]
    assert memory.estimated_tokens == 18


def test_defaults():
    memory = filled(*[("user", str(i)) for i in range(25)])
    assert texts(memory) == [str(i) for i in range(5, 25)]
    assert len(texts(filled(("user", "x" * 15984)))) == 1
    assert texts(filled(("user", "x" * 15988))) == []


def test_token_boundary():
    talk = [("system", "sys"), ("user", "a" * 7), ("user", "b" * 7)]
    assert texts(filled(*talk, max_tokens=14)) == ["sys", "a" * 7, "b" * 7]
    assert texts(filled(*talk, max_tokens=13)) == ["sys", "b" * 7]
    assert filled(*talk, max_tokens=13).estimated_tokens == 9


def test_first_misfit_ends_the_window():
    memory = filled(("user", "a"), ("user", "x" * 100), max_tokens=20)
    assert texts(memory) == []
    memory.add("user", "b")
    assert texts(memory) == ["b"]
    assert memory.total_messages == 3


def test_late_system_is_paid_first():
    memory = filled(("user", "a"), ("user", "b"), ("system", "s"), max_tokens=8)
    assert texts(memory) == ["s", "b"]


def test_clear():
    memory = filled(("system", "s"), ("user", "a"), ("system", "t"), ("tool", "b"))
    memory.clear()
    assert texts(memory) == ["s", "t"]
    assert (memory.total_messages, memory.estimated_tokens) == (2, 8)
    memory.add("user", "c")
    assert texts(memory) == ["s", "t", "c"]


def test_repeats_and_odd_contents():
    talk = [("system", "s"), ("system", "s"), ("system", ""), ("assistant", "é" * 8)]
    memory = filled(*talk, ("user", "  a  \n  "), ("user", "  a  \n  "))
    assert texts(memory) == ["s", "s", "", "é" * 8, "  a  \n  ", "  a  \n  "]
    assert (memory.total_messages, memory.estimated_tokens) == (6, 30)
    memory.get_messages().clear()
    assert len(texts(memory)) == 6


@pytest.mark.parametrize("size", [0, 1, 3, 150])
def test_long_talk_then_clear(size):
    talk = [("assistant", str(i)) for i in range(200)]
    memory = filled(("system", "s"), *talk, max_messages=size)
    for _ in range(2):
        assert texts(memory) == ["s", *map(str, range(200 - size, 200))]
        assert (memory.total_messages, memory.estimated_tokens) == (201, 4 + 4 * size)
        memory.clear()
        assert (memory.total_messages, texts(memory)) == (1, ["s"])
        for message in talk:
            memory.add(*message)


def test_many_system_messages_and_zero_budget():
    memory = filled(*[("system", "s")] * 30, ("user", "a"), max_messages=1)
    assert texts(memory) == ["s"] * 30 + ["a"]
    assert texts(filled(("user", ""), max_tokens=0)) == []
    memory = filled(("user", "a"), ("tool", "b" * 40), max_tokens=17, max_messages=9)
    assert memory.total_messages == 2
