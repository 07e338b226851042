"""The provider-adapter reference against the SDK's own tool decorator and tool runner."""

import json
from datetime import date
from typing import Literal

import pytest
from anthropic import beta_tool

from agent_drills_challenges.c21_provider_adapter.fake_api import FakeApi, reply
from agent_drills_solutions.c21_provider_adapter import anthropic_tool_for, run_anthropic_turn

QUESTION = [{"role": "user", "content": "Share these out."}]


def divide(a: float, b: float = 2) -> str:
    """Divide one number by another."""
    return str(a / b)


def plot(points: "list[int]", *, style: Literal["line", "bar"], title: str | None = None) -> str:
    """Draw a chart."""


def clock() -> str:
    """Tell the time."""


def use(call_id, name, **arguments):
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def conversations(api):
    """Each request's messages, without the wording of errors, which is free."""
    sent = json.loads(json.dumps([request["messages"] for request in api.requests]))
    for message in (message for messages in sent for message in messages[len(QUESTION) :]):
        for block in message["content"]:
            if block.get("is_error"):
                assert block.pop("content")
    return sent


@pytest.mark.parametrize("function", [divide, plot, clock])
def test_a_tool_is_described_as_the_sdk_describes_it(function):
    assert anthropic_tool_for(function) == beta_tool(function).to_dict()


@pytest.mark.filterwarnings("ignore:Tool 'tides' not found")
def test_a_turn_sends_what_the_sdks_runner_sends():
    thinking = {"type": "thinking", "thinking": "Hmm.", "signature": "c2lnbmVk"}
    replies = [
        reply("tool_use", thinking, use("t1", "divide", a=9), use("t2", "divide", a=1, b=0)),
        reply("pause_turn", {"type": "text", "text": "Searching."}),
        reply("tool_use", use("t3", "tides"), use("t4", "divide", a="nine")),
        reply("end_turn", {"type": "text", "text": "4.5 each."}),
    ]
    ours, theirs = FakeApi(*replies), FakeApi(*replies)

    turn = run_anthropic_turn(ours.client, "a-model", QUESTION, [divide])
    last = theirs.client.beta.messages.tool_runner(
        model="a-model",
        max_tokens=1024,
        messages=QUESTION,
        tools=[beta_tool(divide)],
        thread=False,  # Or the server would keep the conversation.
    ).until_done()

    assert len(ours.requests) == len(replies)
    assert conversations(ours) == conversations(theirs)
    assert (turn.text, turn.stop_reason) == (last.content[0].text, last.stop_reason)


def holding_itself():
    rooms = []
    rooms.append(rooms)
    return rooms


@pytest.mark.parametrize(
    ("output", "content"),
    [
        (date(2030, 5, 17), '"2030-05-17"'),
        ({date(2030, 5, 17): {"東京"}}, '{"2030-05-17":["東京"]}'),
        (range(3), "range(0, 3)"),
        (b"\xff", "b'\\xff'"),
        (holding_itself(), "[[...]]"),
    ],
)
def test_a_tool_that_ran_has_not_failed_whatever_it_returned(output, content):
    def book() -> object:
        return output

    api = FakeApi(reply("tool_use", use("t1", "book")), reply("end_turn"))

    run_anthropic_turn(api.client, "a-model", QUESTION, [book])

    [result] = api.requests[1]["messages"][-1]["content"]
    assert result == {"type": "tool_result", "tool_use_id": "t1", "content": content}
