"""`drills agent` as its user sees it: offline, compared, and with their own answers in it."""

import json

import pytest

from agent_drills.agents.tool_agent.loop import PARTS
from support.model_servers import WIRES, Fail, Say, serve
from support.tool_agent import finalize, run_agent, run_as_json, sum_up, texts


def test_it_runs_at_once_with_no_key(drills):
    result = drills("agent", "Why did enterprise churn rise in Q3? What is 15% of 80?", "--json")
    report = json.loads(result.stdout)
    assert result.returncode == 0 and "not an LLM" in result.stderr
    assert list(report) == ["answer", "stopped", "steps", "tokens"]
    assert "4.8%" in report["answer"] and "= 12" in report["answer"]


def test_steps_are_shown_and_a_models_text_stays_text():
    with serve("openai", [sum_up("6 * 7"), Say("[bold]42\x1b[2J")], "unpriced") as server:
        shown = run_agent("Multiply.", server=server).stdout
    assert shown.index("calculator") < shown.index("result") < shown.index("[bold]42")
    assert "\x1b" not in shown and "cost: unknown" in shown


@pytest.mark.parametrize("args", [[" "], ["Hi", "--max-seconds", "nan"], ["Hi", "--model", "x"]])
def test_a_wrong_call_is_one_line(args):
    result = run_agent(*args)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)


@pytest.mark.parametrize("wire", WIRES)
def test_compare_runs_without_and_then_with_thinking(wire):
    script = [Say("Quick."), sum_up("1 + 1", thinking="Hmm."), finalize("Careful.")]
    with serve(wire, script) as server:
        report = run_as_json("Think.", "--compare", "--max-calls", 2, server=server)
    thinks = [bool(body.keys() & {"thinking", "reasoning_effort"}) for body in server.requests]
    assert thinks == [False, True, True]
    quick, careful = report["compare"]["without"], report["compare"]["with"]
    assert (quick["answer"], quick["tokens"]) == ("Quick.", 120)
    assert (careful["answer"], careful["tokens"]) == (report["answer"], 240) == ("Careful.", 240)
    assert careful["cost_cents"] == pytest.approx(2 * quick["cost_cents"]) != 0


def test_compare_shows_both_runs_and_fails_if_either_does():
    with serve("anthropic", [Say("Qui", stop="max_tokens"), finalize("Careful.")]) as server:
        result = run_agent("Think.", "--compare", server=server)
    table = result.stdout.partition("without reasoning")[2]
    assert all(word in table for word in ("tokens", "cents", "time", "Qui", "Careful."))
    assert result.exit_code == 1


def test_compare_keeps_the_first_answer_if_the_model_cannot_think():
    with serve("openai", [finalize("Quick."), Fail(400, "No reasoning here.")]) as server:
        result = run_agent("Think.", "--compare", server=server)
    assert result.exit_code == 1
    assert "Quick." in result.stdout and "No reasoning here." in result.stderr


def test_answers_that_meet_only_the_core_rules_run_the_agent(catalog, tmp_path):
    for part in PARTS:
        source = (catalog[part].folder / "right" / "core_only.py").read_text(encoding="utf-8")
        (tmp_path / f"{part}.py").write_text(source, encoding="utf-8")
    broken = Say(calls=[("calculator", "{")])
    turns = iter([broken, sum_up("1 / 0"), *[sum_up("6 * 7")] * 3, finalize("Done.")])
    with serve("openai", lambda body: next(turns) if "tools" in body else Say("Notes.")) as server:
        result = run_agent("Multiply.", "--mine", tmp_path, "--compact-at", 500, server=server)
    assert result.exit_code == 0 and "Reference parts: none." in result.stdout
    _task, summary, nudge = texts(server.requests[-1], "user")
    assert summary == "Summary: Notes." and "same call" in nudge
    assert texts(server.requests[-1], "result") == ["42", "42"]


def test_an_answer_that_fails_its_rules_is_named_and_left_out(tmp_path):
    wrong = tmp_path / "calculator.py"
    wrong.write_text("def calculate(expression):\n    return 41\n", encoding="utf-8")
    result = run_agent("What is 6 * 7?", "--mine", wrong, "--json")
    assert json.loads(result.stdout)["answer"] == "6 * 7 = 42"
    assert "safe-calculator" in result.stderr
