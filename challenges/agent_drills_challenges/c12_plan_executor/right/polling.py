"""Model-written answer: a scheduler that polls its tasks, and peels the plan to validate it.

One loop makes every decision, but it notices a step's end up to a quarter of a second late.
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
    ready = []
    for step in steps:
        missing = [name for name in step.depends_on if name not in finished]
        if step.id not in finished and not missing:
            ready.append(step)
    return ready


def validate_plan(steps: Sequence[PlanStep]) -> None:
    left: dict[str, PlanStep] = {}
    for step in steps:
        if step.id in left:
            raise ValueError(f"{step.id} is used twice")
        left[step.id] = step
    for step in steps:
        for name in step.depends_on:
            if name not in left:
                raise ValueError(f"{name} is missing")
    while left:  # Peel off the steps that wait for none of those left.
        blocked = {name: s for name, s in left.items() if left.keys() & set(s.depends_on)}
        if len(blocked) == len(left):
            raise ValueError("cycle")
        left = blocked


async def execute_plan(
    steps: Sequence[PlanStep], run_step: StepRunner, max_parallel: int | None = None
) -> dict[str, StepOutcome]:
    validate_plan(steps)
    ended: dict[str, StepOutcome] = {}
    running: dict[str, asyncio.Future[str]] = {}
    try:
        while len(ended) < len(steps):
            for step in ready_steps(steps, ended):
                if any(ended[name].status != "done" for name in step.depends_on):
                    ended[step.id] = StepOutcome("skipped", "")
                elif step.id not in running and len(running) != max_parallel:
                    inputs = {name: ended[name].output for name in step.depends_on}
                    running[step.id] = asyncio.ensure_future(run_step(step, inputs))
            await asyncio.sleep(0.25)
            for name in [name for name, task in running.items() if task.done()]:
                task = running.pop(name)
                if (error := task.exception()) is not None:
                    ended[name] = StepOutcome("failed", str(error))
                else:
                    ended[name] = StepOutcome("done", task.result())
    finally:
        for task in running.values():
            task.cancel()
        await asyncio.gather(*running.values(), return_exceptions=True)
    return {step.id: ended[step.id] for step in steps}
