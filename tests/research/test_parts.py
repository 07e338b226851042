"""Any answer that meets the core rules of its challenge works as a part, and is used."""

import sys
from collections import Counter
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from agent_drills.agents.parts import Parts
from agent_drills.agents.research import PART_IDS
from agent_drills.agents.research.agent import Researcher
from agent_drills.agents.research.evals.cases import load_cases
from agent_drills.agents.research.evals.evaluation import evaluate
from agent_drills.agents.settings import Settings
from agent_drills.agents.sources.documents import Documents
from agent_drills.grading.challenge import load_catalog
from support.research import BOTH, CHURN, Recording

STEMS = {challenge.id: challenge.folder.name for challenge in load_catalog().select(PART_IDS)}
CASES = {
    k: v for k, v in load_cases([]).items() if k in ("injected", "invented-source", "reader-down")
}


def right_answers(challenge_id):
    package = f"agent_drills_challenges.{STEMS[challenge_id]}.right"
    paths = Path(find_spec(package).origin).parent.glob("[a-z]*.py")
    return {f"{package}.{path.stem}": path for path in sorted(paths)}


def source_of(challenge_id, design="core_only"):
    (path,) = (path for path in right_answers(challenge_id).values() if path.stem == design)
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("turn", range(max(len(right_answers(name)) for name in PART_IDS)))
def test_every_known_right_answer_works_in_its_place(home, turn):
    names = {name: list(right_answers(name)) for name in PART_IDS}
    parts = Parts({name: import_module(own[turn % len(own)]) for name, own in names.items()})
    researcher = Researcher(home, parts)

    waiting = researcher.start(BOTH, Settings())
    done = researcher.decide(waiting.id, True, "s001")

    assert (waiting.status, waiting.error) == ("waiting_approval", None)
    assert len(waiting.request.citations) == 2
    assert (done.status, done.published) == ("done", True)
    assert evaluate(CASES, Recording(), Documents(), parts).verdict.passed


def test_all_its_parts_are_on_the_path(home):
    used = Counter()
    wanted = {
        "plan-executor": ["ready_steps", "validate_plan"],
        "citation-verifier": ["extract_claims", "verify_citations"],
        "permissioned-tools": ["PermissionedExecutor", "wrap_untrusted"],
        "approval-graph": ["build_approval_graph", "decide_run"],
        "eval-gates": ["compute_metrics", "check_gates"],
        "chunker": ["cut_into_passages"],
        "hybrid-search": ["HybridIndex"],
        "structured-output": ["parse_structured"],
    }

    def recording(challenge_id, name):
        real = getattr(sys.modules[f"agent_drills_solutions.{STEMS[challenge_id]}"], name)
        return lambda *args, **named: used.update([name]) or real(*args, **named)

    parts = Parts(
        {key: SimpleNamespace(**{n: recording(key, n) for n in wanted[key]}) for key in PART_IDS}
    )
    researcher = Researcher(home, parts)

    researcher.decide(researcher.start(CHURN, Settings()).id, True, "s001")
    evaluate({}, Recording(), Documents(), parts)

    assert set(used) == {name for names in wanted.values() for name in names}


def test_mine_swaps_in_passing_answers_and_the_run_remembers_them(research, documents):
    broken = source_of("citation-verifier") + "\ndef verify_citations(report, ids):\n    return 0\n"
    chatty = source_of("plan-executor").replace(
        "def validate_plan(",
        "def validate_plan(steps):\n    print('Hi')\n    _mine(steps)\ndef _mine(",
    )
    mine = documents("mine", {"plans.py": chatty, "citations.py": broken})

    started = research("start", CHURN, "--mine", mine, "--json")
    (mine / "citations.py").unlink()
    approved = research("approve", started.json["run"], "--json")

    assert "citation-verifier in" in started.stderr
    assert "Hi" in started.stderr
    for result in (started, approved):
        owners = result.json["parts"]
        assert [name for name in PART_IDS if owners[name] == "mine"] == ["plan-executor"]
    assert approved.json["published"]


@pytest.mark.parametrize("approved", [True, False])
def test_a_decision_holds_though_the_learners_graph_has_changed_meanwhile(home, approved):
    theirs = import_module(f"agent_drills_challenges.{STEMS['approval-graph']}.right.unrolled")
    waiting = Researcher(home, Parts({"approval-graph": theirs})).start(CHURN, Settings())

    done = Researcher(home).decide(waiting.id, approved, "s001")

    assert (done.status, done.published, done.request) == ("done", approved, waiting.request)


def test_a_part_that_raises_fails_the_run_by_name_and_the_reference_resumes_it(home):
    mine = SimpleNamespace()
    exec("def ready_steps(steps, finished):\n    return steps[7]", vars(mine))

    failed = Researcher(home, Parts({"plan-executor": mine})).start(CHURN, Settings())

    assert failed.status == "failed"
    assert failed.error.startswith("Your plan-executor answer, in ready_steps, raised IndexError")
    assert Researcher(home).resume(failed.id).status == "waiting_approval"
