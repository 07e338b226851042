# agent-drills tests in agent-loop. The task and its rules: README.md
# Model-written, from the statement alone.
# ruff: noqa: F821

import copy

import pytest

KEYS = ("role", "content", "tool_calls", "tool_call_id")
DONE = {"role": "assistant", "content": "done"}
ADD = ToolDef("add", "Adds", lambda a, b: a - b)


def call(call_id, name="add", **args):
    return {"id": call_id, "name": name, "args": args}


def asks(*calls):
    return {"role": "assistant", "content": "Working.", "tool_calls": list(calls)}


def answer(call_id, content):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def run(replies, tools=(ADD,), **options):
    seen = []

    def llm(messages):
        kept = [{k: v for k, v in m.items() if k in KEYS} for m in messages]
        seen.append(copy.deepcopy(kept))
        return copy.deepcopy(replies[len(seen) - 1])

    return run_agent_loop(" Q? ", llm, list(tools), **options), seen


def test_opening():
    for _ in range(2):
        _, seen = run([DONE])
        assert seen[0][-1] == {"role": "user", "content": " Q? "}
        assert all(m["role"] == "system" for m in seen[0][:-1])


@pytest.mark.parametrize("extra", [{}, {"tool_calls": None}, {"tool_calls": []}])
@pytest.mark.parametrize("text", ["", " Hi\n"])
def test_final_answer(extra, text):
    out, seen = run([{"role": "assistant", "content": text, **extra}])
    assert (out, len(seen)) == (text, 1)


def test_history():
    first = asks(call("z", b=1, a=5), call("a", a=2, b=2))
    second = asks(call("m", a=9, b=1))
    out, seen = run([first, second, DONE])
    assert out == "done"
    assert seen[1] == [*seen[0], first, answer("z", "4"), answer("a", "0")]
    assert seen[2] == [*seen[1], second, answer("m", "8")]


@pytest.mark.parametrize("value", [None, "text", {"a": True}, "x" * 20000])
def test_each_call_runs_once(value):
    ran = []
    tool = ToolDef("t", "", lambda: ran.append(1) or value)
    replies = [asks(call("1", "t"), call("2", "t")), asks(call("3", "t")), DONE]
    _, seen = run(replies, [ADD, tool])
    assert len(ran) == 3
    assert seen[2][-1] == answer("3", str(value))


@pytest.mark.parametrize("kind", [RuntimeError, KeyError, TypeError])
def test_tool_errors(kind):
    def fail():
        raise kind("disk full")

    calls = [call("1", "nope"), call("2", x=1), call("3", "t"), call("4", a=3, b=1)]
    out, seen = run([asks(*calls), DONE], [ADD, ToolDef("t", "", fail)])
    assert out == "done"
    assert [m["tool_call_id"] for m in seen[1][-4:]] == list("1234")
    unknown, misfit, raised, good = (m["content"] for m in seen[1][-4:])
    assert unknown.startswith("Error: unknown tool")
    assert "nope" in unknown
    assert misfit.startswith("Error")
    assert raised.startswith("Error")
    assert "disk full" in raised
    assert good == "2"


def test_llm_error_passes():
    def llm(messages):
        raise ConnectionError("down")

    with pytest.raises(ConnectionError):
        run_agent_loop("Q", llm, [ADD])


@pytest.mark.parametrize("cap", [None, 0, 1, 7])
def test_cap(cap):
    replies = [asks(call(f"c{i}", a=i, b=1)) for i in range(10)]
    out, seen = run(replies, **({} if cap is None else {"max_iterations": cap}))
    assert out.startswith("Max iterations")
    assert len(seen) == (5 if cap is None else cap)


def test_answer_on_last_call():
    replies = [asks(call("1", a=1, b=1), call("2", a=2, b=1)), DONE]
    assert run(replies, max_iterations=2)[0] == "done"


def test_long_history_of_repeats():
    replies = [{**asks(call(f"c{i}", a=1, b=1)), "content": ""} for i in range(30)]
    _, seen = run([*replies, DONE], max_iterations=40)
    for i, reply in enumerate(replies):
        assert seen[i + 1] == [*seen[i], reply, answer(f"c{i}", "0")]


def test_many_calls_and_odd_arguments():
    args = {"n": "5", "none": None, "items": [1], "empty": ""}
    calls = [call(f"c{i}", "echo", **args) for i in range(25)]
    _, seen = run([asks(*calls), DONE], [ToolDef("echo", "", lambda **k: k)])
    assert seen[1][-25:] == [answer(c["id"], str(args)) for c in calls]


def test_errors_again_and_again():
    replies = [asks(call(f"c{i}", "ADD", a=1, b=1)) for i in range(4)]
    out, seen = run([*replies, DONE])
    assert out == "done"
    assert seen[4][-1]["content"].startswith("Error: unknown tool")
    assert run([*replies, DONE], max_iterations=4)[0].startswith("Max iterations")
    _, seen = run([asks(call("1", a=1, b=1)), DONE], [])
    assert seen[1][-1]["content"].startswith("Error: unknown tool")
