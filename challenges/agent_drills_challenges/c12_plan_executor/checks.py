"""Checks for plan-executor."""

import asyncio
from contextlib import suppress

from agent_drills.checking import call, expect, expect_raises, for_all, forget_calls, rule, trace
from agent_drills_challenges.scripted import abridged, escape_hint

from .simulation import simulate

LONG = 20  # Simulated seconds.
DIAMOND = ("top", "left: top", "right: top", "bottom: left right")
LONG_OUTPUT = "A long page. " * 10_000


class SearchError(Exception):
    """Of no kind that an answer could list by name."""


def traced(step):
    return trace.by(step.id).at(round(asyncio.get_running_loop().time()))


class Runner:
    """A `run_step` that records its calls. A step gives "<id> output" unless `results` says."""

    def __init__(self, seconds=None, **results):
        self.seconds = seconds or {}
        self.results = results
        self.events = []
        self.started = []
        self.inputs = {}
        self.running = self.most_at_once = 0

    def __repr__(self):
        notes = [f"{name} takes {seconds} s" for name, seconds in self.seconds.items()]
        if len(notes) > 2 and len(lengths := set(self.seconds.values())) == 1:
            notes = [f"each step takes {lengths.pop()} s"]
        for name, result in self.results.items():
            verb = "returns" if isinstance(result, str) else "raises"
            notes.append(f"{name} {verb} {abridged(result)}")
        return f"<run_step: {', '.join(notes)}>" if notes else "<run_step>"

    async def __call__(self, step, inputs):
        traced(step).called("run_step", step.id, inputs)
        self.started.append(step.id)
        expect(self.started.count(step.id), f"the runs of {step.id!r}").to(
            "stop", lambda runs: runs < 20
        )
        self.events.append(f"{step.id} starts")
        self.inputs[step.id] = dict(inputs)
        inputs["note"] = f"added by {step.id}"
        self.running += 1
        self.most_at_once = max(self.most_at_once, self.running)
        try:
            await asyncio.sleep(self.seconds.get(step.id, 0))
        except asyncio.CancelledError as cancellation:
            # Clean-ups differ in length, so that waiting for the first alone is not enough.
            await asyncio.sleep(self.seconds.get(step.id, 0) / LONG)
            self.events.append(f"{step.id} has cleaned up")
            traced(step).returned("run_step", cancellation)
            raise
        finally:
            self.running -= 1
        self.events.append(f"{step.id} ends")
        result = self.results.get(step.id, f"{step.id} output")
        traced(step).returned("run_step", result)
        if isinstance(result, Exception):
            raise result
        return result


class Plan(list):
    """Shown without the fields that say nothing, and as it went in, whatever an answer does."""

    def __init__(self, steps=()):
        super().__init__(steps)
        self.given = tuple(self)

    def __repr__(self):
        given = self.given
        needs = (f", depends_on={step.depends_on}" if step.depends_on else "" for step in given)
        steps = [f"PlanStep({step.id!r}{text})" for step, text in zip(given, needs, strict=True)]
        if len(steps) > 12:
            steps[2:-1] = [f"... {len(steps) - 3} more ..."]
        return f"[{', '.join(steps)}]"


def plan_of(answer, *lines):
    """Steps from lines such as "compare: q2 q3"."""
    parts = (line.partition(":") for line in lines)
    return Plan(answer.PlanStep(name, depends_on=tuple(needs.split())) for name, _, needs in parts)


def random_lines(rng, size):
    names = [f"s{number}" for number in range(size + 1)]
    lines = [
        f"{name}: {' '.join(other for other in names[:index] if rng.random() < 0.4)}"
        for index, name in enumerate(names)
    ]
    return rng.sample(lines, len(lines))


def execute(answer, plan, runner, **options):
    forget_calls()
    return simulate(call(answer.execute_plan, plan, runner, **options))


def statuses(outcomes):
    expect(outcomes).is_a(dict)
    return {name: outcome.status for name, outcome in outcomes.items()}


def expect_ready(answer, plan, finished, ids, hint=""):
    forget_calls()
    got = call(answer.ready_steps, plan, finished)
    expect(got).to(
        "be a list of PlanStep objects",
        lambda got: isinstance(got, list) and all(step in plan for step in got),
    )
    expect([step.id for step in got], "the ids of the ready steps").equals(ids, hint=hint)


def refusal(answer, *lines):
    """The message with which `validate_plan` refuses this plan, or None."""
    forget_calls()
    try:
        call(answer.validate_plan, plan_of(answer, *lines))
    except ValueError as error:
        return str(error)
    return None


def expect_refused(answer, lines, word):
    message = refusal(answer, *lines)
    expect(message, "validate_plan").to("raise ValueError", lambda message: message is not None)
    if word == "cycle":
        expect(message.lower(), "its message, in lower case,").contains(word)
    else:
        expect(message, "its message").contains(word, hint=escape_hint(message))


@rule("ready")
def test_ready_at_first(answer):
    """At first, the steps with no dependencies are ready, in the plan's order."""
    plan = plan_of(answer, "zeta", "sum: zeta", "alpha", "mid")
    expect_ready(answer, plan, set(), ["zeta", "alpha", "mid"])
    expect_ready(answer, [], set(), [])


@rule("ready")
def test_ready_needs_all(answer):
    """A step is ready when all its dependencies are finished, until it is finished itself."""
    plan = plan_of(answer, *DIAMOND)
    expect_ready(answer, plan, {"top"}, ["left", "right"])
    expect_ready(answer, plan, {"top", "left"}, ["right"])
    expect_ready(answer, plan, {"TOP"}, ["top"], hint="Ids are compared exactly.")
    expect_ready(answer, plan, {"top", "right"}, ["left"])
    expect_ready(answer, plan, {"top", "left", "right"}, ["bottom"])
    expect_ready(answer, plan, {"top", "left", "right", "bottom"}, [])


@rule("ready")
def test_ready_collections(answer):
    """finished may be a set, a list or a dict, with ids from elsewhere, and is left as it was."""
    for make in (set, list, dict.fromkeys):
        plan, finished = plan_of(answer, "new: old", "next: new", "free"), make(["old", "x", "y"])
        expect_ready(answer, plan, finished, ["new", "free"])
        expect(finished, "finished, afterwards,").equals(make(["old", "x", "y"]))
        expect([step.id for step in plan], "the plan, afterwards,").equals(["new", "next", "free"])


@rule("valid-ids")
def test_duplicate_id(answer):
    """Two steps with one id are refused, and the message names it."""
    expect_refused(answer, ["twin", "other", "twin"], "twin")
    expect_refused(answer, ["other", "Twin", "Twin: other"], "Twin")


@rule("valid-ids")
def test_unknown_dependency(answer):
    """A dependency on no step is refused, and the message names it."""
    expect_refused(answer, ["first: ghost"], "ghost")
    expect_refused(answer, ["first", "second: first ghost", "third"], "ghost")
    expect_refused(answer, ["first", "second: ghost first"], "ghost")
    expect_refused(answer, ["first", "second: First"], "First")
    expect_refused(answer, ["first: 調査"], "調査")


@rule("valid-ids")
def test_sound_plans(answer):
    """Sound plans are accepted: empty, in any order, with a dependency twice, or q beside Q."""
    for lines in (
        [],
        ["only"],
        ["late: early", "early"],
        ["early", "late: early early"],
        ["q", "Q: q"],
    ):
        expect(refusal(answer, *lines), "the error from validate_plan").equals(None)
    expect_refused(answer, ["only", "only"], "only")


@rule("cycles")
def test_rings(answer):
    """Steps that depend on each other in a ring are refused."""
    expect_refused(answer, ["hen: egg", "egg: hen"], "cycle")
    expect_refused(answer, ["one: three", "two: one", "three: two"], "cycle")


@rule("cycles")
def test_own_dependency(answer):
    """A step that depends on itself is refused."""
    expect_refused(answer, ["free", "loop: loop"], "cycle")


@rule("cycles")
def test_hidden_ring(answer):
    """A ring is found beside or behind steps that could run."""
    expect_refused(answer, ["free", "next: free", "hen: egg", "egg: hen"], "cycle")
    expect_refused(answer, ["free", "hen: free egg", "egg: hen", "soup: egg"], "cycle")


@rule("cycles")
def test_diamond(answer):
    """Two paths to one step are no cycle, until a dependency leads back."""
    for lines in (DIAMOND, DIAMOND[::-1]):
        expect(refusal(answer, *lines), "the error from validate_plan").equals(
            None, hint="Reaching a step twice is a cycle only if it is on the present path."
        )
    expect_refused(answer, ["top: bottom", *DIAMOND[1:]], "cycle")
    chain = ["s0", *(f"s{number + 1}: s{number}" for number in range(100))]
    expect(refusal(answer, *chain), "the error from validate_plan").equals(
        None, hint="A chain is no cycle, however long it is."
    )


@rule("outcomes")
def test_every_step_once(answer):
    """Each step runs once, and what it returns is its output, be that '' or 'Error'."""
    runner = Runner({"right": 2}, left="", right="Error: none", top=" top\n")
    outcomes = execute(answer, plan_of(answer, *DIAMOND), runner)
    expect(sorted(runner.started), "the steps that ran").equals(["bottom", "left", "right", "top"])
    outputs = {"top": " top\n", "left": "", "right": "Error: none", "bottom": "bottom output"}
    expect(outcomes).equals({name: answer.StepOutcome("done", outputs[name]) for name in outputs})
    outcomes = execute(answer, plan_of(answer, "a", "b"), Runner(a="failed", b="skipped"))
    expect(statuses(outcomes), "the statuses").equals({"a": "done", "b": "done"})
    outcomes = execute(answer, plan_of(answer, "page"), Runner(page=LONG_OUTPUT))
    expect(len(outcomes["page"].output), "the length of the output").equals(len(LONG_OUTPUT))


@rule("outcomes")
def test_slow_step(answer):
    """A step is awaited however long it takes."""
    execution = call(answer.execute_plan, plan_of(answer, "slow"), Runner({"slow": 7200}))
    expect(statuses(simulate(execution, tick=60))).equals(
        {"slow": "done"}, hint="A time limit is for `run_step` to set."
    )


@rule("outcomes")
def test_plan_order(answer):
    """Outcomes come in the plan's order, whichever step ends first."""
    plan = plan_of(answer, "Last: quick", "slow", "quick")
    outcomes = execute(answer, plan, Runner({"slow": 2}))
    expect([step.id for step in plan], "the plan, afterwards,").equals(["Last", "slow", "quick"])
    expect(list(statuses(outcomes)), "the keys").equals(["Last", "slow", "quick"])


@rule("outcomes")
def test_separate_executions(answer):
    """A second execution starts afresh, and an empty plan gives an empty dict."""

    async def three_executions():
        plan = plan_of(answer, "only")
        first = await call(answer.execute_plan, plan, Runner(only="first"))
        second = await call(answer.execute_plan, plan, Runner(only="second"))
        expect(second).equals({"only": answer.StepOutcome("done", "second")})
        expect(await call(answer.execute_plan, [], Runner())).equals({})
        expect(first, "the first result").equals({"only": answer.StepOutcome("done", "first")})

    simulate(three_executions())


@rule("outcomes")
def test_refused_plan(answer):
    """A plan that cannot be run raises ValueError before any step starts."""

    async def execute_bad_plans():
        for lines in (["free", "hen: egg", "egg: hen"], ["free", "lost: ghost"], ["twin", "twin"]):
            runner = Runner()
            with expect_raises(ValueError, hint="Call validate_plan first."):
                await call(answer.execute_plan, plan_of(answer, *lines), runner)
            expect(runner.started, "the steps that ran").equals([])

    simulate(execute_bad_plans())


@rule("inputs")
def test_inputs(answer):
    """A step waits for its slowest dependency, and gets its direct dependencies' outputs only."""
    runner = Runner({"right": LONG}, left="")
    execute(
        answer, plan_of(answer, "bottom: left right left", *DIAMOND[:3], "Q3", "sum: Q3"), runner
    )
    expected = {
        "top": {},
        "Q3": {},
        "sum": {"Q3": "Q3 output"},
        "left": {"top": "top output"},
        "right": {"top": "top output"},
        "bottom": {"left": "", "right": "right output"},
    }
    for name, inputs in expected.items():
        got = runner.inputs.get(name)
        hint = "One step changed its inputs, and another saw it." if "note" in (got or ()) else ""
        expect(got, f"the inputs of {name!r}").equals(inputs, hint=hint)
    runner = Runner(page=LONG_OUTPUT)
    execute(answer, plan_of(answer, "page", "sum: page"), runner)
    expect(runner.inputs.get("sum"), "the inputs of 'sum'").equals(
        {"page": LONG_OUTPUT}, hint="An output is passed on whole, however long it is."
    )


@rule("side-by-side")
def test_independent_steps(answer):
    """Independent steps run at the same time, however many they are."""
    names = [f"s{number}" for number in range(101)]
    runner = Runner(dict.fromkeys(names, LONG))
    execute(answer, plan_of(answer, *names), runner)
    hint = "An await in a loop runs one step after another." if runner.most_at_once == 1 else ""
    expect(runner.most_at_once, "the most steps running at once").equals(101, hint=hint)


@rule("side-by-side")
def test_later_steps(answer):
    """Steps that one dependency sets free run at the same time."""
    runner = Runner({"left": LONG, "right": LONG})
    execute(answer, plan_of(answer, *DIAMOND), runner)
    expect(runner.most_at_once, "the most steps running at once").equals(2)


@rule("failures")
def test_failure_is_contained(answer):
    """A step that raises is failed, and the others run to their end."""
    runner = Runner({"slow": 2}, bad=OSError(113, "Site is down"), mute=TimeoutError())
    outcomes = execute(answer, plan_of(answer, "bad", "slow", "mute", "next: slow"), runner)
    expect(statuses(outcomes), "the statuses").equals(
        {"bad": "failed", "slow": "done", "mute": "failed", "next": "done"}
    )
    expect(outcomes["bad"].output, "the output of 'bad'").contains("Site is down")
    expect(runner.started.count("bad"), "the runs of 'bad'").equals(1)
    outcomes = execute(answer, plan_of(answer, "odd"), Runner(odd=SearchError("no engine")))
    expect(statuses(outcomes), "the statuses").equals({"odd": "failed"})
    message = "No engine answered. " * 20 + "Try later."
    outcomes = execute(answer, plan_of(answer, "wordy"), Runner(wordy=OSError(message)))
    expect(outcomes["wordy"].output, "its output").contains(message, hint="Keep the whole message.")


@rule("failures")
def test_dependants_are_skipped(answer):
    """All that depends on a failed step is skipped, directly or not."""
    plan = plan_of(answer, "grandchild: child", "bad", "good", "child: bad", "mixed: good bad")
    runner = Runner(bad=KeyError("no such page"))
    got = statuses(execute(answer, plan, runner))
    skipped = dict.fromkeys(["grandchild", "child", "mixed"], "skipped")
    hint = "A skipped step has no output to give either." if got.get("grandchild") == "done" else ""
    expect(got, "the statuses").equals({"bad": "failed", "good": "done", **skipped}, hint=hint)
    expect(sorted(runner.started), "the steps that ran").equals(["bad", "good"])
    plan = plan_of(answer, "bad", "child: bad", "grandchild: child", "a", "b: a", "c: b")
    runner = Runner(bad=TimeoutError())
    execute(answer, plan, runner)
    expect(sorted(runner.started), "the steps that ran").equals(["a", "b", "bad", "c"])


@rule("failures")
def test_any_plan(answer):
    """In any plan, a step is skipped exactly when a dependency was not done."""

    def make_case(rng, size):
        return random_lines(rng, size + 2), f"s{rng.randint(0, size)}"

    def check(case):
        lines, bad = case
        plan = plan_of(answer, *lines)
        expected = {}
        for step in sorted(plan, key=lambda step: step.id):
            blocked = any(expected[needed] != "done" for needed in step.depends_on)
            expected[step.id] = "skipped" if blocked else "failed" if step.id == bad else "done"
        got = statuses(execute(answer, plan, Runner(**{bad: ValueError("no data")})))
        expect(got, "the statuses").equals(expected)

    for_all(make_case, check, cases=3)


@rule("eager")
def test_no_waves(answer):
    """A chain of quick steps does not wait for an unrelated slow one."""
    for options in ({}, {"max_parallel": 2}):
        runner = Runner({"slow": LONG})
        execute(answer, plan_of(answer, "slow", "one", "two: one", "three: two"), runner, **options)
        expect(runner.events, "the events").to(
            "end with 'slow ends'",
            lambda events: events[-1] == "slow ends" and "three ends" in events,
            hint="Running in waves makes each step wait for the slowest of the wave before.",
        )


@rule("max-parallel")
def test_limit(answer):
    """With max_parallel, that many steps run at once and no more."""
    for limit in (1, 3):
        runner = Runner(dict.fromkeys("abcde", LONG))
        plan = plan_of(answer, "a", "b", "c", "d", "e: a")
        got = statuses(execute(answer, plan, runner, max_parallel=limit))
        expect(runner.most_at_once, "the most steps running at once").equals(limit)
        expect(got, "the statuses").equals(dict.fromkeys("abcde", "done"))


@rule("max-parallel")
def test_limit_on_later_steps(answer):
    """The limit holds for steps that a dependency sets free too."""
    runner = Runner(dict.fromkeys("abcd", LONG))
    execute(answer, plan_of(answer, "a", "b: a", "c: a", "d: a"), runner, max_parallel=2)
    expect(runner.most_at_once, "the most steps running at once").equals(2)


@rule("max-parallel")
def test_places_are_given_back(answer):
    """Steps that wait or have failed hold no place."""
    plan = plan_of(answer, "left: top", "right: top", "bad", "top")
    runner = Runner({"left": LONG, "right": LONG, "top": 1}, bad=OSError("disk full"))
    execute(answer, plan, runner, max_parallel=2)
    expect(runner.most_at_once, "the most steps running at once").equals(2)
    expect(runner.events[-4:-2], "the events ahead of the last two").to(
        "be the starts of 'left' and 'right'",
        lambda events: sorted(events) == ["left starts", "right starts"],
    )


@rule("cancellation")
def test_cancellation(answer):
    """Cancelling execute_plan cancels its steps, and waits for their clean-up."""
    runner = Runner({"a": 2 * LONG, "b": 3 * LONG})

    async def cancel_midway():
        plan = plan_of(answer, "a", "b", "next: a")
        execution = asyncio.ensure_future(call(answer.execute_plan, plan, runner))
        await asyncio.sleep(LONG)
        execution.cancel()
        with suppress(asyncio.CancelledError):
            await execution
        expect(execution.cancelled(), "whether CancelledError came out").equals(True)
        expect(sorted(runner.events), "the events by then, sorted,").equals(
            ["a has cleaned up", "a starts", "b has cleaned up", "b starts"]
        )

    simulate(cancel_midway())


@rule("cancellation")
def test_cancelled_while_queued(answer):
    """A step that is waiting for a place does not start after the cancellation."""
    runner = Runner(dict.fromkeys("ab", 2 * LONG))

    async def cancel_midway():
        plan = plan_of(answer, "a", "b")
        execution = asyncio.ensure_future(call(answer.execute_plan, plan, runner, max_parallel=1))
        await asyncio.sleep(LONG)
        started = list(runner.started)  # How many these are is for the rule `max-parallel`.
        expect(started, "the steps that ran").to("include one", bool)
        execution.cancel()
        with suppress(asyncio.CancelledError):
            await execution
        expect(runner.started, "the steps that ran").equals(started)

    simulate(cancel_midway())
