"""Whatever a model plans, the run ends within its bounds, and the approver is told."""

import json
import threading
from itertools import count

import pytest

from agent_drills.agents.research.offline import SKILLS
from agent_drills.agents.settings import Settings
from support.research import BOTH, CHURN, PATIENCE, UPTIME, Recording, goal_of, plan_of, text_of


@pytest.mark.parametrize(
    ("plan", "cause"),
    [
        (plan_of(("a", CHURN, "b"), ("b", CHURN, "a")), "cycle"),
        (plan_of(("a", CHURN, "a")), "cycle"),
        (plan_of(("a", CHURN, "z")), "'z'"),
        (plan_of(("a", CHURN), ("a", UPTIME)), "more than once"),
        (plan_of(*[(f"s{n}", CHURN) for n in range(7)]), "at most 6"),
        (plan_of(("a", "...")), "goal"),
        (plan_of(), "no steps"),
        (lambda request: "First I would look around.", "JSON"),
        (lambda request: '{"steps": [{"id": "a"}]}', "goal"),
        (lambda request: '{"steps": ' + "[" * 100_000 + "}", "JSON"),
    ],
)
def test_a_plan_that_is_always_broken_gives_way_to_one_step(researcher, plan, cause):
    model = Recording(plan=plan)

    run = researcher(model).start(CHURN, Settings())

    assert run.status == "waiting_approval"
    assert len(model.asked("plan")) == 3
    assert cause in text_of(model.asked("plan")[1])
    (gap,) = run.request.gaps
    assert "plan was refused" in gap
    assert cause in gap
    assert "4.8%" in run.request.report


def test_a_plan_may_come_in_prose_and_with_numbers_for_ids(researcher):
    steps = [{"id": 1, "goal": CHURN}, {"id": 2, "goal": UPTIME, "depends_on": [1]}]
    model = Recording(plan=lambda request: f"Sure!\n```json\n{json.dumps({'steps': steps})}\n```")

    run = researcher(model).start(BOTH, Settings())

    assert len(model.asked("plan")) == 1
    assert "4.8%" in run.request.report


def test_a_model_that_always_leaves_gaps_gets_two_replans(researcher):
    ids = count()

    def longest_chain(request):
        names = [f"s{next(ids)}" for _ in range(6)]
        return plan_of(*[(name, name, *names[:at][-1:]) for at, name in enumerate(names)])(request)

    model = Recording(plan=longest_chain, investigate=lambda r: f"Gap: {goal_of(r)} is open.")

    run = researcher(model).start(CHURN, Settings())

    assert run.status == "waiting_approval"
    assert (len(model.asked("plan")), len(model.asked("investigate"))) == (3, 18)
    assert run.request.gaps[1:] == [f"s{n} is open." for n in range(18)]
    assert "s17 is open." in run.request.report.partition("## Gaps")[2]


def test_a_replan_sees_the_gap_keeps_finished_work_and_closes_the_gap(researcher):
    first = [{"id": "s1", "goal": CHURN}, {"id": "s2", "goal": "Who is the zeppelin pilot?"}]
    plans = iter([first, [*first, {"id": "s3", "goal": UPTIME, "fills": "s2-gap1"}]])
    model = Recording(plan=lambda request: json.dumps({"steps": next(plans)}))

    run = researcher(model).start(BOTH, Settings())

    replan = text_of(model.asked("plan")[1])
    assert '"s2-gap1": "Nothing was found' in replan
    assert "4.8%" in replan
    assert [goal_of(request) for request in model.asked("investigate")].count(CHURN) == 3
    assert run.request.gaps == []
    assert len(run.request.citations) == 2


def test_independent_steps_overlap(researcher):
    everyone = threading.Barrier(6)

    def investigate(request):
        if len(request.messages) == 2:
            everyone.wait(PATIENCE)
        return SKILLS["investigate"](request)

    model = Recording(plan=plan_of(*[(f"s{n}", CHURN) for n in range(6)]), investigate=investigate)

    run = researcher(model).start(CHURN, Settings())

    assert not everyone.broken
    assert run.request.gaps == []


def test_a_step_is_given_the_findings_that_it_depends_on_and_no_others(researcher):
    plan = plan_of(("a", CHURN), ("b", UPTIME), ("c", "What follows?", "a"))
    model = Recording(plan=plan)

    researcher(model).start("What should we know?", Settings())

    seen = {goal_of(request): text_of(request) for request in reversed(model.asked("investigate"))}
    assert "4.8%" in seen["What follows?"]
    assert "99.95%" not in seen["What follows?"]
    assert "4.8%" not in seen[UPTIME]
