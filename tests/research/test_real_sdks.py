"""The command on both SDKs, against local servers that refuse an invalid history."""

import json
import re

import pytest

from agent_drills.agents.research.nodes.passages import source_id
from support.model_servers import ALL_WIRES, WIRES, Fail, Say, serve
from support.research import CHURN

CLAIM = f"Churn rose to 4.8% in Q3 [{source_id('churn-q3.md')}]."
PLAN = Say(json.dumps({"steps": [{"id": "s1", "goal": CHURN}]}))
SEARCH = Say(calls=[("search_documents", {"query": "churn"})], thinking="Search first.")
REST = [SEARCH, Say(f"- {CLAIM}\nConfidence: high"), Say(CLAIM)]


def start(research, server, *more):
    model = ("--model", server.model_name, "--base-url", server.url)
    return research("start", CHURN, *model, *more)


@pytest.mark.parametrize("wire", ALL_WIRES)
def test_each_call_is_a_span_with_its_step_tokens_and_cost(research, wire):
    with serve(wire, [PLAN, *REST]) as server:
        run = start(research, server, "--json").json

    assert server.refusals == []
    assert CLAIM in run["report"]
    trace = research("show", run["run"], "--json").json["trace"]
    chat = f"chat {server.model_name}"
    assert [(span["name"], span["step"], span["tokens"]) for span in trace if span["is_call"]] == [
        (chat, "plan", 120),
        (chat, "s1", 120),
        ("execute_tool search_documents", "s1", None),
        (chat, "s1", 120),
        (chat, "synthesise", 120),
    ]
    assert run["cost_cents"] == pytest.approx(sum(span["cost_cents"] or 0 for span in trace))
    assert run["cost_cents"] > 0
    drawn = research("show", run["run"]).stdout
    assert len(re.findall(r"model call +\w+ +[\d,]+ +120 +0\.\d\d ", drawn)) == 4
    assert research("approve", run["run"], "--json").json["published"]  # The server is gone.


@pytest.mark.parametrize("wire", WIRES)
def test_nudges_denials_and_broken_calls_leave_a_valid_history(research, wire):
    odd = Say(calls=[("publish_report", {"text": "Now"}), ("note", '{"text": "cut')])
    script = [PLAN, odd, Say(calls=[("note", {"text": "Hm"})]), *[SEARCH] * 2, *REST]
    with serve(wire, script) as server:
        run = start(research, server, "--json").json

    assert server.refusals == []
    last_turn = json.dumps(server.requests[6]["messages"])
    assert "same call three times" in last_turn
    assert "last reply" in last_turn
    assert (run["status"], run["published"], run["gaps"]) == ("waiting_approval", False, [])


def test_a_cut_off_finding_is_partial(research):
    cut_off = Say(CLAIM, stop="max_tokens")
    with serve("openai", [PLAN, SEARCH, cut_off, Say('{"steps": []}'), Say(CLAIM)]) as server:
        gaps = start(research, server, "--json").json["gaps"]

    assert "max_tokens" in gaps[0]
    assert gaps[1].startswith("Low confidence")


def test_a_failed_run_remembers_its_model_and_resumes_where_it_failed(research):
    with serve("openai", [PLAN, *REST[:2], Fail(400, "No credit."), REST[2]]) as server:
        failed = start(research, server, "--json")
        resumed = research("resume", failed.json["run"], "--json")

    assert (failed.exit_code, failed.json["status"]) == (1, "failed")
    (line,) = failed.stderr.splitlines()
    assert "No credit." in line
    assert (resumed.json["status"], resumed.json["error"]) == ("waiting_approval", None)
    assert len(server.requests) == 5


def test_an_unknown_price_is_unknown_and_the_key_is_never_stored(research, folder, monkeypatch):
    monkeypatch.setenv("DRILLS_API_KEY", "key-for-this-test")
    with serve("openai", [PLAN, *REST], model="home-made") as server:
        shown = start(research, server).stdout

    assert "Cost: unknown" in shown
    assert research("list", "--json").json["runs"][0]["cost_cents"] is None
    stored = b"".join(path.read_bytes() for path in folder.glob("runs.sqlite*"))
    assert b"home-made" in stored
    assert b"key-for-this-test" not in stored


def test_an_eval_of_a_model_that_never_replies_is_one_line(research):
    with serve("openai", lambda body: Fail(401, "Wrong key.")) as server:
        result = research("eval", "--model", server.model_name, "--base-url", server.url)

    assert result.exit_code == 1
    assert len(result.output.splitlines()) == len(server.requests) == 1


def test_a_run_whose_every_step_was_refused_fails_and_can_be_resumed(research):
    two_steps = Say(json.dumps({"steps": [{"id": name, "goal": CHURN} for name in "ab"]}))
    refusal = Fail(400, "This model takes no tools.")
    with serve("openai", [two_steps, refusal, refusal, PLAN, *REST]) as server:
        failed = start(research, server, "--json")
        resumed = research("resume", failed.json["run"], "--json")

    assert (failed.exit_code, failed.json["status"], failed.json["report"]) == (1, "failed", "")
    assert "takes no tools" in failed.stderr
    assert (resumed.exit_code, resumed.json["gaps"]) == (0, [])
    assert CLAIM in resumed.json["report"]
