"""Model-written answer: every step is a task that awaits its dependencies; `graphlib` validates.

It needs no scheduler, but every step has a task from the start, even one that will be skipped.
"""

import asyncio
import contextlib
import graphlib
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
    waiting = filter(lambda step: step.id not in finished, steps)
    return [step for step in waiting if not set(step.depends_on).difference(finished)]


def validate_plan(steps: Sequence[PlanStep]) -> None:
    ids = [step.id for step in steps]
    repeated = {name for name in ids if ids.count(name) > 1}
    unknown = {name for step in steps for name in step.depends_on}.difference(ids)
    if repeated or unknown:
        raise ValueError(f"Bad ids: {sorted(repeated | unknown)}")
    # Its CycleError is a ValueError.
    graphlib.TopologicalSorter({step.id: step.depends_on for step in steps}).prepare()


async def execute_plan(
    steps: Sequence[PlanStep], run_step: StepRunner, max_parallel: int | None = None
) -> dict[str, StepOutcome]:
    validate_plan(steps)
    limit = asyncio.Semaphore(max_parallel) if max_parallel else contextlib.nullcontext()

    async def run(step: PlanStep) -> StepOutcome:
        # The shield keeps one waiter's cancellation from a task that others await too.
        before = {name: await asyncio.shield(tasks[name]) for name in step.depends_on}
        if any(outcome.status != "done" for outcome in before.values()):
            return StepOutcome("skipped", "a dependency was not done")
        async with limit:
            try:
                inputs = {name: outcome.output for name, outcome in before.items()}
                return StepOutcome("done", await run_step(step, inputs))
            except Exception as error:
                return StepOutcome("failed", repr(error))

    async with asyncio.TaskGroup() as group:
        tasks = {step.id: group.create_task(run(step)) for step in steps}
    return {name: task.result() for name, task in tasks.items()}
