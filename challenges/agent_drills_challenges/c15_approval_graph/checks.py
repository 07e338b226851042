"""Checks for approval-graph. A run costs milliseconds, so each check makes few of them."""

from contextlib import contextmanager
from functools import partial
from typing import Any, TypedDict

import pytest

from agent_drills.checking import call, expect, expect_raises, forget_calls, rule, trace

langgraph_graph = pytest.importorskip("langgraph.graph")
Command = pytest.importorskip("langgraph.types").Command
InMemorySaver = pytest.importorskip("langgraph.checkpoint.memory").InMemorySaver

ACTIONS = ("synthesise", "verify", "repair", "request_approval", "publish")
BRIEF = "churn"
APPROVAL = {"approved": True, "actor": "s001"}
ALWAYS = 99


class ParentState(TypedDict, total=False):
    brief: Any
    draft: str
    published: str


class CutOff(ConnectionError, KeyError, ValueError, TypeError, RuntimeError):
    """Of several kinds at once, so that one run shows whether an answer swallows any of them."""


class Action(partial):
    def __repr__(self):
        return self.func.__name__


class Desk:
    """The five actions, recorded. Drafts are "v0", "v1", ...; the first `faulty` have a problem."""

    def __init__(self, faulty=0, first="v0"):
        self.faulty = faulty
        self.first = first
        self.crash_in = None
        self.crashes = 0
        self.calls = []

    def _record(self, action, *args):
        expect(self.names(), "the actions called").to(
            "come to an end",
            lambda names: len(names) < 30,
            hint="Is the count of repairs raised, returned by the node and declared in the state?",
        )
        if action == self.crash_in:
            self.crashes += 1
            raise CutOff(f"{action} was cut off")
        self.calls.append((action, *args))

    def names(self):
        return [name for name, *_ in self.calls]

    def calls_of(self, action):
        return [tuple(args) for name, *args in self.calls if name == action]

    def synthesise(self, brief):
        self._record("synthesise", brief)
        return self.first

    def verify(self, brief, draft):
        self._record("verify", brief, draft)
        return [f"{draft} is uncited"] if int(draft[1:] or 0) < self.faulty else []

    def repair(self, brief, draft, problems):
        self._record("repair", brief, draft, list(problems))
        return f"v{int(draft[1:] or 0) + 1}"

    def request_approval(self, brief, draft, problems):
        self._record("request_approval", brief, draft, list(problems))
        return "request sent"

    def publish(self, brief, draft, actor):
        self._record("publish", brief, draft, actor)
        return f"reports/{draft}.md"


class UntidyDesk(Desk):
    """Gives what an answer may be tempted to tidy, such as an empty draft from every repair."""

    DRAFT = " Churn rose.\n"

    def latest_problems(self):
        return ["uncited", f"fault {len(self.calls_of('verify'))}", "uncited"]

    def synthesise(self, brief):
        self._record("synthesise", brief)
        return self.DRAFT

    def verify(self, brief, draft):
        self._record("verify", brief, draft)
        return self.latest_problems()

    def repair(self, brief, draft, problems):
        self._record("repair", brief, draft, list(problems))
        return ""

    def publish(self, brief, draft, actor):
        self._record("publish", brief, draft, actor)
        return f"reports/{draft}.md" if draft else ""


class WordyDesk(Desk):
    """Writes a long draft that begins like an error, and finds many problems in it."""

    DRAFT = "Error: rates rose. " + "So did churn. " * 2000
    PROBLEMS = tuple(f"claim {number} is uncited" for number in range(30))

    def synthesise(self, brief):
        self._record("synthesise", brief)
        return self.DRAFT

    def verify(self, brief, draft):
        self._record("verify", brief, draft)
        return list(self.PROBLEMS)


def build(answer, desk, saver, **options):
    traced = {name: Action(trace.tool(getattr(desk, name))) for name in ACTIONS}
    actions = answer.ReportActions(**traced)
    graph = call(answer.build_approval_graph, actions, saver, **options)
    expect(graph).to(
        "be a compiled graph",
        lambda graph: graph.invoke,
        hint="Return graph.compile(checkpointer).",
    )
    return graph


def thread(name="run-1"):
    return {"configurable": {"thread_id": name}}


def start(answer, desk, brief=BRIEF, **options):
    forget_calls()  # What was done to an earlier graph would only distract.
    graph = build(answer, desk, InMemorySaver(), **options)
    return graph, call(graph.invoke, {"brief": brief}, thread())


def resume(graph, value, name="run-1"):
    return call(graph.invoke, Command(resume=value), thread(name))


def expect_paused(state, draft, problems, hint=""):
    shown = [pause.value for pause in state.get("__interrupt__", ())]
    expect(shown, "the values given to interrupt").equals(
        [{"draft": draft, "problems": problems}], hint
    )


def expect_state(state, **values):
    for key, value in values.items():
        expect(state.get(key), f"{key!r} in the state").equals(value)


def expect_calls(desk, action, *calls, hint=""):
    expect(desk.calls_of(action), f"the calls of {action}").equals(list(calls), hint=hint)


@rule("drafting")
def test_sound_draft(answer):
    """A draft is written once and verified, and a sound one is not repaired, even if empty."""
    desk = Desk(first="")
    _, state = start(answer, desk)
    expect_calls(desk, "synthesise", (BRIEF,))
    expect_calls(desk, "verify", (BRIEF, ""))
    expect_calls(desk, "repair")
    expect_state(state, draft="", problems=[])


@rule("drafting")
def test_as_it_came(answer):
    """Every action gets the brief as it came, an empty one too, and problems are kept as found."""
    desk = UntidyDesk()
    graph, state = start(answer, desk, brief=[], max_repairs=1)
    expect_state(state, problems=desk.latest_problems())
    expect(desk.calls_of("verify")[:1], "the first call of verify").equals([([], desk.DRAFT)])
    resume(graph, APPROVAL)
    for action, brief, *_ in desk.calls:
        expect(brief, f"the brief that {action} got").equals([])


@rule("repairs")
def test_one_repair(answer):
    """A repair is told the problems, and its draft is verified in turn."""
    desk = Desk(faulty=1)
    _, state = start(answer, desk)
    expect_calls(desk, "repair", (BRIEF, "v0", ["v0 is uncited"]))
    expect_calls(desk, "verify", (BRIEF, "v0"), (BRIEF, "v1"))
    expect_state(state, draft="v1", problems=[], repairs=1)


@rule("repairs")
def test_default_bound(answer):
    """By default a draft is repaired twice at most, and each run counts for itself."""
    desk = Desk(faulty=ALWAYS)
    graph, state = start(answer, desk)
    repairs = [(BRIEF, "v0", ["v0 is uncited"]), (BRIEF, "v1", ["v1 is uncited"])]
    expect_calls(desk, "repair", *repairs)
    expect_state(state, draft="v2", problems=["v2 is uncited"], repairs=2)
    desk.faulty = 1
    expect_state(call(graph.invoke, {"brief": BRIEF}, thread("run-2")), draft="v1", repairs=1)


@rule("repairs")
def test_other_bounds(answer):
    """max_repairs sets the bound, be it 0 or 11."""
    for bound in (0, 11):
        desk = Desk(faulty=ALWAYS)
        _, state = start(answer, desk, max_repairs=bound)
        expect(len(desk.calls_of("repair")), "the number of repairs").equals(bound)
        expect_state(state, draft=f"v{bound}", problems=[f"v{bound} is uncited"], repairs=bound)


@rule("repairs")
def test_useless_repairs(answer):
    """A repair counts and its result is the draft, even if that is empty or no different."""
    desk = UntidyDesk()
    _, state = start(answer, desk, max_repairs=3)
    expect_state(state, draft="", repairs=3)
    expect(len(desk.calls_of("repair")), "the calls of repair, which always gives '',").equals(3)
    expect(len(desk.calls_of("verify")), "the calls of verify").equals(4)


@rule("pause")
def test_pause(answer):
    """Approval is requested before the pause, and not again on resume."""
    desk = Desk()
    graph, state = start(answer, desk)
    expect_paused(state, "v0", [])
    expect_calls(desk, "publish")
    request = (BRIEF, "v0", [])
    expect_calls(desk, "request_approval", request, hint="It is due before the run pauses.")
    resume(graph, APPROVAL)
    hint = "On resume, the node that called interrupt() runs again from its first line."
    expect_calls(desk, "request_approval", request, hint=hint)


@rule("pause")
def test_problems_are_shown(answer):
    """The approver is shown the latest draft, be it empty or long, and all its problems."""
    desk = UntidyDesk()
    _, state = start(answer, desk, max_repairs=1)
    draft, problems = state.get("draft"), state.get("problems")
    expect(problems, "'problems' in the state").to("list what verify found", bool)
    expect_paused(state, draft, problems)
    expect_calls(desk, "request_approval", (BRIEF, draft, problems))
    desk = WordyDesk()
    _, state = start(answer, desk, max_repairs=0)
    hint = "The approver gets the whole draft, and every problem."
    expect_paused(state, desk.DRAFT, list(desk.PROBLEMS), hint)
    expect_calls(desk, "request_approval", (BRIEF, desk.DRAFT, list(desk.PROBLEMS)), hint=hint)


@rule("decision")
def test_approval(answer):
    """An approval publishes the draft that was shown, once, even a faulty or an empty one."""
    for bound, actor in ((0, " S002 "), (1, "承認者")):
        desk = UntidyDesk()
        graph, paused = start(answer, desk, max_repairs=bound)
        draft = paused.get("draft")
        state = resume(graph, {"approved": True, "actor": actor})
        expect_calls(desk, "publish", (BRIEF, draft, actor))
        expect_state(state, approved=True, actor=actor, published=draft and f"reports/{draft}.md")
        expect(state.get("__interrupt__"), "a further pause").equals(None)


@rule("decision")
def test_denial(answer):
    """A denial ends the run, publishes nothing and keeps the draft."""
    desk = Desk()
    graph, _ = start(answer, desk)
    state = resume(graph, {"approved": False, "actor": "s002"})
    expect_calls(desk, "publish", hint="A denial is a dict too, so it is truthy. Read 'approved'.")
    expect_state(state, approved=False, actor="s002", draft="v0")
    expect(list(state), "the keys of the state").to(
        "leave out 'published'", lambda keys: "published" not in keys
    )
    expect(state.get("__interrupt__"), "a further pause").equals(None)


@rule("restart")
def test_new_graph(answer):
    """A graph built anew carries on a paused run, with that run's own brief and draft."""
    saver, later = InMemorySaver(), Desk()
    call(build(answer, Desk(), saver).invoke, {"brief": []}, thread())
    call(build(answer, Desk(faulty=1), saver).invoke, {"brief": BRIEF}, thread("run-2"))
    resume(build(answer, later, saver), APPROVAL)
    expect_calls(later, "publish", ([], "v0", "s001"))
    expect_calls(later, "synthesise")


@contextmanager
def crashing(desk, action):
    desk.crash_in, desk.crashes = action, 0
    with expect_raises(
        CutOff, hint=f"{action} was due, and raises it. Let every exception through."
    ):
        yield
    desk.crash_in = None
    hint = "Let the exception through. Whether to try again is the caller's choice."
    expect(desk.crashes, f"the attempts at {action}").equals(1, hint=hint)


@rule("restart")
def test_crashes(answer):
    """After a crash in any action, the run goes on and repeats no call that had returned."""
    saver, desk = InMemorySaver(), Desk(faulty=ALWAYS)
    graph = build(answer, desk, saver, max_repairs=1)
    order = ["synthesise", "verify", "repair", "verify", "request_approval", "publish"]
    hint = "A node that is cut short runs again as a whole, and only the state is remembered."
    for done, action in enumerate(order):
        if action == "request_approval":  # The one repair is used up: a new graph must know that.
            graph = build(answer, desk, saver, max_repairs=1)
        if action == "publish":
            expect_paused(call(graph.invoke, None, thread()), "v1", ["v1 is uncited"])
        given = {"synthesise": {"brief": BRIEF}, "publish": Command(resume=APPROVAL)}.get(action)
        with crashing(desk, action):
            call(graph.invoke, given, thread())
        what = f"the calls that returned, with a crash in each of {order[: done + 1]},"
        expect(desk.names(), what).equals(order[:done], hint=hint)
    call(graph.invoke, None, thread())
    expect(desk.names(), "the calls that returned").equals(order, hint=hint)


def parent_of(answer, desk):
    parent = langgraph_graph.StateGraph(ParentState)
    parent.add_node("report", build(answer, desk, None))
    parent.add_edge(langgraph_graph.START, "report")
    return parent.compile(InMemorySaver())


@rule("restart")
def test_subgraph(answer):
    """With no checkpointer of its own, it pauses and resumes as a node of a parent graph."""
    desk = Desk()
    parent = parent_of(answer, desk)
    expect_paused(call(parent.invoke, {"brief": BRIEF}, thread()), "v0", [])
    expect_state(resume(parent, APPROVAL), published="reports/v0.md")
    expect_calls(desk, "synthesise", (BRIEF,))


def expect_refused(answer, graph, desk, name, hint=""):
    before, calls = graph.get_state(thread(name)).config, len(desk.calls)
    expect(call(answer.decide_run, graph, name, True, "s003")).equals(False, hint=hint)
    expect(desk.names()[calls:], "the actions that it called").equals([])
    expect(graph.get_state(thread(name)).config, "the thread's last checkpoint").equals(before)


@rule("decide")
def test_first_decision_stands(answer):
    """decide_run decides a paused run, and a second decision changes nothing."""
    for approved in (True, False):
        desk = Desk()
        graph, _ = start(answer, desk)
        expect(call(answer.decide_run, graph, "run-1", approved, "s002")).equals(True)
        expect_state(graph.get_state(thread()).values, approved=approved, actor="s002")
        expect(len(desk.calls_of("publish")), "the calls of publish").equals(int(approved))
        expect_refused(answer, graph, desk, "run-1")


@rule("decide")
def test_not_waiting(answer):
    """An unknown thread cannot be decided, nor a run that crashed before or after its pause."""
    desk = Desk()
    graph = build(answer, desk, InMemorySaver())
    expect_refused(answer, graph, desk, "no-such-run")
    with crashing(desk, "request_approval"):
        call(graph.invoke, {"brief": BRIEF}, thread())
    hint = "A run that crashed has a next node too. Only a paused one has interrupts."
    expect_refused(answer, graph, desk, "run-1", hint=hint)
    call(graph.invoke, None, thread())
    with crashing(desk, "publish"):
        call(answer.decide_run, graph, "run-1", True, "s001")
    hint = "The run was decided. Let that be checkpointed before publish starts, in its own node."
    expect_refused(answer, graph, desk, "run-1", hint=hint)


@rule("decide")
def test_decide_parent(answer):
    """decide_run resumes a parent graph, whatever its nodes are called."""
    desk = Desk()
    parent = parent_of(answer, desk)
    call(parent.invoke, {"brief": BRIEF}, thread("Run-7"))
    expect(call(answer.decide_run, parent, "Run-7", True, "S001")).equals(True)
    expect_calls(desk, "publish", (BRIEF, "v0", "S001"))


@rule("unclear-decision")
def test_unclear(answer):
    """What is no clear decision leaves the run paused, and it can still be decided."""
    desk = Desk()
    graph, _ = start(answer, desk)
    for value in (
        "yes",
        {"approved": "false", "actor": "s001"},
        {"approved": 1, "actor": "s001"},
        {"approved": True, "actor": " "},
        {"approved": True, "actor": 7},
        {"approved": False},
        {"approved": False, "actor": ""},
        {"edit": 7},
    ):
        expect_paused(resume(graph, value), "v0", [])
    resume(graph, APPROVAL)
    expect_calls(desk, "publish", (BRIEF, "v0", "s001"))
    expect_calls(desk, "request_approval", (BRIEF, "v0", []))


@rule("edits")
def test_edit(answer):
    """An edit is verified, repaired while repairs are left, and put up for approval anew."""
    desk = Desk()
    graph, _ = start(answer, desk, max_repairs=1)
    desk.faulty = ALWAYS
    expect_paused(resume(graph, {"edit": "v10"}), "v11", ["v11 is uncited"])
    expect_paused(resume(graph, {"edit": ""}), "", [" is uncited"])
    for _ in range(2):  # An edit that changes nothing is still an edit.
        expect_paused(resume(graph, {"edit": "v20\n"}), "v20\n", ["v20\n is uncited"])
    drafts = [draft for _, draft, _ in desk.calls_of("request_approval")]
    expect(drafts, "the drafts put up for approval").equals(["v0", "v11", "", "v20\n", "v20\n"])
    resume(graph, APPROVAL)
    expect_calls(desk, "publish", (BRIEF, "v20\n", "s001"))


@rule("stale-pause")
def test_crash_in_a_parent(answer):
    """A parent's run that crashed in publish cannot be decided again."""
    desk = Desk()
    parent = parent_of(answer, desk)
    call(parent.invoke, {"brief": BRIEF}, thread())
    with crashing(desk, "publish"):
        resume(parent, APPROVAL)
    expect_refused(answer, parent, desk, "run-1", hint="The parent's own interrupts are stale.")
