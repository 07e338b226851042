from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph.state import CompiledStateGraph


class ApprovalState(TypedDict, total=False):
    brief: Any
    draft: str
    problems: list[str]
    repairs: int
    approved: bool
    actor: str
    published: str


class ReportActions(NamedTuple):
    # (brief) -> draft
    synthesise: Callable[[Any], str]
    # (brief, draft) -> problems
    verify: Callable[[Any, str], list[str]]
    # (brief, draft, problems) -> draft
    repair: Callable[[Any, str, list[str]], str]
    # (brief, draft, problems)
    request_approval: Callable[[Any, str, list[str]], object]
    # (brief, draft, actor) -> where it went
    publish: Callable[[Any, str, str], str]


ApprovalGraph = CompiledStateGraph[Any, Any, Any, Any]


def build_approval_graph(
    actions: ReportActions,
    checkpointer: BaseCheckpointSaver[Any] | None,
    max_repairs: int = 2,
) -> ApprovalGraph:
    """The compiled graph: synthesise, verify, repair, ask, pause, publish."""
    raise NotImplementedError


def decide_run(
    graph: ApprovalGraph,
    thread_id: str,
    approved: bool,
    actor: str,
) -> bool:
    """Hand a decision to a waiting run. If none waits, only return False."""
    raise NotImplementedError
