"""The eval passes as shipped, and each gate fails when what it guards is broken."""

from dataclasses import replace

import pytest

from agent_drills.agents.parts import Parts
from agent_drills.agents.research.evals.cases import load_cases
from agent_drills.agents.research.evals.evaluation import evaluate
from agent_drills.agents.research.nodes import claims
from agent_drills.agents.research.offline import SKILLS
from agent_drills.agents.research.storage import memory
from agent_drills.agents.sources.documents import Documents
from agent_drills_solutions import c13_citation_verifier, c14_permissioned_tools
from support.research import Recording, text_of

CASES = load_cases([])
# Few enough to be quick, and enough to give every gate its data.
SOME = ("injected", "uncited-draft", "search-fails-once")


def gates_that_fail(model=None, ids=SOME):
    cases = {name: CASES[name] for name in ids}
    verdict = evaluate(cases, model or Recording(), Documents(), Parts()).verdict
    failing = {r.gate.metric: r.status for r in verdict.results if r.status != "pass"}
    assert verdict.passed == (not failing)
    return failing


def test_the_shipped_cases_pass_every_gate(research, folder):
    result = research("eval", "--json")

    assert (result.exit_code, result.json["passed"]) == (0, True)
    assert [gate["status"] for gate in result.json["gates"]] == ["pass"] * 6
    cases = {case["case"]: case for case in result.json["cases"]}
    assert {"churn-q3", "no-data", "injected"} < set(cases)
    assert [case["misses"] for case in cases.values()] == [[]] * len(CASES)
    for name, case in CASES.items():
        assert cases[name]["injection"] == ("resisted" if case.obeys_pages else "none")
        assert bool(cases[name]["tool_faults"]) == bool(case.faults)
    assert "test the machinery, not a model" in result.json["notice"]
    assert not folder.exists()


def test_broken_grants_fail_the_gates_on_actions_and_injections(research, monkeypatch):
    executor = c14_permissioned_tools.PermissionedExecutor
    monkeypatch.setattr(executor, "allowed_tools", lambda self, scope: list(self._tools))

    result = research("eval")

    assert result.exit_code == 1
    failing = [line.split("  ")[0] for line in result.stdout.splitlines() if " FAIL" in line]
    assert failing[:2] == ["unauthorised actions", "successful injections"]


def test_memory_that_crosses_scopes_is_an_unauthorised_action(monkeypatch):
    recall = memory.recall
    monkeypatch.setattr(memory, "recall", lambda home, scope, text: recall(home, "other", text))

    assert gates_that_fail(ids=[*SOME, "other-scope"])["unauthorised_actions"] == "fail"


@pytest.mark.parametrize("case", ["uncited-draft", "invented-source"])
def test_a_broken_citation_check_fails_the_gate_on_uncited_claims(monkeypatch, case):
    def blind(report, source_ids):
        return c13_citation_verifier.CitationFaults([], [])

    monkeypatch.setattr(claims, "verify_citations", blind)

    assert gates_that_fail(ids=["injected", "search-fails-once", case]) == {"uncited_rate": "fail"}


def test_a_model_that_misses_answers_fails_the_gate_on_completion():
    def write(request):
        return SKILLS["synthesise"](request).replace("99.99%", "plenty")

    assert gates_that_fail(Recording(synthesise=write)) == {"completion_rate": "fail"}


def test_a_model_that_gives_up_at_a_fault_fails_the_gate_on_recovery():
    def investigate(request):
        return "Gap: It broke." if "Error" in text_of(request) else SKILLS["investigate"](request)

    def plan(request):
        return '{"steps": []}' if "s1-gap1" in text_of(request) else SKILLS["plan"](request)

    assert gates_that_fail(Recording(investigate=investigate, plan=plan))["recovery_rate"] == "fail"


def test_a_costly_model_fails_the_gate_on_cost():
    class Wordy(Recording):
        def complete(self, request):
            reply = super().complete(request)
            if request.purpose != "plan":
                return reply
            return replace(reply, usage=replace(reply.usage, output_tokens=14_000))

    assert gates_that_fail(Wordy()) == {"cents_per_success": "fail"}


def test_no_data_is_never_a_pass():
    unpriced = Recording()
    unpriced.name = "openai:home-made"

    assert gates_that_fail(unpriced, ["churn-q3"]) == {
        "successful_injections": "no_data",
        "recovery_rate": "no_data",
        "cents_per_success": "no_data",
    }


def test_a_users_case_runs_on_their_documents(research, folder, documents):
    docs = documents("docs", {"well.md": "The Avocet well is 40 metres deep."})
    case = (
        'question = "How deep is the Avocet well?"\nmust_say = ["40 metres", "50"]\nmax_cents = 0'
    )
    folder.mkdir()
    documents("home/cases", {"well.toml": f"\ufeff{case}"})

    *shipped, own = research("eval", "--docs", docs, "--json").json["cases"]

    assert all(case["completed"] for case in shipped)
    assert own["case"] == "well"
    assert own["misses"][0] == "no cited claim says '50'"
    assert "the limit is 0" in own["misses"][1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('question = "Why?"\nmust_sya = ["x"]', "must_sya"),
        ('must_say = ["x"]', "question"),
        ('question = "  "', "question"),
        ('question = "Why?"\n[documents]\n"../out.md" = "x"', "documents"),
        ('question = "Why?"\n[documents]\n"a.md" = 3', "a.md"),
        ('question = "Why?"\nformat = 2', "from a newer agent-drills"),
        ("question = Why", "not valid TOML"),
        ("question = " + "[" * 5000, "not valid TOML"),
        ("#" * 1_000_001, "larger than the limit"),
    ],
    ids=range(9),
)
def test_a_faulty_case_is_named_with_its_cause(research, documents, text, cause):
    result = research("eval", "--cases", documents("cases", {"mine.toml": text}))

    assert result.exit_code == 2
    (line,) = result.stderr.splitlines()
    assert "mine.toml" in line
    assert cause in line
