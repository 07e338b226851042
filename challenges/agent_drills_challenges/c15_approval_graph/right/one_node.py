"""Model-written answer: one node that loops, as a state machine with its phase in the state.

The whole flow is in one function, but a drawing or a log of the graph shows only that node.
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


class PhasedState(ApprovalState, total=False):
    phase: str


def after_reply(reply: Any) -> PhasedState:
    if isinstance(reply, dict):
        approved, actor = reply.get("approved"), reply.get("actor")
        if isinstance(approved, bool) and isinstance(actor, str) and actor.strip():
            return {"approved": approved, "actor": actor, "phase": "publish" if approved else END}
        if isinstance(reply.get("edit"), str):
            return {"draft": reply["edit"], "phase": "verify"}
    return {"phase": "wait"}


def build_approval_graph(
    actions: ReportActions, checkpointer: BaseCheckpointSaver[Any] | None, max_repairs: int = 2
) -> ApprovalGraph:
    def advance(state: PhasedState) -> PhasedState:
        brief = state["brief"]
        if "phase" not in state:
            return {"draft": actions.synthesise(brief), "repairs": 0, "phase": "verify"}
        draft = state["draft"]
        match state["phase"]:
            case "verify":
                problems = actions.verify(brief, draft)
                mend = problems and state["repairs"] < max_repairs
                return {"problems": problems, "phase": "repair" if mend else "request"}
            case "repair":
                draft = actions.repair(brief, draft, state["problems"])
                return {"draft": draft, "repairs": state["repairs"] + 1, "phase": "verify"}
            case "request":
                actions.request_approval(brief, draft, state["problems"])
                return {"phase": "wait"}
            case "wait":
                return after_reply(interrupt({"draft": draft, "problems": state["problems"]}))
        return {"published": actions.publish(brief, draft, state["actor"]), "phase": END}

    graph = StateGraph(PhasedState).add_node(advance).add_edge(START, "advance")
    graph.add_conditional_edges(
        "advance", lambda state: END if state["phase"] == END else "advance"
    )
    return graph.compile(checkpointer)


def decide_run(graph: ApprovalGraph, thread_id: str, approved: bool, actor: str) -> bool:
    config: RunnableConfig = {"configurable": {"thread_id": thread_id}}
    for pause in graph.get_state(config).interrupts:
        graph.invoke(Command(resume={pause.id: {"approved": approved, "actor": actor}}), config)
        return True
    return False
