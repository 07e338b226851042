"""Checks for sub-agents."""

from copy import deepcopy
from itertools import pairwise

from agent_drills.checking import call, expect, expect_raises, forget_calls, rule, trace

COST = 10  # The tokens of each model call.
ODD_TEXTS = ("Error: is the log's first word.", "word " * 4000 + "end")


def tool(name, **args):
    return {"name": name, "args": args}


def delegate(task):
    return tool("delegate", task=task)


def user(task):
    return {"role": "user", "content": task}


def result(call_id, text):
    return {"role": "tool", "tool_call_id": call_id, "content": text}


def reply_of(step):
    if isinstance(step, dict):
        return deepcopy(step)
    if isinstance(step, list):
        calls = [{"id": f"c{number}", **deepcopy(one)} for number, one in enumerate(step, 1)]
        return {"role": "assistant", "content": "Working on it.", "tool_calls": calls}
    return {"role": "assistant", "content": step}


def describe(step):
    if isinstance(step, list):
        calls = (f"{one['name']}({', '.join(map(repr, one['args'].values()))})" for one in step)
        return f"calls {' and '.join(calls)}"
    return f"{'raises' if isinstance(step, BaseException) else 'replies'} {step!r}"


class Abort(BaseException):
    """Carries a failed claim past the `except Exception` that an answer has around a sub-agent."""


class Overloaded(Exception):
    pass


class Team:
    """A model with a script for each task, and the tools. The lead's task is "lead".

    A step is an answer, a list of calls, a whole reply, or an exception to raise.
    """

    def __init__(self, answer, cost=COST, **scripts):
        self.answer = answer
        self.cost = cost
        self.scripts = scripts
        self.histories = {task: [] for task in scripts}
        self.can_delegate = {task: [] for task in scripts}
        self.events = []
        self.not_yet_run = []  # Each tool call, with the task of the agent that made it.

    def __repr__(self):
        scripts = (
            f"for {task!r} it {', then '.join(map(describe, steps))}"
            for task, steps in self.scripts.items()
        )
        return f"<model: {'; '.join(scripts)}>"

    def __call__(self, history, can_delegate):
        try:
            task, step = self.next_step(history)
        except AssertionError as failure:
            trace.sent(history)
            raise Abort(failure) from None
        self.events.append(f"model for {task}")
        self.histories[task].append(deepcopy(history))
        self.can_delegate[task].append(can_delegate)
        agent = trace.by(task.strip())
        agent.sent(history)
        if isinstance(step, BaseException):
            agent.said(step)
            raise step
        reply = reply_of(step)
        agent.said(reply)
        self.not_yet_run += [(task, one) for one in reply.get("tool_calls") or []]
        return self.answer.AgentTurn(reply, self.cost)

    def next_step(self, history):
        expect(history, "the history given to the model").to(
            "be a list that starts with a user message with the agent's task",
            lambda history: isinstance(history, list) and history[0] in map(user, self.scripts),
            hint="It has only a role and a content, and the task is as it was written.",
        )
        expect(len(self.events), "the number of calls").to(
            "stay below 40", lambda count: count < 40, hint="Is each reply added to the history?"
        )
        task = history[0]["content"]
        turn = sum(message.get("role") == "assistant" for message in history)
        expect(history, f"the history of {task!r}").to(
            "hold only that agent's own replies, and none after its answer",
            lambda _: turn < len(self.scripts[task]),
        )
        return task, self.scripts[task][turn]

    def run_tool(self, call):
        self.events.append(call["name"])
        name, agent = call["name"], trace.by(self.maker_of(call).strip())
        agent.called(name, **call["args"])
        if name == "crash":
            agent.returned(name, error := OSError("the disk is full"))
            raise error
        agent.returned(name, text := call["args"].get("gives", f"result of {name}"))
        return text

    def maker_of(self, call):
        """The task of the agent that made this call, or "" if none did."""
        for place, (task, made) in reversed(list(enumerate(self.not_yet_run))):
            if made == call:
                del self.not_yet_run[place]
                return task
        return ""

    def run(self, max_tokens=1000, task="lead", **options):
        forget_calls()
        options = {"max_tokens": max_tokens, **options}
        try:
            return call(self.answer.run_agent_team, task, self, self.run_tool, **options)
        except Abort as abort:
            raise abort.args[0] from None

    def results(self, task="lead"):
        """The tool results that this agent saw at its last model call."""
        expect(len(self.histories[task]), f"the number of model calls for {task!r}").to(
            "be at least 2", lambda count: count >= 2
        )
        return [m.get("content") for m in self.histories[task][-1] if m["role"] == "tool"]


def expect_answer(outcome, text):
    expect(outcome).to("be a TeamOutcome", lambda outcome: hasattr(outcome, "answer"))
    expect(outcome.answer, "the outcome's answer").equals(text)


def expect_outcome(outcome, text, tokens, cost=COST):
    expect_answer(outcome, text)
    expect(outcome.tokens, f"the outcome's tokens, at {cost} for each reply,").equals(tokens)


def expect_events(team, *events, hint=""):
    expect(team.events, "the calls of the model and the tools").equals(list(events), hint=hint)


def expect_history(team, wanted):
    """Compares message by message, since two whole histories are too long to read."""
    got = team.histories["lead"][-1]
    for number, (message, right) in enumerate(zip(got, wanted, strict=False), 1):
        expect(message, f"message {number} of the lead's last history").equals(right)
    expect(got, "the lead's last history").equals(wanted)


def expect_error_then(team, later, task="lead", containing=()):
    """The agent's first result is an error, and the `later` ones follow it."""
    results = team.results(task)
    expect(results[1:], f"the results that {task!r} got after the first").equals(later)
    expect(results[0] if results else None, f"the first result that {task!r} got").starts_with(
        "Error:"
    ).contains(*containing)


@rule("loop")
def test_answers_at_once(answer):
    """The lead starts with its task alone, and a reply without calls is its answer."""
    for calls in ({}, {"tool_calls": []}, {"tool_calls": None}):
        team = Team(answer, lead=[reply_of("Paris") | calls])
        expect_answer(team.run(), "Paris")
        expect(team.histories["lead"], "the histories given to the model").equals([[user("lead")]])


@rule("loop")
def test_empty_answer(answer):
    """A last reply with no content gives an empty answer."""
    for content in (None, ""):
        expect_answer(Team(answer, lead=[content]).run(), "")


@rule("loop")
def test_texts_as_written(answer):
    """The task, a tool's result and the answer are passed on as they were written."""
    task = "  Fix it.\n"
    team = Team(answer, **{task: [[tool("read", gives="  x = 1\n")], "  x = 2\n"]})
    expect_answer(team.run(task=task), "  x = 2\n")
    expect(team.results(task), "the results that the lead got").equals(["  x = 1\n"])


@rule("loop")
def test_any_text(answer):
    """A result or an answer is only text, even if it is long or reads like an error."""
    for text in ODD_TEXTS:
        team = Team(answer, lead=[[tool("read", gives=text)], text])
        expect_answer(team.run(), text)
        expect(team.results(), "the results that the lead got").equals([text])


@rule("loop")
def test_tool_rounds(answer):
    """Each reply is kept whole, and followed by the result of each call, in order."""
    first = reply_of([tool("search"), tool("read", gives="")]) | {"thinking": "Look first."}
    second = reply_of([tool("count")]) | {"content": None}
    team = Team(answer, lead=[first, second, "done"])
    expect_answer(team.run(), "done")
    history = [user("lead"), first, result("c1", "result of search"), result("c2", "")]
    history += [second, result("c1", "result of count")]
    expect_history(team, history)
    model = "model for lead"
    expect_events(team, model, "search", "read", model, "count", model)


@rule("loop")
def test_ids_give_no_order(answer):
    """Calls run in the order of the reply, whatever their ids."""
    calls = [tool("search") | {"id": "z"}, tool("read") | {"id": "a"}]
    team = Team(answer, lead=[calls, "done"])
    team.run()
    expect_events(team, "model for lead", "search", "read", "model for lead")


@rule("loop")
def test_many_rounds(answer):
    """Only the budget limits the number of rounds."""
    steps = iter([[tool("read")]] * 60)

    def answers_after_60_rounds(history, can_delegate):
        reply = reply_of(next(steps, "done"))
        trace.sent(history)
        trace.said(reply)
        return answer.AgentTurn(reply, COST)

    @trace.tool
    def run_tool(call):
        return "a page"

    outcome = call(answer.run_agent_team, "lead", answers_after_60_rounds, run_tool, 1000)
    expect_answer(outcome, "done")


@rule("delegation")
def test_fresh_history(answer):
    """Each sub-agent starts with its own task, and nothing from its parent or a sibling."""
    lead = [[tool("read")], [delegate("q2"), delegate("q3")], "done"]
    team = Team(answer, lead=lead, q2=["2.9%"], q3=["4.8%"])
    team.run()
    for task in ("q2", "q3"):
        expect(team.histories[task], f"the histories of {task!r}").equals([[user(task)]])


@rule("delegation")
def test_task_as_written(answer):
    """A sub-agent gets its task as it was written."""
    task = "  Fix:\n    x = 1\n"
    team = Team(answer, lead=[[delegate(task)], "done"], **{task: ["fixed"]})
    team.run()
    expect(team.histories[task], "the sub-agent's histories").equals([[user(task)]])


@rule("delegation")
def test_similar_names(answer):
    """A tool whose name is only like delegate goes to run_tool."""
    for name in ("Delegate", "delegate_access"):
        team = Team(answer, lead=[[tool(name, task="q3")], "done"], q3=["4.8%"])
        team.run()
        expect_events(team, "model for lead", name, "model for lead")


@rule("delegation")
def test_only_the_answer_returns(answer):
    """The parent gets the sub-agent's answer as the call's result, and none of its work."""
    calls = [tool("search"), delegate("q3")]
    team = Team(answer, lead=[calls, "done"], q3=[[tool("read")], " 4.8%\n"])
    expect_answer(team.run(), "done")
    history = [user("lead"), reply_of(calls), result("c1", "result of search")]
    history.append(result("c2", " 4.8%\n"))
    expect_history(team, history)
    expect(team.results("q3"), "the results that 'q3' got").equals(["result of read"])


@rule("delegation")
def test_order_of_calls(answer):
    """Delegations and other calls run in the order given, and delegate is not sent to run_tool."""
    calls = [delegate("q3"), tool("read"), delegate("q3")]
    team = Team(answer, lead=[calls, "done"], q3=["4.8%"])
    team.run()
    lead, sub = "model for lead", "model for q3"
    expect_events(team, lead, sub, "read", sub, lead)


@rule("delegation")
def test_empty_report(answer):
    """A sub-agent's empty answer is an empty result, and the parent goes on."""
    team = Team(answer, lead=[[delegate("q3")], "done"], q3=[None])
    expect_answer(team.run(), "done")
    expect(team.results(), "the results that the lead got").equals([""])


@rule("delegation")
def test_any_report(answer):
    """A sub-agent's answer arrives as it is, even if it is long or reads like an error."""
    for text in ODD_TEXTS:
        team = Team(answer, lead=[[delegate("q3")], "done"], q3=[text])
        team.run()
        expect(team.results(), "the results that the lead got").equals([text])


@rule("delegation")
def test_many_sub_agents(answer):
    """One reply may start twelve sub-agents."""
    team = Team(answer, lead=[[delegate("q3")] * 12, "done"], q3=["4.8%"])
    team.run()
    expect(team.results(), "the results that the lead got").equals(["4.8%"] * 12)


@rule("depth")
def test_can_delegate(answer):
    """can_delegate is True above max_depth, for each sibling and after each return."""
    lead = [[delegate("a"), delegate("b")], "done"]
    below = [[delegate("leaf")], "part"]
    team = Team(answer, lead=lead, a=below, b=below, leaf=["fact"])
    expect_answer(team.run(max_depth=2), "done")
    flags = {"lead": [True] * 2, "a": [True] * 2, "b": [True] * 2, "leaf": [False] * 2}
    expect(team.can_delegate, "can_delegate at each model call").equals(flags)
    expect(team.results("b"), "the results that 'b' got").equals(["fact"])


@rule("depth")
def test_too_deep(answer):
    """By default a sub-agent that delegates is refused, and goes on with its other calls."""
    sub = [[delegate("leaf"), tool("read")], "part"]
    team = Team(answer, lead=[[delegate("a")], "done"], a=sub, leaf=["fact"])
    expect_answer(team.run(), "done")
    hint = "A model can call a tool that it was not offered."
    expect(team.histories["leaf"], "the model calls for 'leaf'").equals([], hint=hint)
    expect_error_then(team, ["result of read"], "a")
    expect(team.results(), "the results that the lead got").equals(["part"])


@rule("depth")
def test_depth_zero(answer):
    """With max_depth=0, the lead works alone."""
    team = Team(answer, lead=[[delegate("a")], "done"], a=["part"])
    expect_answer(team.run(max_depth=0), "done")
    expect(team.can_delegate["lead"], "can_delegate at each model call").equals([False, False])
    expect_events(team, "model for lead", "model for lead")
    expect_error_then(team, [])


@rule("depth")
def test_deep_team(answer):
    """Only max_depth limits the depth."""
    tasks = ["lead", *"abcdef", "leaf"]
    chain = {task: [[delegate(below)], "done"] for task, below in pairwise(tasks)}
    team = Team(answer, **chain, leaf=["fact"])
    team.run(max_depth=7)
    expect(team.can_delegate["leaf"], "can_delegate at each model call for 'leaf'").equals([False])


@rule("one-budget")
def test_total(answer):
    """Every agent's tokens are counted once, and each run starts from 0."""
    for _ in range(2):
        lead = [[delegate("a"), delegate("leaf")], "done"]
        team = Team(answer, lead=lead, a=[[delegate("leaf")], "part"], leaf=["fact"])
        expect_outcome(team.run(max_depth=2), "done", 6 * COST)


@rule("one-budget")
def test_any_cost(answer):
    """A reply may cost nothing, or a great deal."""
    for cost in (0, 1_234_567):
        team = Team(answer, cost, lead=[[delegate("a")], "done"], a=["part"])
        expect_outcome(team.run(5_000_000), "done", 3 * cost, cost)


@rule("one-budget")
def test_last_reply(answer):
    """The lead's answer counts even if it passes the limit."""
    for max_tokens in (COST + 1, 2 * COST):
        expect_outcome(
            Team(answer, lead=[[tool("read")], "done"]).run(max_tokens), "done", 2 * COST
        )


@rule("one-budget")
def test_no_budget(answer):
    """With max_tokens=0, nothing is called."""
    team = Team(answer, lead=["done"])
    expect_outcome(team.run(0), None, 0)
    expect_events(team)


@rule("one-budget")
def test_stops_everywhere(answer):
    """Wherever in the team the budget runs out, no model or tool is called again."""
    events = ["model for lead", "search", "model for a", "model for leaf", "read"]
    events += ["model for leaf", "count", "model for a", "model for b", "save"]
    model_calls = [place for place, event in enumerate(events, 1) if event.startswith("model")]
    for count, place in enumerate(model_calls, 1):
        team = Team(
            answer,
            lead=[[tool("search"), delegate("a"), delegate("b"), tool("save")], "done"],
            a=[[delegate("leaf"), tool("count")], "part"],
            leaf=[[tool("read")], "fact"],
            b=["part"],
        )
        outcome = team.run(count * COST, max_depth=2)
        expect_events(team, *events[:place], hint=f"Each reply costs {COST} tokens.")
        expect_outcome(outcome, None, count * COST)


@rule("one-budget")
def test_overspent(answer):
    """Tokens beyond the limit are reported too."""
    team = Team(answer, lead=[[delegate("a")], "done"], a=["part"])
    expect_outcome(team.run(COST + 1), None, 2 * COST)


@rule("failures")
def test_model_fails(answer):
    """A sub-agent whose model raises gives an error, and its sibling still runs."""
    for error in (ConnectionError("down"), RuntimeError("no"), Overloaded("busy"), TimeoutError()):
        lead = [[delegate("a"), delegate("b")], "done"]
        team = Team(answer, lead=lead, a=[error], b=["part"])
        expect_answer(team.run(), "done")
        expect_error_then(team, ["part"], containing=[str(error)])


@rule("failures")
def test_tool_fails(answer):
    """A tool that raises ends its sub-agent, whose tokens still count."""
    sub = [[tool("read")], [tool("crash"), tool("save")], "part"]
    team = Team(answer, lead=[[delegate("a")], "done"], a=sub)
    outcome = team.run()
    lead, sub = "model for lead", "model for a"
    expect_events(team, lead, sub, "read", sub, "crash", lead)
    expect_error_then(team, [], containing=["the disk is full"])
    expect_outcome(outcome, "done", 4 * COST)


@rule("failures")
def test_nearest_parent(answer):
    """A failure goes to the agent's own parent, which can still delegate."""
    sub = [[delegate("bad"), delegate("leaf")], "part"]
    team = Team(answer, lead=[[delegate("a")], "done"], a=sub, bad=[OSError("down")], leaf=["fact"])
    team.run(max_depth=2)
    expect_error_then(team, ["fact"], "a", containing=["down"])
    expect(team.results(), "the results that the lead got").equals(["part"])


@rule("failures")
def test_what_gets_through(answer):
    """The lead's own exceptions reach the caller, and so does Ctrl-C in a sub-agent."""
    failures = [(kind("overloaded"), kind) for kind in (OSError, RuntimeError, ValueError)]
    for step, kind in [*failures, ([tool("crash")], OSError)]:
        with expect_raises(kind, hint="The lead has no parent to tell."):
            Team(answer, lead=[step, "done"]).run()
    with expect_raises(KeyboardInterrupt, hint="Catch Exception, not BaseException."):
        Team(answer, lead=[[delegate("a")], "done"], a=[KeyboardInterrupt()]).run()


@rule("bad-task")
def test_bad_task(answer):
    """A task that is missing, blank or no string is refused, and the next call runs."""
    for bad in (tool("delegate"), *map(delegate, ("", " \n", None, 7, ["a"]))):
        team = Team(answer, lead=[[bad, delegate("a")], "done"], a=["part"])
        expect_answer(team.run(), "done")
        expect_events(team, "model for lead", "model for a", "model for lead")
        expect_error_then(team, ["part"])


@rule("long-report")
def test_long_report(answer):
    """Only an answer of more than max_report characters is cut."""
    for limit, report in ((6, "Résumé"), (5, "Résum [cut]"), (0, " [cut]"), (None, "Résumé")):
        team = Team(answer, lead=[[delegate("a")], "done"], a=["Résumé"])
        team.run(max_report=limit)
        expect(team.results(), "the results that the lead got").equals([report])


@rule("long-report")
def test_report_with_marks(answer):
    """An answer is cut even if it reads like an error, or as if it had been cut."""
    for text in ("Error: is the log's first word.", "Error is the first word [cut]"):
        team = Team(answer, lead=[[delegate("a")], "done"], a=[text])
        team.run(max_report=5)
        expect(team.results(), "the results that the lead got").equals(["Error [cut]"])


@rule("long-report")
def test_only_reports(answer):
    """Reports are cut at every depth. Tool results, errors and the lead's answer are not."""
    sub = [[delegate("bad"), tool("read"), delegate("leaf")], "ok"]
    lead = [[delegate("a")], "all done"]
    team = Team(answer, lead=lead, a=sub, bad=[OSError("down")], leaf=["a fact"])
    expect_answer(team.run(max_depth=2, max_report=3), "all done")
    expect_error_then(team, ["result of read", "a f [cut]"], "a", containing=["down"])


@rule("long-report")
def test_no_report_to_cut(answer):
    """With max_report, a run still ends well when a sub-agent uses up the budget."""
    team = Team(answer, lead=[[delegate("a")], "done"], a=[[tool("read")], "part"])
    expect_answer(team.run(2 * COST, max_report=3), None)
