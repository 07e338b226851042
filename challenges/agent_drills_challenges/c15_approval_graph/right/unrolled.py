"""Model-written answer: no cycle and no counter: the repairs are laid out as a chain of nodes.

It cannot loop for ever, but the graph grows with `max_repairs`, and has no way back for an edit.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import START, StateGraph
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


class Nodes(NamedTuple):
    actions: ReportActions
    max_repairs: int

    def draft(self, number: int, state: ApprovalState) -> Command[str]:
        if number == 0:
            draft = self.actions.synthesise(state["brief"])
        else:
            draft = self.actions.repair(state["brief"], state["draft"], state["problems"])
        return Command(update={"draft": draft, "repairs": number}, goto=f"verify{number}")

    def verify(self, number: int, state: ApprovalState) -> Command[str]:
        problems = self.actions.verify(state["brief"], state["draft"])
        goto = f"draft{number + 1}" if problems and number < self.max_repairs else "request"
        return Command(update={"problems": problems}, goto=goto)

    def request(self, state: ApprovalState) -> None:
        self.actions.request_approval(state["brief"], state["draft"], state["problems"])

    def pause(self, state: ApprovalState) -> ApprovalState:
        reply = interrupt({"draft": state["draft"], "problems": state["problems"]})
        return {"approved": reply["approved"], "actor": reply["actor"]}

    def finish(self, state: ApprovalState) -> ApprovalState:
        if not state["approved"]:
            return {}
        return {"published": self.actions.publish(state["brief"], state["draft"], state["actor"])}


def build_approval_graph(
    actions: ReportActions, checkpointer: BaseCheckpointSaver[Any] | None, max_repairs: int = 2
) -> ApprovalGraph:
    nodes = Nodes(actions, max_repairs)
    graph = StateGraph(ApprovalState)
    for number in range(max_repairs + 1):
        graph.add_node(f"draft{number}", partial(nodes.draft, number))
        graph.add_node(f"verify{number}", partial(nodes.verify, number))
    graph.add_sequence([nodes.request, nodes.pause, nodes.finish])
    return graph.add_edge(START, "draft0").compile(checkpointer)


def decide_run(graph: ApprovalGraph, thread_id: str, approved: bool, actor: str) -> bool:
    config: RunnableConfig = {"configurable": {"thread_id": thread_id}}
    snapshot = graph.get_state(config)
    if not snapshot.next or not snapshot.interrupts:
        return False
    list(graph.stream(Command(resume={"approved": approved, "actor": actor}), config))
    return True
