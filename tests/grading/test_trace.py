"""A failure shows what its models, tools and clock saw, in order, with what was printed."""

import asyncio

import pytest

from agent_drills.checking import call, for_all, forget_calls, trace
from agent_drills.grading.answers import answer_from_code
from agent_drills.grading.running.tracing import MOST_LINES, traced_lines
from agent_drills.views.html import render_html

FORGETS_THE_RESULT = """
def run_agent_loop(query, llm, tools, max_iterations=5):
    messages = [{"role": "user", "content": query}]
    for turn in range(max_iterations):
        print("<turn>", turn)
        reply = llm(messages)
        if not reply.get("tool_calls"):
            return reply["content"]
        messages.append(reply)
        for call in reply["tool_calls"]:
            next(tool for tool in tools if tool.name == call["name"]).fn(**call["args"])
    return "Max iterations"
"""


@pytest.fixture(autouse=True)
def _nothing_traced_yet():
    forget_calls()


def texts():
    return [text for _, _, text, *_ in traced_lines()]


def test_prints_stand_between_what_the_model_and_the_tools_did(grader, catalog):
    result = grader.grade(answer_from_code(catalog["agent-loop"], FORGETS_THE_RESULT))
    failure = next(rule for rule in result.rules if rule.id == "tool-results").failures[0].failure
    kinds = [line.kind for line in failure.trace]
    assert kinds == ["print", "sent", "said", "call", "result", "print", "sent", "said"]
    assert failure.trace[6].text == "the same, and its reply"
    assert "Printed" not in str(failure) and "<turn> 1" in str(failure).partition("Trace:")[2]
    assert "&lt;turn&gt; 1" in render_html(result) and "<turn>" not in render_html(result)


def test_a_message_is_shown_as_it_was_when_it_was_sent():
    messages = [{"content": "one"}]
    trace.by("lead").at(1.5).sent(messages)
    messages[0]["content"] = "two"
    trace.by("lead").sent(messages)
    first, second = traced_lines()
    assert first == ("sent", "model", "[{'content': 'one'}]", "lead", 1.5)
    assert second[2] == "[{'content': 'two'}]"


def test_a_traced_tool_is_still_async_and_still_raises():
    async def divide(a, b):
        return a / b

    with pytest.raises(ZeroDivisionError):
        asyncio.run(trace.tool(divide)(1, b=0))
    assert texts() == ["divide(1, b=0)", "ZeroDivisionError('division by zero')"]


def test_each_of_several_calls_is_marked():
    call(abs, 0)
    call(trace.slept, 1.0)
    assert texts() == ["1 s"]
    call(trace.slept, 2.0)
    assert texts() == ["slept(1.0)", "1 s", "slept(2.0)", "2 s"]


@pytest.mark.parametrize(("events", "last"), [(100, "99 s"), (100_000, "many more")])
def test_a_long_trace_is_cut(events, last):
    for seconds in range(events):
        trace.slept(seconds)
    assert (len(texts()), texts()[0], texts()[-1]) == (MOST_LINES, "0 s", last)


def test_a_property_shows_the_trace_of_the_case_that_it_shows():
    def check(number):
        trace.slept(number)
        assert number < 3

    with pytest.raises(AssertionError, match="3 < 3"):
        for_all(lambda rng, size: size, check)
    assert texts() == ["3 s"]
