"""Checks of the budget and of the loop that keeps to it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import wraps

from agent_drills.checking import call, expect, expect_raises, for_all, forget_calls, rule, trace
from agent_drills_challenges.scripted import abridged

TASK = {"role": "user", "content": "Do the task."}
LOG_LINE = "Error: a line of a log, and no failure"


class Clock:
    """Moves only when it is told to."""

    def __init__(self, start=0.0):
        self.start = self.now = start

    def __call__(self):
        return self.now

    @property
    def trace(self):
        """With the time, once any has passed."""
        return trace if self.now == self.start else trace.at(self.now - self.start)

    def __repr__(self):
        moved = f", and later {self.now:g}" if self.now != self.start else ""
        return f"<a clock that reads {self.start:g}{moved}>"


@dataclass
class Reply:
    stop_reason: str
    content: str | None = None
    calls: int = 0
    tokens: int = 10
    extra: tuple = ()

    def message(self, step):
        message = {"role": "assistant", "content": self.content}
        if self.calls:
            message["tool_calls"] = [tool_call(step, n) for n in range(1, self.calls + 1)]
        return message | copied(dict(self.extra))

    def __repr__(self):
        parts = [self.stop_reason, repr(self.content), f"{self.tokens} tokens"]
        parts += [f"{self.calls} call{'s' * (self.calls > 1)}"] * bool(self.calls)
        parts += [f"{key}={value!r}" for key, value in self.extra]
        return f"({', '.join(parts)})"


def asks(content=None, calls=1, **more):
    return Reply("tool_use", content, calls, **more)


def says(content="Done.", **more):
    return Reply("end_turn", content, **more)


def tool_call(step, number):
    return {"id": f"c{step}.{number}", "name": "look_up", "args": {"page": step * 10 + number}}


def result(step, number=1):
    content = f"page {step * 10 + number}"
    return {"role": "tool", "tool_call_id": f"c{step}.{number}", "content": content}


def copied(value):
    if isinstance(value, dict):
        return {key: copied(item) for key, item in value.items()}
    return [copied(item) for item in value] if isinstance(value, list) else value


class Runaway(BaseException):
    """Ends a loop that would never end, whatever it catches."""


class Model:
    """Gives its replies in turn, and the last one from then on. An exception is raised instead."""

    def __init__(self, answer, replies, clock, seconds):
        self.turn, self.replies, self.seen = answer.ModelTurn, replies, []
        self.clock, self.seconds = clock, seconds

    def __call__(self, history):
        self.seen.append(copied(history))
        step = len(self.seen)
        if step > 40:
            raise Runaway
        reply = self.replies[min(step, len(self.replies)) - 1]
        self.clock.trace.sent(history)
        self.clock.now += self.seconds
        self.clock.trace.said(reply)
        if isinstance(reply, Exception):
            raise reply
        return self.turn(reply.message(step), reply.stop_reason, reply.tokens)

    def __repr__(self):
        steps = (
            f"raises {r!r}" if isinstance(r, Exception) else f"replies {r!r}" for r in self.replies
        )
        slow = f"takes {self.seconds} s and " if self.seconds else ""
        return f"<a model that {slow}{', then '.join(steps)}>"


class Tools:
    """Each call gives the page that it asks for, unless there is an `outcome` to give or raise."""

    def __init__(self, clock, seconds, outcome):
        self.clock, self.seconds, self.outcome, self.ran = clock, seconds, outcome, []

    def __call__(self, tool_call):
        self.ran.append(tool_call["id"])
        self.clock.trace.called("run_tool", tool_call)
        self.clock.now += self.seconds
        outcome = f"page {tool_call['args']['page']}" if self.outcome is None else self.outcome
        self.clock.trace.returned("run_tool", outcome)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def __repr__(self):
        if self.outcome is not None:
            verb = "raise" if isinstance(self.outcome, Exception) else "return"
            return f"<tools that {verb} {abridged(self.outcome)}>"
        return f"<tools that take {self.seconds} s each>" if self.seconds else "<tools>"


class Run:
    """A model, tools and a budget, and what the loop made of them."""

    def __init__(
        self, answer, *replies, model_seconds=0, tool_seconds=0, tools_give=None, **limits
    ):
        forget_calls()
        self.loop = answer.run_budgeted_loop
        self.clock = Clock()
        self.model = Model(answer, replies, self.clock, model_seconds)
        self.tools = Tools(self.clock, tool_seconds, tools_give)
        self.budget = call(answer.RunBudget, **limits, clock=self.clock)

    def go(self, task=TASK["content"], **options):
        if "prepare" in options:
            options["prepare"] = self.traced(options["prepare"])
        try:
            self.outcome = call(self.loop, task, self.model, self.tools, self.budget, **options)
        except Runaway:
            expect("more than 40", "the number of model calls").equals("within the limits")
        expect(self.outcome).to("be a LoopOutcome", lambda got: hasattr(got, "stopped"))
        return self

    def traced(self, prepare):
        """What it returns is left out of the trace, since the model is sent that next."""

        @wraps(prepare)
        def traced_prepare(history):
            self.clock.trace.sent(history, to="prepare")
            return prepare(history)

        return traced_prepare

    def stopped(self, expected, hint=""):
        expect(self.outcome.stopped, "`stopped`").equals(expected, hint)
        return self

    def answered(self, expected, hint=""):
        expect(self.outcome.answer, "`answer`").equals(expected, hint)
        return self

    def called_model(self, times, hint=""):
        expect(len(self.model.seen), "the number of model calls").equals(times, hint)
        return self

    def history(self, step):
        expect(len(self.model.seen), "the number of model calls").to(
            f"be at least {step}", lambda made: made >= step
        )
        return self.model.seen[step - 1]


def spent(budget):
    return expect((budget.tokens, budget.calls), "the budget's (tokens, calls)")


@rule("limits")
def test_counting(answer):
    """Each charge adds its tokens and one call, a charge of 0 too."""
    budget = call(answer.RunBudget, clock=Clock())
    expect(call(budget.exhausted)).equals(None)
    spent(budget).equals((0, 0))
    for tokens in (30, 0, 12):
        call(budget.charge, tokens)
    spent(budget).equals((42, 3))
    spent(call(answer.RunBudget, clock=Clock())).equals(
        (0, 0), hint="Two budgets share their counts."
    )
    spent(budget).equals((42, 3), hint="Two budgets share their counts.")


@rule("limits")
def test_reaching(answer):
    """A limit is reached at exactly its figure: by default 100,000 tokens or 20 calls."""
    for limits, charges, name in [
        ({"max_tokens": 50}, [20, 29, 1], "tokens"),
        ({"max_calls": 2}, [5, 5], "calls"),
        ({}, [99_999, 1], "tokens"),
        ({}, [1] * 20, "calls"),
        ({"max_tokens": 5_000_000}, [4_999_999, 1], "tokens"),
        ({"max_calls": 120}, [1] * 120, "calls"),
    ]:
        forget_calls()
        budget = call(answer.RunBudget, **limits, clock=Clock())
        for tokens in charges[:-1]:
            call(budget.charge, tokens)
        expect(call(budget.exhausted)).equals(None)
        call(budget.charge, charges[-1])
        got = call(budget.exhausted)
        expect(got).equals(name, "" if got else "Nothing is left once the limit is reached.")


@rule("limits")
def test_past_the_limit(answer):
    """Charges past a limit are still counted, and the limit stays reached."""
    for limits, name in [({"max_tokens": 10}, "tokens"), ({"max_calls": 1}, "calls")]:
        budget = call(answer.RunBudget, **limits, clock=Clock())
        call(budget.charge, 25)
        call(budget.charge, 5)
        spent(budget).equals((30, 2))
        expect(call(budget.exhausted)).equals(name)
        expect(call(budget.exhausted)).equals(name)


@rule("limits")
def test_zero_limits(answer):
    """A limit of 0 is reached at once; tokens are named before calls, and calls before seconds."""
    for limits, name in [
        ({"max_tokens": 0}, "tokens"),
        ({"max_calls": 0}, "calls"),
        ({"max_seconds": 0}, "seconds"),
        ({"max_calls": 0, "max_seconds": 0}, "calls"),
        ({"max_tokens": 0, "max_calls": 0, "max_seconds": 0}, "tokens"),
    ]:
        forget_calls()
        got = call(call(answer.RunBudget, **limits, clock=Clock()).exhausted)
        expect(got).equals(name)


@rule("limits")
def test_later_limits(answer):
    """The order of the names holds, whichever limit was reached earliest."""
    budget = call(answer.RunBudget, max_tokens=10, max_calls=1, clock=Clock())
    for name in ("calls", "tokens"):
        call(budget.charge, 5)
        expect(call(budget.exhausted)).equals(name)


@rule("clock")
def test_seconds_left(answer):
    """The time runs on the given clock from when the budget is made, by default for 120 s."""
    clock = Clock(5000.0)
    budget = call(answer.RunBudget, clock=clock)
    clock.now += 20
    got = call(budget.seconds_left)
    expect(got).close_to(100, "The time runs from `__init__`." if got == 120 else "")
    call(budget.charge, 1)
    clock.now += 0.0625
    expect(call(budget.seconds_left)).close_to(99.9375)


@rule("clock")
def test_time_up(answer):
    """When the time is up, 0 seconds are left and the limit is reached."""
    for passed, left, name in [(9.9999, 0.0001, None), (10, 0, "seconds"), (25, 0, "seconds")]:
        forget_calls()
        clock = Clock()
        budget = call(answer.RunBudget, max_seconds=10, clock=clock)
        clock.now += passed
        expect(call(budget.exhausted)).equals(name)
        expect(call(budget.seconds_left)).close_to(left)


@rule("clock")
def test_real_clock(answer):
    """With no clock given, a new budget has time left."""
    left = call(call(answer.RunBudget, max_seconds=3600).seconds_left)
    expect(left).to("be a little under 3600", lambda left: 3000 < left <= 3600.001)


@rule("clock")
def test_own_start(answer):
    """A second budget on the same clock has its own start and its own limit."""
    clock = Clock(5000.0)
    first = call(answer.RunBudget, max_seconds=60, clock=clock)
    clock.now += 20
    second = call(answer.RunBudget, max_seconds=7.5, clock=clock)
    expect(call(second.seconds_left), "the second budget's time").close_to(7.5)
    expect(call(first.seconds_left), "the first budget's time").close_to(40)


@rule("tool-turns")
def test_opening(answer):
    """Every run starts from its own task alone."""
    for task in ("Find the first page.", " And the second?\n", ""):
        run = Run(answer, asks(), says()).go(task)
        expect(run.history(1), "the first history").equals([{"role": "user", "content": task}])


@rule("tool-turns")
def test_history(answer):
    """Each reply is followed by the results of its calls, in order, and each call runs once."""
    first, second = asks("Looking.", calls=3), asks()
    run = Run(answer, first, second, says()).go()
    history = [TASK, first.message(1), result(1, 1), result(1, 2), result(1, 3)]
    expect(run.history(2), "the second history").equals(history)
    third = run.history(3)
    expect(third[5:], "the third history, after its first five messages,").equals(
        [second.message(2), result(2)]
    )
    expect(third[:5], "the first five messages of the third history").equals(history)
    expect(sorted(run.tools.ran), "the calls that ran").equals(["c1.1", "c1.2", "c1.3", "c2.1"])


@rule("tool-turns")
def test_repeated_calls(answer):
    """Calls run in the reply's order, even if an id or a request has been seen before."""
    calls = [tool_call(1, 1) | {"id": call_id} for call_id in ("z", "a", "a")]
    reply = asks(calls=0, extra=(("tool_calls", calls),))
    run = Run(answer, reply, reply, says()).go()
    expect(run.tools.ran, "the calls that ran").equals(["z", "a", "a"] * 2)
    run = Run(answer, asks(calls=26), says()).go()
    expect(len(run.tools.ran), "the number of calls that ran").equals(26)


@rule("tool-turns")
def test_thinking(answer):
    """A reply goes back with all its keys, such as its thinking."""
    reply = asks(extra=(("thinking", [{"text": "Hmm.", "signature": "x7"}]), ("vendor", 7)))
    got = Run(answer, reply, says()).go().history(2)
    rebuilt = len(got) == 3 and "vendor" not in got[1]
    expect(got, "the second history").equals(
        [TASK, reply.message(1), result(1)],
        hint="Append the message itself: a rebuilt one loses keys." if rebuilt else "",
    )


@rule("tool-turns")
def test_empty_result(answer):
    """A tool's text is passed on as it is, be it empty, long or an error."""
    for text in ("", " long\n" * 2000, "Error: no such page"):
        run = Run(answer, asks(), says(), tools_give=text).go()
        expect(run.history(2)[-1], "the last message").equals(result(1) | {"content": text})
        expect(run.tools.ran, "the calls that ran").equals(["c1.1"])


@rule("tool-turns")
def test_exceptions(answer):
    """An exception from the model or from run_tool reaches the caller."""
    for kind in (ConnectionError, TimeoutError, KeyError, ValueError):
        with expect_raises(kind):
            Run(answer, kind("no reply")).go()
        with expect_raises(kind):
            Run(answer, asks(), says(), tools_give=kind("no page")).go()


@rule("stop-reasons")
def test_end_turn(answer):
    """end_turn ends the run as answered, with that reply's text."""
    Run(answer, says(" Paris.\n")).go().stopped("answered").answered(" Paris.\n").called_model(1)
    run = Run(answer, asks("Looking."), says("Rome.", extra=(("tool_calls", []),))).go()
    run.stopped("answered").answered("Rome.").called_model(2)
    Run(answer, says(LOG_LINE)).go().stopped("answered").answered(LOG_LINE)


@rule("stop-reasons")
def test_silent_end(answer):
    """An end_turn with no text gives an empty answer."""
    for content in (None, ""):
        run = Run(answer, asks("Looking."), says(content)).go().stopped("answered")
        stale = run.outcome.answer == "Looking."
        run.answered("", "Earlier text is returned only by an unanswered run." if stale else "")


@rule("stop-reasons")
def test_other_reasons(answer):
    """Any other stop reason ends the run, and is named."""
    for reason in ("max_tokens", "refusal", "stop_sequence", "out_of_ideas", "END_TURN"):
        run = Run(answer, Reply(reason, "The answer is"), says()).go()
        went_on = len(run.model.seen) > 1
        run.stopped(reason, "The loop went on as if nothing had happened." if went_on else "")
        run.called_model(1)


@rule("stop-reasons")
def test_cut_off_calls(answer):
    """The calls of a reply that stopped for another reason do not run."""
    for reason in ("max_tokens", "refusal", "content_filter"):
        run = Run(answer, asks(), Reply(reason, calls=2), says()).go()
        expect(run.tools.ran, "the calls that ran").equals(
            ["c1.1"], hint="Their arguments may be half-written." if len(run.tools.ran) > 1 else ""
        )
        run.stopped(reason)


@rule("spending")
def test_charged(answer):
    """Every reply is charged once, the last one too."""
    for reason, text in [
        ("end_turn", "Done."),
        ("end_turn", None),
        ("refusal", None),
        ("max_tokens", "It"),
    ]:
        last = Reply(reason, text, tokens=7)
        run = Run(answer, asks(calls=2, tokens=100), asks(tokens=0), last).go(max_steps=3)
        missed = run.budget.tokens == 100
        spent(run.budget).equals((107, 3), "The last reply was not charged." if missed else "")


@rule("spending")
def test_charged_before_a_crash(answer):
    """A reply is charged even if one of its tools then raises."""
    run = Run(answer, asks(), says(), tools_give=ConnectionError("the line is dead"))
    with suppress(ConnectionError):  # Whether it gets out is for the rule `tool-turns` to judge.
        run.go()
    replies = max(len(run.model.seen), 1)
    spent(run.budget).equals((10 * replies, replies), "Charge a reply before its tools run.")


@rule("spending")
def test_stops_at_limit(answer):
    """The run stops at the limit that it meets, and names it."""
    Run(answer, asks(tokens=40), max_tokens=100).go().stopped("tokens").called_model(3)
    Run(answer, asks(calls=3), max_calls=2).go().stopped("calls").called_model(2)
    Run(answer, asks(), tool_seconds=4, max_seconds=8).go().stopped("seconds").called_model(2)


@rule("spending")
def test_already_exhausted(answer):
    """With a budget that is already used up, the model is not called."""
    run = Run(answer, says(), max_tokens=30)
    call(run.budget.charge, 30)
    run.go().called_model(0, hint="Ask the budget before each call, the first too.")
    run.stopped("tokens")
    run = Run(answer, says(), max_seconds=10)
    run.clock.now += 10
    run.go().called_model(0, hint="The time runs from when the budget was made.")
    run.stopped("seconds")


@rule("spending")
def test_paid_for(answer):
    """A reply that ends the run counts, even if it used up the budget."""
    hint = "That reply was paid for. The budget only forbids the next call."
    for last, name in [(says(tokens=500), "answered"), (Reply("refusal", tokens=500), "refusal")]:
        run = Run(answer, asks(), last, max_tokens=100, max_calls=2).go()
        run.stopped(name, hint if run.outcome.stopped in ("tokens", "calls") else "")
        run = Run(answer, last, model_seconds=11, max_seconds=10).go()
        run.stopped(name, hint if run.outcome.stopped in ("tokens", "seconds") else "")


@rule("spending")
def test_any_budget(answer):
    """Whatever the costs and limits, the model is called for just as long as the budget lasts."""

    def make_case(rng, size):
        costs = [rng.randint(0, 5) for _ in range(6)]
        return costs, rng.randint(1, 2 * size), rng.randint(1, 6)

    def check(case):
        costs, tokens, calls = case
        replies = [asks(tokens=cost) for cost in costs]
        run = Run(answer, *replies, max_tokens=tokens, max_calls=calls).go()
        made = next(n for n in range(1, 7) if sum(costs[:n]) >= tokens or n >= calls)
        run.called_model(made).stopped("tokens" if sum(costs[:made]) >= tokens else "calls")

    for_all(make_case, check, cases=8)


@rule("step-cap")
def test_cap(answer):
    """A model that never finishes is called max_steps times, by default 12."""
    for options, steps in [({"max_steps": 3}, 3), ({}, 12), ({"max_steps": 0}, 0)]:
        run = Run(answer, asks(calls=2)).go(**options).called_model(steps).stopped("steps")
        expect(run.outcome.steps, "`steps`").equals(steps)
    Run(answer, asks(), max_calls=30).go(max_steps=26).called_model(26)


@rule("step-cap")
def test_last_step(answer):
    """An answer on the last permitted step counts."""
    Run(answer, asks(), says()).go(max_steps=2).stopped("answered")


@rule("step-cap")
def test_steps_counted(answer):
    """However a run ends, steps is the number of its own model calls."""
    for last in (says(), Reply("refusal"), asks(tokens=1000)):
        run = Run(answer, asks(calls=2), last, max_tokens=1000)
        for _ in range(3):
            call(run.budget.charge, 1)
        got = run.go(max_steps=4).outcome.steps
        shared = "Others charge this budget too." if got == run.budget.calls else ""
        expect(got, "`steps`").equals(len(run.model.seen), shared)
        run.history(2)


@rule("partial-answer")
def test_newest_text(answer):
    """At a limit, the answer is the newest text that the model wrote."""
    replies = [asks("It may be 3."), asks("More likely 4."), asks(""), asks(None)]
    for limits, options in [({}, {"max_steps": 4}), ({"max_calls": 4}, {})]:
        run = Run(answer, *replies, **limits).go(**options)
        erased = "" if run.outcome.answer else "A reply with no text must not erase earlier text."
        run.answered("More likely 4.", erased)
    run = Run(answer, asks("It may be 3."), asks("More likely 4."), max_calls=2).go()
    run.answered("More likely 4.")
    Run(answer, asks("Looking."), asks(LOG_LINE), max_calls=2).go().answered(LOG_LINE)


@rule("partial-answer")
def test_cut_off_text(answer):
    """A cut-off or refused reply's text is returned, or the text before it if it has none."""
    Run(answer, asks("Looking."), Reply("max_tokens", "It is fo")).go().answered("It is fo")
    Run(answer, asks("Looking."), Reply("refusal", "I cannot.")).go().answered("I cannot.")
    Run(answer, asks("Looking."), Reply("refusal")).go().answered("Looking.")


@rule("partial-answer")
def test_no_text(answer):
    """If the model wrote nothing, the answer is empty."""
    Run(answer, asks()).go(max_steps=2).answered("")
    Run(answer, asks(), max_calls=0).go().answered("")


@rule("partial-answer")
def test_text_outlives_history(answer):
    """The newest text is returned even if it has left the history."""

    def keep_only_the_task(history):
        return history[:1]

    run = Run(answer, asks("It may be 3."), asks())
    run.go(max_steps=3, prepare=keep_only_the_task).answered("It may be 3.")


@rule("prepare")
def test_prepared(answer):
    """The history goes through prepare once before each model call, and stays as prepared."""
    note = {"role": "user", "content": "A note."}

    def add_a_note(history):
        return [*history, dict(note)]

    run = Run(answer, asks(), says()).go(prepare=add_a_note)
    expect(run.history(1), "the first history").equals([TASK, note])
    second = [TASK, note, asks().message(1), result(1), note]
    forgot = run.history(2) == [TASK, *second[2:]]
    expect(run.history(2), "the second history").equals(
        second, hint="What `prepare` returns replaces the history for good." if forgot else ""
    )

    def add_a_note_in_place(history):
        history.append(dict(note))
        return history

    run = Run(answer, asks(), says()).go(prepare=add_a_note_in_place)
    expect(run.history(2), "the second history").equals(
        second, hint="`prepare` may return the very list that it was given."
    )


@rule("prepare")
def test_prepared_to_nothing(answer):
    """What prepare returns is the history, even an empty list."""

    def drop_everything(history):
        return []

    expect(Run(answer, says()).go(prepare=drop_everything).history(1), "the history").equals([])


@rule("prepare")
def test_prepare_spends(answer):
    """If prepare uses up the budget, the model is not called."""
    run = Run(answer, asks("Looking."), max_calls=3)

    def charge_one_call(history):
        run.budget.charge(5)
        return history

    run.go(prepare=charge_one_call)
    again = "Ask the budget again after `prepare`." if len(run.model.seen) == 2 else ""
    run.called_model(1, again).stopped("calls").answered("Looking.")
    expect(run.outcome.steps, "`steps`").equals(1)
    run = Run(answer, says(), max_tokens=5)
    run.go(prepare=charge_one_call).called_model(0).stopped("tokens")
    run = Run(answer, says(), max_seconds=10)

    def take_11_seconds(history):
        run.clock.now += 11
        return history

    run.go(prepare=take_11_seconds).called_model(0).stopped("seconds")


@rule("prepare")
def test_not_prepared_in_vain(answer):
    """Once the budget or the steps are used up, prepare is not called."""
    for limits, options, times in [
        ({"max_calls": 2}, {}, 2),
        ({"max_tokens": 20}, {}, 2),
        ({"max_seconds": 8, "tool_seconds": 4}, {}, 2),
        ({"max_calls": 0}, {}, 0),
        ({}, {"max_steps": 2}, 2),
    ]:
        prepared = []

        def count_calls(history, prepared=prepared):
            prepared.append(len(history))
            return history

        Run(answer, asks(), **limits).go(prepare=count_calls, **options)
        expect(len(prepared), "the number of calls of `prepare`").equals(times)


@rule("pause")
def test_pause(answer):
    """After pause_turn the model is called again, with its own message last."""
    pause = Reply("pause_turn", "Searching.")
    run = Run(answer, pause, says("Found.")).go().stopped("answered").answered("Found.")
    expect(run.history(2), "the second history").equals([TASK, pause.message(1)])
    spent(run.budget).equals((20, 2))


@rule("pause")
def test_silent_pause(answer):
    """A pause with no text joins the history whole, and goes through prepare."""
    note = {"role": "user", "content": "A note."}

    def put_a_note_first(history):
        return [dict(note), *history]

    pause = Reply("pause_turn", extra=(("thinking", "Hmm."),))
    run = Run(answer, pause, says()).go(prepare=put_a_note_first)
    expect(run.history(2), "the second history").equals([note, note, TASK, pause.message(1)])


@rule("pause")
def test_endless_pause(answer):
    """A model that always pauses still meets the limits."""
    pause = Reply("pause_turn", "Searching.")
    Run(answer, pause).go(max_steps=3).stopped("steps").called_model(3).answered("Searching.")
    Run(answer, pause, max_calls=2).go().stopped("calls").called_model(2)
    Run(answer, pause, max_tokens=20).go().stopped("tokens").called_model(2)


@rule("mixed-signals")
def test_end_turn_with_calls(answer):
    """The calls of an end_turn reply run, and the loop goes on."""
    mixed = Reply("end_turn", "Looking.", calls=1)
    run = Run(answer, mixed, says("Found.")).go().stopped("answered").answered("Found.")
    expect(run.history(2), "the second history").equals([TASK, mixed.message(1), result(1)])


@rule("mixed-signals")
def test_tool_use_without_calls(answer):
    """A tool_use reply with no calls is the answer."""
    for extra in [(), (("tool_calls", None),), (("tool_calls", []),)]:
        run = Run(answer, Reply("tool_use", "Paris.", extra=extra), says()).go()
        run.called_model(1).stopped("answered").answered("Paris.")
    Run(answer, asks("Looking."), Reply("tool_use")).go().stopped("answered").answered("")


@rule("deadline")
def test_deadline_between_calls(answer):
    """Once the time is up, the remaining calls of a reply do not run."""
    run = Run(answer, asks("Looking.", calls=4), tool_seconds=0.5, max_seconds=1).go()
    expect(run.tools.ran, "the calls that ran").equals(["c1.1", "c1.2"])
    run.stopped("seconds").answered("Looking.")
    expect(run.outcome.steps, "`steps`").equals(1)


@rule("deadline")
def test_deadline_in_the_model(answer):
    """If the model's reply comes too late, none of its calls runs."""
    run = Run(answer, asks(), model_seconds=11, max_seconds=10).go()
    expect(run.tools.ran, "the calls that ran").equals([])
    run.stopped("seconds")
    run = Run(answer, Reply("end_turn", calls=1), model_seconds=11, max_seconds=10).go()
    expect(run.tools.ran, "the calls that ran").equals([])
    # Two limits are reached here, so either name will do.
    run = Run(answer, asks(), model_seconds=11, max_calls=1, max_seconds=10).go()
    hint = "`exhausted()` names only the first limit. Ask `seconds_left()`."
    expect(run.tools.ran, "the calls that ran").equals([], hint)
    expect(run.outcome.stopped, "`stopped`").to(
        "be 'seconds' or 'calls'", lambda got: got in ("seconds", "calls")
    )


@rule("deadline")
def test_deadline_keeps_text(answer):
    """A run that ends between two calls still returns the newest text."""
    run = Run(answer, asks("Looking."), asks(calls=2), tool_seconds=1, max_seconds=2).go()
    expect(run.tools.ran, "the calls that ran").equals(["c1.1", "c2.1"])
    run.answered("Looking.")
