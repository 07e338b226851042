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


def ready_steps(
    steps: Sequence[PlanStep],
    finished: Collection[str],
) -> list[PlanStep]:
    """The steps that are not finished, and whose dependencies all are."""
    raise NotImplementedError


def validate_plan(steps: Sequence[PlanStep]) -> None:
    """Raise `ValueError` unless every step can run."""
    raise NotImplementedError


async def execute_plan(
    steps: Sequence[PlanStep],
    run_step: StepRunner,
    max_parallel: int | None = None,
) -> dict[str, StepOutcome]:
    """Run the plan, and say how each step ended."""
    raise NotImplementedError
