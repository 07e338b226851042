"""Model-written answer: waves of `gather`, and a depth-first search for cycles.

Short and easy to follow, but each wave waits for its slowest step.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Literal, NamedTuple


class PlanStep(NamedTuple):
    id: str
    goal: str = ""
    depends_on: tuple[str, ...] = ()


class StepOutcome(NamedTuple):
    status: Literal["done", "failed", "skipped"]
    output: str


StepRunner = Callable[[PlanStep, dict[str, str]], Awaitable[str]]


def ready_steps(steps: Sequence[PlanStep], finished: Collection[str]) -> list[PlanStep]:
    return [s for s in steps if s.id not in finished and set(s.depends_on) <= set(finished)]


def validate_plan(steps: Sequence[PlanStep]) -> None:
    needs: dict[str, tuple[str, ...]] = {}
    for step in steps:
        if step.id in needs:
            raise ValueError(f"duplicate id {step.id}")
        needs[step.id] = step.depends_on

    def visit(name: str, path: list[str]) -> None:
        if name not in needs:
            raise ValueError(f"unknown step {name}")
        if name in path:
            raise ValueError("Cycle: " + " -> ".join([*path, name]))
        for needed in needs[name]:
            visit(needed, [*path, name])

    for name in needs:
        visit(name, [])


async def execute_plan(
    steps: Sequence[PlanStep], run_step: StepRunner, max_parallel: int | None = None
) -> dict[str, StepOutcome]:
    validate_plan(steps)
    outputs: dict[str, str] = {}
    errors: dict[str, str] = {}
    while wave := [s for s in ready_steps(steps, outputs) if s.id not in errors]:
        calls = [run_step(s, {name: outputs[name] for name in s.depends_on}) for s in wave]
        results = await asyncio.gather(*calls, return_exceptions=True)
        for step, result in zip(wave, results, strict=True):
            if isinstance(result, BaseException):
                errors[step.id] = str(result)
            else:
                outputs[step.id] = result
    # Only outputs count as finished, so what depends on a failed step never became ready.
    outcomes = {step.id: StepOutcome("skipped", "") for step in steps}
    outcomes.update({name: StepOutcome("done", text) for name, text in outputs.items()})
    outcomes.update({name: StepOutcome("failed", text) for name, text in errors.items()})
    return outcomes
