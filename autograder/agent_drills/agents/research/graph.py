"""The research graph. Its node names are in every checkpoint, and so part of the stored format."""

import re
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from agent_drills.agents.errors import ModelError
from agent_drills.agents.research.nodes import planner, researcher
from agent_drills.agents.research.nodes.claims import claims_in
from agent_drills.agents.research.nodes.context import RunContext
from agent_drills.agents.research.nodes.reporter import MAX_REPAIRS, Reporter, make_brief
from agent_drills.agents.research.state import Assignment, ResearchState
from agent_drills.agents.research.storage import memory, runs
from agent_drills.agents.research.storage.memory import Lesson
from agent_drills.agents.screen import Activity
from agent_drills.errors import DrillsError
from agent_drills_solutions.c15_approval_graph import (
    ApprovalGraph,
    ReportActions,
    build_approval_graph,
)

FIRST_STATE = ResearchState(steps=[], plans=0, plan_faults=[], last_plan="accepted", gaps={})


class EveryStepFailed(ModelError):
    """The model failed in each step before anything was found, so there is nothing to report."""


def build_graph(context: RunContext, saver: BaseCheckpointSaver[Any] | None) -> ApprovalGraph:
    parts, trace, run = context.parts, context.trace, context.run

    def load_memory(state: ResearchState) -> ResearchState:
        with trace.node("load memory", "memory"):
            recalled = memory.recall(context.home, run.settings.scope, run.question)
        for line in recalled or ["nothing to recall"]:
            context.tell(Activity("memory", line))
        return {"recalled": recalled}

    def plan(state: ResearchState) -> ResearchState:
        with trace.node("plan", "plan"):
            return planner.plan(context, state)

    def execute(state: Assignment) -> ResearchState:
        step_id = state["step"]["id"]
        with trace.node(f"execute {step_id}", step_id):
            finding = researcher.execute(context, state)
        found = f"{finding['confidence']} confidence" if finding["supported"] else "nothing found"
        context.tell(Activity(step_id, f"finished: {found}"))
        return {"findings": {step_id: finding}}

    def check(state: ResearchState) -> ResearchState:
        with trace.node("check", "check"):
            gaps = planner.open_gaps(state)
            if len(state["findings"]) < len(state["steps"]):
                return {"gaps": gaps}
            errors = [finding.get("model_error") for finding in state["findings"].values()]
            if errors and all(errors):
                raise EveryStepFailed(f"No step could be carried out. {errors[0]}")
            brief = make_brief(context, {**state, "gaps": gaps})
        if state["last_plan"] == "accepted":
            context.tell(Activity("check", " ".join(gaps.values()) or "no gaps"))
        return {"gaps": gaps, "brief": brief}

    def write_memory(state: ResearchState) -> None:
        with trace.node("write memory", "memory"):
            _remember(context, state)
        context.tell(Activity("memory", f"written for the scope {run.settings.scope}"))

    # One `Send` a step: LangGraph stores each as it ends, so a kill costs only those under way.
    def ready(state: ResearchState) -> list[Send]:
        return [Send("execute", task) for task in planner.assignments(state, parts)]

    def after_plan(state: ResearchState) -> list[Send] | str:
        return ready(state) or "check"

    def after_check(state: ResearchState) -> list[Send] | str:
        return ready(state) or ("plan" if planner.should_replan(state) else "report")

    reporter = Reporter(context)
    actions = parts.pick(ReportActions)(
        synthesise=reporter.synthesise,
        verify=reporter.verify,
        repair=reporter.repair,
        request_approval=reporter.request_approval,
        publish=reporter.publish,
    )

    graph = StateGraph(ResearchState)
    graph.add_node(load_memory)
    graph.add_node(plan)
    graph.add_node(execute, input_schema=Assignment)
    graph.add_node(check)
    graph.add_node("report", parts.pick(build_approval_graph)(actions, None, MAX_REPAIRS))
    graph.add_node(write_memory)
    graph.add_edge(START, "load_memory")
    graph.add_edge("load_memory", "plan")
    graph.add_conditional_edges("plan", after_plan, ["execute", "check"])
    graph.add_edge("execute", "check")
    graph.add_conditional_edges("check", after_check, ["execute", "plan", "report"])
    graph.add_edge("report", "write_memory")
    graph.add_edge("write_memory", END)
    return graph.compile(saver)


def _remember(context: RunContext, state: ResearchState) -> None:
    run = runs.get(context.home, context.run.id)
    if run.request is None or run.approved is None:
        raise DrillsError("The approval graph ended without a decision. Start the run again.")
    outcome = "approved" if run.approved else "denied"
    episode = (
        f'On {run.started[:10]} the question was "{run.question[:300]}" and the report was '
        f"{outcome}. Gaps: {len(run.request.gaps)}."
    )
    lessons = {Lesson[name] for found in state["findings"].values() for name in found["lessons"]}
    signs = {
        Lesson.PLAN: state["plan_faults"],
        Lesson.GAPS: state["gaps"],
        Lesson.CITATIONS: state.get("repairs"),
    }
    lessons.update(lesson for lesson, sign in signs.items() if sign)
    # Only what a person has approved becomes a fact, so a page cannot plant one unseen.
    facts = _facts(context, run.request) if run.approved else []
    memory.remember(context.home, run.settings.scope, episode, facts, sorted(lessons))


def _facts(context: RunContext, request: runs.ApprovalRequest) -> list[str]:
    sources = {citation["id"]: citation["source"] for citation in request.citations}
    body = request.report.rpartition("\n## Gaps\n")[0]
    facts = []
    for claim in claims_in(body, context.parts):
        if claim.citations and set(claim.citations) <= set(sources):
            # Without its id, since a later run may cite only what it has fetched itself.
            text = re.sub(r" ?\[S[\w, ]+\]", "", claim.text)
            facts.append(f"{text} (from {', '.join(sources[key] for key in claim.citations)})")
    return facts
