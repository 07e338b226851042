"""What is checkpointed. It is all plain JSON data, and part of the stored format."""

import operator
from typing import Annotated, Literal, NotRequired, TypedDict

Confidence = Literal["high", "medium", "low"]


class PlannedStep(TypedDict):
    id: str
    goal: str
    depends_on: list[str]
    fills: str | None  # The id of the gap that a re-plan made this step for.


class Finding(TypedDict):
    text: str
    confidence: Confidence
    supported: bool  # The text cites a source that a tool really returned.
    gaps: list[str]
    conflicts: list[str]
    sources: dict[str, str]  # Source id to path or URL, for all that the step saw.
    lessons: list[str]  # Names of `memory.Lesson`.
    # The runs of the first release have neither of these.
    hindered: NotRequired[bool]  # It was cut short, or a failing tool left it with nothing.
    model_error: NotRequired[str]  # Only if the model failed before the step found anything.


class Assignment(TypedDict):
    """All that a step is given: its context starts clean."""

    step: PlannedStep
    inputs: dict[str, Finding]


class Brief(TypedDict):
    """All that the report is written from."""

    findings: list[dict[str, str]]
    sources: dict[str, str]
    supported: bool
    gaps: list[str]
    recalled: list[str]


class ResearchState(TypedDict, total=False):
    recalled: list[str]
    steps: list[PlannedStep]
    plans: int
    plan_faults: list[str]  # Why each refused plan was refused.
    last_plan: Literal["accepted", "empty", "refused"]
    # Parallel steps each add their own key.
    findings: Annotated[dict[str, Finding], operator.or_]
    gaps: dict[str, str]
    # The keys of the approval graph, which is one node of this one.
    brief: Brief
    draft: str
    problems: list[str]
    repairs: int
    approved: bool
    actor: str
    published: str
