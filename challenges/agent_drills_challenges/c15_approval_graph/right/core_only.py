"""Model-written answer: a table of small nodes, joined by conditional edges.

The whole graph fits on a screen, but it trusts whatever value a run is resumed with.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, interrupt


class ApprovalState(TypedDict, total=False):
    brief: Any
    draft: str
    problems: list[str]
    repairs: int
    approved: bool
    actor: str
    published: str


class ReportActions(NamedTuple):
    synthesise: Callable[[Any], str]  # (brief) -> draft
    verify: Callable[[Any, str], list[str]]  # (brief, draft) -> problems
    repair: Callable[[Any, str, list[str]], str]  # (brief, draft, problems) -> draft
    request_approval: Callable[[Any, str, list[str]], object]  # (brief, draft, problems)
    publish: Callable[[Any, str, str], str]  # (brief, draft, actor) -> where it went


ApprovalGraph = CompiledStateGraph[Any, Any, Any, Any]


def build_approval_graph(
    actions: ReportActions, checkpointer: BaseCheckpointSaver[Any] | None, max_repairs: int = 2
) -> ApprovalGraph:
    def wait(s: ApprovalState) -> Any:
        # The decision has the keys "approved" and "actor", so it serves as the update.
        return interrupt({"draft": s["draft"], "problems": s["problems"]})

    def ask(s: ApprovalState) -> ApprovalState:
        actions.request_approval(s["brief"], s["draft"], s["problems"])
        return {}

    nodes: dict[str, Any] = {
        "write": lambda s: {"draft": actions.synthesise(s["brief"]), "repairs": 0},
        "check": lambda s: {"problems": actions.verify(s["brief"], s["draft"])},
        "mend": lambda s: {
            "draft": actions.repair(s["brief"], s["draft"], s["problems"]),
            "repairs": s["repairs"] + 1,
        },
        "ask": ask,
        "wait": wait,
        "send": lambda s: {"published": actions.publish(s["brief"], s["draft"], s["actor"])},
    }
    graph = StateGraph(ApprovalState)
    for name, node in nodes.items():
        graph.add_node(name, node)
    for edge in [(START, "write"), ("write", "check"), ("mend", "check"), ("ask", "wait")]:
        graph.add_edge(*edge)
    graph.add_conditional_edges(
        "check", lambda s: "ask" if s["repairs"] >= max_repairs or not s["problems"] else "mend"
    )
    graph.add_conditional_edges("wait", lambda s: "send" if s["approved"] else END)
    return graph.compile(checkpointer=checkpointer)


def decide_run(graph: ApprovalGraph, thread_id: str, approved: bool, actor: str) -> bool:
    config: RunnableConfig = {"configurable": {"thread_id": thread_id}}
    waiting = any(task.interrupts for task in graph.get_state(config).tasks)
    if waiting:
        graph.invoke(Command(resume={"approved": approved, "actor": actor}), config)
    return waiting
