"""The eight parts as one assistant: with references, with other answers, and on both wires."""

import json
import sys
import threading
from importlib.util import module_from_spec, spec_from_file_location
from types import ModuleType, SimpleNamespace

import pytest

from agent_drills.agents.assistant import CHALLENGES, PARTS
from agent_drills.agents.assistant.conversation import Assistant
from agent_drills.agents.assistant.skills import SKILLS
from agent_drills.agents.errors import PartFailed, SourceUnavailable
from agent_drills.agents.models import open_model
from agent_drills.agents.parts import Parts
from agent_drills.agents.sources.documents import Documents
from agent_drills.agents.sources.search import Hit
from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import load_catalog
from support.model_servers import ALL_WIRES, Fail, Say, serve

CATALOG = load_catalog()
RIGHT_ANSWERS = [
    pytest.param(challenge.id, path, id=f"{challenge.id}-{path.stem}")
    for challenge in CATALOG.select(PARTS)
    for path in sorted(challenge.folder.glob("right/[!_]*.py"))
]
CONVERSATION = [
    "What was revenue in Q3?",
    "And in Q2?",
    "Why did enterprise churn rise in Q3?",
    'What is 6 * 7, and what is the {"refund"} policy?',
    "What is 1 / 0?",
]
VERDICT = Say('{"scores": {"relevance": 1, "grounding": 0.5}, "reasoning": "Fair."}')


@pytest.fixture
def load(monkeypatch):
    def load(path):
        spec = spec_from_file_location(f"answer_{path.parent.parent.name}_{path.stem}", path)
        module = module_from_spec(spec)
        monkeypatch.setitem(sys.modules, spec.name, module)
        spec.loader.exec_module(module)
        return module

    return load


@pytest.fixture(params=["references", "core only"])
def mine(request, load):
    if request.param == "references":
        return {}
    return {c.id: load(c.folder / "right" / "core_only.py") for c in CATALOG.select(CHALLENGES)}


def assistant(mine=None, server=None, documents=None):
    model = (
        open_model(server.model_name, server.url) if server else open_model("offline", None, SKILLS)
    )
    parts = Parts(mine or {})
    return Assistant(model, documents or Documents(parts=parts), parts)


def converse(mine=None):
    reply = assistant(mine).reply
    # A message's wording is the answer's own, so an error is compared up to where it starts.
    return [(e.route, e.answer.split("Error")[0], e.score) for e in map(reply, CONVERSATION)]


def test_it_answers_from_the_bundled_documents():
    revenue, follow_up, churn, two_things, _ = converse()
    assert (revenue[0], revenue[2]) == ("tools", None)
    assert "Revenue in Q3 was $4.5 million." in revenue[1]
    assert "Revenue in Q2 was $4.6 million." in follow_up[1]
    assert follow_up[1].endswith("[revenue.md]")
    assert churn[0] == "research"
    assert all(words in churn[1] for words in ("4.8%", "price increase", "[churn-q3.md]"))
    assert all(words in two_things[1] for words in ("6 * 7 = 42", "full refund"))


def test_it_has_no_canned_answers(tmp_path):
    (tmp_path / "bees.txt").write_text("The bees left because of the cold.", encoding="utf-8")
    reply = assistant(documents=Documents(tmp_path)).reply
    assert reply("Why have the bees left?").answer.endswith("because of the cold. [bees.txt]")
    missed = reply("Why did enterprise churn rise in Q3?")
    assert (missed.answer[:15], missed.score) == ("I found nothing", None)


@pytest.mark.parametrize(
    ("challenge_id", "used_to_reply"),
    [
        ("tool-dispatcher", {"list_tools", "dispatch"}),
        ("tool-calls", {"execute_tool_calls"}),
        ("sliding-window-memory", {"add", "get_messages"}),
        ("retry-backoff", {"retrying"}),
        ("agent-loop", {"run_agent_loop"}),
        ("semantic-router", {"route", "cosine_similarity"}),
        ("llm-judge", {"llm_judge"}),
        ("research-assistant", {"research"}),
        ("hybrid-search", {"search", "score_bm25", "fuse_rankings"}),
    ],
)
def test_each_part_is_really_on_the_path(challenge_id, used_to_reply, load):
    recorded = load(CATALOG[challenge_id].reference_path)
    calls = set()

    def record(frame, event, arg):
        if frame.f_globals is vars(recorded):
            calls.add(frame.f_code.co_name)

    reply = assistant({challenge_id: recorded}).reply
    for set_profile in (sys.setprofile, threading.setprofile):
        set_profile(record)
    try:
        exchanges = [reply("What is 6 * 7?"), reply("Why did enterprise churn rise?")]
    finally:
        for set_profile in (sys.setprofile, threading.setprofile):
            set_profile(None)
    assert used_to_reply <= calls
    assert [exchange.route for exchange in exchanges] == ["tools", "research"]


@pytest.mark.parametrize(("challenge_id", "path"), RIGHT_ANSWERS)
def test_any_right_answer_works_in_its_place(challenge_id, path, load):
    assert converse({challenge_id: load(path)}) == converse()


@pytest.mark.parametrize("faults", [2, 3])
def test_a_search_that_fails_is_tried_three_times(mine, faults):
    tries = []

    def search(query):
        tries.append(query)
        if len(tries) <= faults:
            raise SourceUnavailable("The index is busy.")
        return [Hit("bees.md", "", "There are 40 hives.")]

    exchange = assistant(mine, documents=SimpleNamespace(search=search)).reply("How many hives?")
    assert len(tries) == 3
    assert ("40 hives" if faults == 2 else "failed after 3 attempts") in exchange.answer


@pytest.mark.parametrize("wire", ALL_WIRES)
def test_a_served_model_gets_schemas_results_thinking_and_memory(wire, mine):
    calls = [
        ("calculator", {"expression": "6 * 7"}),
        ("search", {"query": "uptime"}),
        ("calculator", '{"expression": '),
        ("teleport", {}),
    ]
    script = [Say("", calls, thinking="Hmm."), Say("42."), VERDICT]
    script += [Say('["refunds"]'), Say("Because."), VERDICT]
    with serve(wire, script) as server:
        reply = assistant(mine, server).reply
        first, second = reply("What is 6 * 7?"), reply("Why is that?")
    assert (first.answer, first.score, first.usage.total) == ("42.", 0.75, 360)
    assert (second.answer, second.route, server.refusals) == ("Because.", "research", [])
    opening, results, judging, planning, writing, _ = map(json.dumps, server.requests)
    assert "Work out a sum exactly." in opening
    for words in ("Hmm.", '"42"', "99.95%", "Error: invalid arguments", "Error: unknown tool"):
        assert words in results
    assert "99.95%" in judging
    assert "What is 6 * 7?" in planning
    assert "full refund" in writing


def test_a_window_that_opens_with_a_reply_is_still_a_valid_history(mine):
    with serve("anthropic", lambda body: Say("Yes.")) as server:
        reply = assistant(mine, server).reply
        reply("What is " + "very " * 3500 + "long?")
        assert reply("What is short?").answer == "Yes."
    assert len(server.requests[2]["messages"]) == 1


@pytest.mark.parametrize("text", ["[]", "[1, {}]", '[["a"]]', '{"scores": null}', "7", "", "Hi"])
def test_no_shape_of_plan_or_verdict_costs_the_answer(mine, text):
    def script(body):
        is_synthesis = len(server.requests) > 1 and "JSON" not in body["messages"][-1]["content"]
        return Say("Because." if is_synthesis else text)

    with serve("openai", script) as server:
        exchange = assistant(mine, server).reply("Why did churn rise?")
    assert exchange.answer == "Because."
    assert exchange.score in (None, 0.5)


@pytest.mark.parametrize("verdict", [Say("Looks fine!"), Fail(400)], ids=["prose", "refused"])
def test_a_judge_with_no_verdict_gives_no_score(verdict):
    with serve("openai", [Say("It is", stop="max_tokens"), verdict]) as server:
        exchange = assistant(server=server).reply("What is it?")
    assert (exchange.answer, exchange.score) == ("It is", None)
    assert [step.label for step in exchange.activities if step.warning] == ["stopped", "judge"]


def test_a_model_that_never_stops_calling_tools_is_stopped(mine):
    with serve("openai", lambda body: Say(calls=[("search", {"query": "more"})])) as server:
        assert assistant(mine, server).reply("What is it?").answer.startswith("Max iterations")
    assert len(server.requests) == 6


def answer_that_raises(function):
    module = ModuleType("answer")
    exec(f"def {function}(*args): raise KeyError('oops')", vars(module))
    return module


def test_an_answer_that_raises_is_named():
    reply = assistant({"agent-loop": answer_that_raises("run_agent_loop")}).reply
    with pytest.raises(PartFailed, match=r"agent-loop answer, in run_agent_loop, raised KeyError"):
        reply("What is 6 * 7?")


def test_the_reference_takes_over_from_a_judge_that_raises():
    with serve("openai", [Say("42."), VERDICT]) as server:
        mine = {"llm-judge": answer_that_raises("llm_judge")}
        exchange = assistant(mine, server).reply("What is 6 * 7?")
    (warning,) = [step.detail for step in exchange.activities if step.warning]
    assert "Your llm-judge answer" in warning
    assert exchange.score == 0.75


@pytest.mark.parametrize("message", [" \n", "x" * 20_001], ids=["blank", "huge"])
def test_a_blank_or_huge_message_is_refused(message):
    with pytest.raises(DrillsError, match="message"):
        assistant().reply(message)
