"""Compaction and nudges leave a history that both services accept."""

import json
from itertools import count

import pytest

from agent_drills.agents.tool_agent.prompts import NUDGE
from support.model_servers import WIRES, Fail, Say, serve
from support.tool_agent import finalize, outline, run_agent, run_as_json, sum_up, texts

TASK = "Square the numbers from 1001 to 1060."
ROOMY = ["--max-steps", 100, "--max-calls", 100]


def squares(thinking):
    """Sixty calls, in turns of one to five."""
    numbers = count(1001)
    for calls in [1, 2, 3, 4, 5] * 4:
        yield sum_up(*(f"{next(numbers)} ** 2" for _ in range(calls)), thinking=thinking)
    yield finalize("Done.", thinking=thinking)


def with_summaries(turns, summaries=None):
    turns = iter(turns)
    summaries = iter(summaries or (Say(f"Notes {n}.") for n in count(1)))
    return lambda body: next(turns if "tools" in body else summaries)


@pytest.mark.parametrize(
    ("wire", "model", "flags", "thinking"),
    [
        ("anthropic", None, [], ""),
        ("openai", None, [], ""),
        ("anthropic", None, ["--reasoning"], "Hmm, privately."),
        ("anthropic", "claude-haiku-4-5", ["--reasoning"], "Hmm, privately."),
        ("openai", None, ["--reasoning"], ""),
        pytest.param("anthropic", None, [], "Hmm, privately.", id="thinks unasked"),
    ],
)
def test_sixty_calls_are_compacted_and_stay_valid(wire, model, flags, thinking):
    with serve(wire, with_summaries(squares(thinking)), model) as server:
        report = run_as_json(TASK, *ROOMY, "--compact-at", 3000, *flags, server=server)
    assert (report["answer"], report["steps"]) == ("Done.", 21)
    assert report["tokens"] == 120 * len(server.requests)

    summaries = [n for n, body in enumerate(server.requests) if "tools" not in body]
    assert len(summaries) >= 3
    for number, index in enumerate(summaries, start=1):
        before, asked, after = server.requests[index - 1 : index + 2]
        assert "privately" not in json.dumps(asked)
        assert number == 1 or f"Notes {number - 1}." in json.dumps(asked)
        task, summary, *kept = outline(after)
        assert task == ("user", TASK) and summary[1].endswith(f"Notes {number}.")
        if flags or thinking:
            assert kept == []
        else:
            assert texts(before, "result")[-1] in texts(after, "result")
    # No result is lost: the model saw each one, in a turn or in what it was to summarise.
    sent = json.dumps(server.requests)
    assert all(str(n**2) in sent for n in range(1001, 1061))


def test_thinking_goes_back_with_its_call():
    with serve("anthropic", [sum_up("1 + 1", thinking="Easy."), Say("2")]) as server:
        run_as_json(TASK, "--reasoning", server=server)
    assert server.requests[1]["messages"][1]["content"][0]["thinking"] == "Easy."


def test_summaries_count_toward_the_limits():
    with serve("openai", with_summaries(squares(""))) as server:
        flags = ["--compact-at", 1, "--reasoning", "--max-calls", 4]
        report = run_as_json(TASK, *flags, server=server)
    assert (report["stopped"], report["steps"], report["tokens"]) == ("calls", 2, 480)
    assert len(server.requests) == 4


@pytest.mark.parametrize("summary", [Fail(400), Say(""), Say("I will not.", stop="refusal")])
def test_an_excerpt_stands_in_for_a_failed_summary(summary):
    first = sum_up("1001 ** 2", text="Well. " * 2000)
    with serve("openai", with_summaries([first, Say("Done.")], [summary])) as server:
        result = run_agent(TASK, "--compact-at", 6000, "--reasoning", "--json", server=server)
    excerpt = texts(server.requests[-1], "user")[1]
    assert "1002001" in excerpt and len(excerpt) < 4100
    assert result.exit_code == 0 and "no summary" in result.stderr


@pytest.mark.parametrize("wire", WIRES)
def test_the_third_identical_call_is_answered_and_then_nudged(wire):
    script = [sum_up("1 + 1"), sum_up("1 + 1"), sum_up("1 + 1"), sum_up("2 + 2"), Say("4")]
    with serve(wire, script) as server:
        run_as_json(TASK, server=server)
    assert [texts(body, "user").count(NUDGE) for body in server.requests] == [0, 0, 0, 1, 1]
    assert outline(server.requests[3])[-2:] == [("result", "2"), ("user", NUDGE)]


def test_repeats_are_seen_across_compactions():
    turns = [sum_up("1 + 1", thinking="Again.")] * 3 + [Say("2")]
    with serve("anthropic", with_summaries(turns)) as server:
        run_as_json(TASK, "--compact-at", 1, "--reasoning", server=server)
    assert outline(server.requests[-1])[-1] == ("user", NUDGE)


def test_the_offline_model_answers_after_a_summary_and_after_a_nudge():
    assert "= 42" in run_as_json("What is 6 * 7?", "--compact-at", 1, "--reasoning")["answer"]
    result = run_agent("What is 6 * 7? " * 3)
    assert "nudge" in result.stdout and "\n6 * 7 = 42\n" in result.stdout
