# agent-drills tests in plan-executor. The task and its rules: README.md
# Model-written, from the statement alone.
# ruff: noqa: F821

import asyncio
import selectors

import pytest


def plan(**needs):
    return [PlanStep(name, "goal", tuple(deps)) for name, deps in needs.items()]


def simulate(coroutine):
    """Run on a loop whose clock jumps ahead whenever it would wait."""
    now = [0.0]

    class Selector(selectors.SelectSelector):
        def select(self, timeout=None):
            now[0] += timeout or 0
            return []

    loop = asyncio.SelectorEventLoop(Selector())
    loop.time = lambda: now[0]
    try:
        return loop.run_until_complete(coroutine)
    finally:
        loop.close()


def run(steps, fail="", outputs=None, seconds=2):
    log, inputs_of = [], {}

    async def run_step(step, inputs):
        log.append("+" + step.id)
        inputs_of[step.id] = dict(inputs)
        inputs["junk"] = "x"
        await asyncio.sleep(1 if step.id in fail else seconds)
        if step.id in fail:
            raise RuntimeError("site down")
        log.append("-" + step.id)
        return (outputs or {}).get(step.id, step.id.upper())

    return simulate(execute_plan(steps, run_step)), log, inputs_of


def test_ready():
    steps = plan(z="", c="ab", b="", a="")
    assert ready_steps(steps, set()) == [steps[0], steps[2], steps[3]]
    for finished in ({"a", "q"}, ["a", "q"], {"a": None, "q": None}):
        before = finished.copy()
        assert ready_steps(steps, finished) == [steps[0], steps[2]]
        assert finished == before
    assert ready_steps(steps, ["a", "b"]) == steps[:2]
    assert steps == plan(z="", c="ab", b="", a="")


def test_sound_plans():
    for steps in ([], plan(b="aa", a=""), plan(d="bc", b="a", c="a", a="")):
        validate_plan(steps)
        assert list(run(steps)[0]) == [step.id for step in steps]


@pytest.mark.parametrize(
    ("steps", "word"),
    [
        ([PlanStep("twin"), PlanStep("b"), PlanStep("twin", "other")], "twin"),
        ([PlanStep("a"), PlanStep("b", "", ("a", "ghost"))], "ghost"),
        (plan(a="a"), "(?i)cycle"),
        (plan(a="b", b="a"), "(?i)cycle"),
        (plan(r="", a="rc", b="a", c="b"), "(?i)cycle"),
    ],
)
def test_unsound_plans(steps, word):
    with pytest.raises(ValueError, match=word):
        validate_plan(steps)
    ran = []

    async def run_step(step, inputs):
        ran.append(step)
        return ""

    with pytest.raises(ValueError):
        simulate(execute_plan(steps, run_step))
    assert ran == []


def test_outcomes_and_inputs():
    steps = plan(d="bc", c="a", b="a", a="", e="")
    for _ in range(2):
        outcomes, log, inputs = run(steps)
        assert list(outcomes.items()) == [(k, ("done", k.upper())) for k in "dcbae"]
        assert len(log) == 10
        assert inputs["d"] == {"b": "B", "c": "C"}
        assert inputs["b"] == inputs["c"] == {"a": "A"}
        assert inputs["a"] == inputs["e"] == {}
    assert steps == plan(d="bc", c="a", b="a", a="", e="")


@pytest.mark.parametrize("text", ["", "Error: failed", " padded\n"])
def test_any_string_is_done(text):
    outcomes, _, inputs = run(plan(a="", b="a"), outputs={"a": text})
    assert outcomes["a"] == ("done", text)
    assert inputs["b"] == {"a": text}


def test_side_by_side():
    _, log, _ = run([PlanStep(f"s{i}") for i in range(70)])
    assert all(event.startswith("+") for event in log[:70])
    _, log, _ = run(plan(a="", b="a", c="a"))
    assert sorted(log[2:4]) == ["+b", "+c"]


def test_failures():
    outcomes, _, inputs = run(plan(d="c", c="ab", a="", b="", e="b"), fail="a")
    statuses = [outcome.status for outcome in outcomes.values()]
    assert statuses == ["skipped", "skipped", "failed", "done", "done"]
    assert "site down" in outcomes["a"].output
    assert set(inputs) == set("abe")


def test_slow_step_and_long_output():
    outcomes, _, inputs = run(plan(a="", b="a"), "", {"a": "x" * 20000}, 5000)
    assert outcomes["a"] == ("done", "x" * 20000)
    assert inputs["b"] == {"a": "x" * 20000}


def test_ids_are_exact():
    validate_plan([PlanStep("a"), PlanStep("A"), PlanStep("a ")])
    with pytest.raises(ValueError, match="Step"):
        validate_plan([PlanStep("step"), PlanStep("b", "", ("Step",))])
