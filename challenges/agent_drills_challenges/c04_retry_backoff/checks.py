"""Checks for the retry decorator. Sleeping is recorded, never done."""

import asyncio
import inspect
import time
from contextlib import suppress
from functools import partial

import pytest

from agent_drills.checking import call, expect, expect_raises, for_all, forget_calls, rule, trace

# A tool that "always" fails relents after this many calls, so that an endless retry ends.
ALWAYS = 60
LOOKS_LIKE_A_FAILURE = "Error: the backup failed after 3 attempts, says its log"


class Clock:
    """Adds up the seconds slept before a tool's first call, and after each of its calls."""

    def __init__(self):
        self.blocking_sleeps = 0
        self.traced = True
        self.restart()

    def restart(self):
        self.slept = [0]

    def tool_called(self, args, kwargs, outcome):
        self.slept.append(0)
        if self.traced:
            trace.called("tool", *args, **kwargs)
            trace.returned("tool", outcome)

    def sleep(self, seconds):
        self.blocking_sleeps += seconds != 0
        self._record_sleep(seconds)

    async def async_sleep(self, delay, result=None):
        self._record_sleep(delay)
        return result

    def _record_sleep(self, seconds):
        self.slept[-1] += seconds
        if self.traced:
            trace.slept(seconds)

    @property
    def calls(self):
        return len(self.slept) - 1

    @property
    def waits(self):
        """The waits between calls."""
        return self.slept[1:-1]


@pytest.fixture(autouse=True)
def clock():
    """In place before the answer is loaded, which `from time import sleep` needs."""
    clock = Clock()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(time, "sleep", clock.sleep)
        patch.setattr(asyncio, "sleep", clock.async_sleep)
        yield clock


def scripted(clock, name, outcomes):
    """A tool that gives or raises each outcome in turn, then 'ok'. It starts over with `clock`."""

    def tool(*args, **kwargs):
        outcome = outcomes[clock.calls] if clock.calls < len(outcomes) else "ok"
        clock.tool_called(args, kwargs, outcome)
        if isinstance(outcome, BaseException):
            raise outcome.with_traceback(None)
        return outcome

    tool.__name__ = tool.__qualname__ = name
    return tool


def failing(clock, times=ALWAYS, kind=ConnectionError):
    when = {ALWAYS: "always", 1: "once", 2: "twice"}.get(times, f"{times}_times")
    return scripted(clock, f"raises_{kind.__name__}_{when}", [kind("timed out")] * times)


def as_async(tool):
    async def async_tool(*args, **kwargs):
        return tool(*args, **kwargs)

    async_tool.__name__ = async_tool.__qualname__ = f"async_{tool.__name__}"
    return async_tool


def wrap(answer, tool, *args, **options):
    forget_calls()  # What was done with an earlier wrapper would only distract.
    decorator = call(answer.retry_tool, *args, **options)
    expect(decorator, "retry_tool(...)").to("be a decorator", callable)
    wrapper = call(decorator, tool)
    expect(wrapper, "the decorated function").to(
        "be callable", callable, "The decorator must return its wrapper."
    )
    return wrapper


def run(clock, wrapper, *args, **kwargs):
    clock.restart()
    return call(wrapper, *args, **kwargs)


def outcome_of(clock, wrapper, kind):
    """The result, or the exception of this kind that was raised in its place."""
    try:
        return run(clock, wrapper)
    except kind as error:
        return error


def run_to_the_end(clock, wrapper):
    """Whether the last error is returned or raised is for the rule `exhausted` to judge."""
    outcome_of(clock, wrapper, ConnectionError)


def expect_calls(clock, wanted, hint=""):
    if clock.calls > ALWAYS > wanted:
        hint = f"The wrapper never gave up. The check let call {ALWAYS + 1} succeed, to end it."
    expect(clock.calls, "the number of calls").equals(wanted, hint)


@rule("success")
def test_success(answer, clock):
    """A result is returned as it is, after one call and no wait."""
    for value in ("ok", {"temperature": 21}, LOOKS_LIKE_A_FAILURE):
        wrapper = wrap(answer, scripted(clock, "succeeds", [value]))
        expect_calls(clock, 0, "The function was called when it was decorated.")
        expect(run(clock, wrapper)).equals(value)
        expect_calls(clock, 1)
        expect(sum(clock.slept), "the seconds slept").equals(0)
        clock.restart()


@rule("success")
def test_each_call(answer):
    """Each call of the wrapper runs the function, and even an exception object is a result."""
    results = ["first", ValueError("returned, not raised"), "third"]
    remaining = iter(results)

    def returns_each_in_turn():
        return next(remaining, "called too often")

    wrapper = wrap(answer, returns_each_in_turn)
    for result in results:
        expect(call(wrapper)).equals(result)


@rule("success")
def test_falsy(answer, clock):
    """None, 0, False and empty values are results too."""
    for value in (None, 0, False, "", []):
        got = run(clock, wrap(answer, scripted(clock, f"returns {value!r}", [value])))
        hint = f"The result {value!r} was treated as a failure." if clock.calls > 1 else ""
        expect_calls(clock, 1, hint)
        expect(got).equals(value)
        tool = scripted(clock, f"returns {value!r}", [value])
        expect(run(clock, wrap(answer, tool, max_retries=0))).equals(value)


@rule("success")
def test_arguments(answer, clock):
    """Every attempt gets the caller's arguments, whatever they are named."""
    seen = []

    def fails_once(*args, **kwargs):
        seen.append((args, kwargs))
        if len(seen) == 1:
            raise ConnectionError("timed out")

    kwargs = {"units": None, "max_retries": 0, "jitter": "low", "fn": "sum", "func": "max"}
    for retries in (3, 1):
        seen.clear()
        with suppress(ConnectionError):
            call(wrap(answer, trace.tool(fails_once), max_retries=retries), "Oslo", 3, **kwargs)
        wanted = [(("Oslo", 3), kwargs)] * max(len(seen), 1)
        hint = "The function never ran. Does a keyword clash with a parameter of your own?"
        expect(seen, "the arguments of each attempt").equals(wanted, "" if seen else hint)

    def adds_a_row(rows):
        rows.append("row")

    rows = []
    call(wrap(answer, adds_a_row), rows)
    after, rows[:] = list(rows), []  # A failure shows the list as it went in.
    expect(after, "the caller's list afterwards").to(
        "hold the new row", bool, "Pass on the arguments themselves, not copies."
    )


@rule("success")
def test_two_functions(answer, clock):
    """One decorator can wrap two functions, and each keeps its own result."""
    decorator = call(answer.retry_tool)
    expect(decorator, "retry_tool()").to("be a decorator", callable)
    wrappers = {name: call(decorator, scripted(clock, name, [name])) for name in ("one", "two")}
    for name, wrapper in wrappers.items():
        expect(run(clock, wrapper)).equals(name)


@rule("success")
def test_stops_at_success(answer, clock):
    """After a retry succeeds, nothing more is called and nothing waits."""
    tool = scripted(clock, "fails_once", [ConnectionError("timed out"), "first", "second"])
    expect(run(clock, wrap(answer, tool))).equals("first")
    expect_calls(clock, 2)
    expect(clock.slept[-1], "the seconds slept after the success").equals(0)


@rule("attempts")
def test_attempts(answer, clock):
    """A function that keeps failing is called max_retries + 1 times."""
    for retries in (2, 1, 12, 0, 55):
        run_to_the_end(clock, wrap(answer, failing(clock), max_retries=retries))
        hint = "The first call is not a retry." if clock.calls == retries else ""
        expect_calls(clock, retries + 1, hint)


@rule("attempts")
def test_default_attempts(answer, clock):
    """By default there are four attempts."""
    run_to_the_end(clock, wrap(answer, failing(clock)))
    expect_calls(clock, 4)


@rule("attempts")
def test_last_attempt_counts(answer, clock):
    """The example: with max_retries=2, a success on the third call is returned."""
    expect(run(clock, wrap(answer, failing(clock, 2), max_retries=2))).equals("ok")
    expect_calls(clock, 3)


@rule("attempts")
def test_afresh(answer, clock):
    """Each call of the wrapper has all its attempts again."""
    wrapper = wrap(answer, failing(clock), max_retries=2)
    run_to_the_end(clock, wrapper)
    first = clock.calls
    expect(first, "the number of calls").to("be more than 1", lambda calls: calls > 1)
    run_to_the_end(clock, wrapper)
    expect_calls(clock, first, "The count outlived the first call. Keep it inside the wrapper.")


@rule("attempts")
def test_afresh_after_success(answer, clock):
    """A call that succeeded on a retry takes no attempt from the next call."""
    run_to_the_end(clock, wrap(answer, failing(clock), max_retries=2))
    calls = clock.calls
    outcomes = [ConnectionError("timed out")]
    wrapper = wrap(answer, scripted(clock, "fails_once_and_later_always", outcomes), max_retries=2)
    run_to_the_end(clock, wrapper)
    outcomes *= ALWAYS
    run_to_the_end(clock, wrapper)
    expect_calls(clock, calls, "The count outlived the first call. Keep it inside the wrapper.")


@rule("attempts")
def test_own_options(answer, clock):
    """Each decorated function keeps its own max_retries."""
    first = wrap(answer, failing(clock), max_retries=2)
    run_to_the_end(clock, first)
    calls = clock.calls
    expect(calls, "the number of calls").to("be more than 1", lambda _: calls > 1)
    call(call(answer.retry_tool, max_retries=5), failing(clock, kind=OSError))
    run_to_the_end(clock, first)
    expect_calls(clock, calls)


@rule("attempts")
def test_overlapping_calls(answer, clock):
    """Calls of the wrapper that overlap keep separate counts."""
    fail = failing(clock)

    def calls_itself_then_fails(inner=False):
        if not inner:
            wrapper(True)
            fail()
        return "ok"

    wrapper = wrap(answer, calls_itself_then_fails, max_retries=2)
    run_to_the_end(clock, wrapper)
    expect(clock.calls, "the number of outer calls").equals(3)


def expect_waits(clock, wanted):
    hints = {
        tuple(2 * wait for wait in wanted): "The first retry has n = 0, so it waits base_delay.",
        (0,) * len(wanted): "Nothing slept between the attempts.",
    }
    expect(clock.waits, "the waits").close_to(wanted, hints.get(tuple(clock.waits), ""))


@rule("backoff")
def test_doubling(answer, clock):
    """The wait starts at base_delay and doubles, in each call of the wrapper."""
    wrapper = wrap(answer, failing(clock, 4), max_retries=9, base_delay=0.25, jitter=False)
    for _ in range(2):
        run(clock, wrapper)
        expect_waits(clock, [0.25, 0.5, 1.0, 2.0])


@rule("backoff")
def test_default_delays(answer, clock):
    """By default the waits run from 1.0 up to 30.0."""
    run(clock, wrap(answer, failing(clock, 7), max_retries=9, jitter=False))
    expect_waits(clock, [1.0, 2.0, 4.0, 8.0, 16.0, 30.0, 30.0])


@rule("backoff")
def test_any_delays(answer, clock):
    """For any base_delay and max_delay, every wait is capped, the first too."""

    def make_case(rng, size):
        return size // 2 + 1, rng.choice((0.01, 0.3, 3, 45)), rng.choice((0.5, 2, 10, 100))

    def check(case):
        failures, base, cap = case
        options = {"max_retries": 25, "base_delay": base, "max_delay": cap, "jitter": False}
        run(clock, wrap(answer, failing(clock, failures), **options))
        expect_waits(clock, [min(base * 2**n, cap) for n in range(failures)])

    check((2, 5, 2))
    check((2, 0, 2))
    check((2, 1, 0))
    check((2, 0.00025, 2))
    check((20, 0.001, 1000))
    for_all(make_case, check, cases=12)


@rule("backoff")
def test_no_last_wait(answer, clock):
    """Nothing waits after the last failure."""
    for retries in (2, 0):
        run_to_the_end(clock, wrap(answer, failing(clock), max_retries=retries, jitter=False))
        hint = "No retry follows, so this wait only delays the error."
        expect(clock.slept[-1], "the seconds slept after the last failure").equals(0, hint)
        expect(clock.waits, "the waits").to("all be above 0", all)


def draw_waits(clock, wrapper, retries, runs):
    """The waits of many calls of the wrapper, a list for each call."""
    run(clock, wrapper)
    drawn = [clock.waits]
    clock.traced = False  # And without `call`, or a failure would list them all.
    for _ in range(runs - 1):
        clock.restart()
        wrapper()
        drawn.append(clock.waits)
    clock.traced = True
    expect(drawn, "the waits of each call").to(
        f"be {retries} numbers", lambda _: all(len(waits) == retries for waits in drawn)
    )
    return drawn


def expect_to_vary(drawn, retry):
    waits = [waits[retry] for waits in drawn]
    what = f"the wait before retry {retry}, over {len(drawn)} calls,"
    expect(waits, what).to("vary", lambda _: len(set(waits)) > 1)


@rule("jitter")
def test_default_jitter(answer, clock):
    """Jitter is on by default, and is drawn anew for each wait."""
    drawn = draw_waits(clock, wrap(answer, failing(clock, 2)), retries=2, runs=40)
    expect_to_vary(drawn, 0)
    expect_to_vary(drawn, 1)
    expect(drawn, "the second wait of each call").to(
        "not be a fixed multiple of the first",
        lambda _: len({round(second / (first or 1), 9) for first, second in drawn}) > 1,
        "One random factor served all the waits of a call. Draw it inside the loop.",
    )


def plain_waits(answer, clock, failures, options):
    """The answer's own figures: whether they are right is for the rule `backoff` to judge."""
    run(clock, wrap(answer, failing(clock, failures), **options, jitter=False))
    expect(clock.waits, "the waits").to(
        f"be {failures} numbers above 0", lambda waits: len(waits) == failures and all(waits)
    )
    return clock.waits


def expect_jittered(drawn, figures):
    for retry, figure in enumerate(figures):
        waits = [waits[retry] for waits in drawn]
        for wait in (min(waits), max(waits)):
            expect(wait, f"every wait before retry {retry}").to(
                f"be between {figure / 2} and {figure * 1.5}",
                lambda wait, figure=figure: abs(wait / figure - 1) <= 0.5 + 1e-9,
            )


@rule("jitter")
def test_jitter_range(answer, clock):
    """Each wait is between 50% and 150% of the figure without jitter."""
    for base in (0.01, 2.0):
        options = {"max_retries": 5, "base_delay": base, "max_delay": 100}
        figures = plain_waits(answer, clock, 4, options)
        wrapper = wrap(answer, failing(clock, 4), **options, jitter=True)
        expect_jittered(draw_waits(clock, wrapper, retries=4, runs=30), figures)


@rule("jitter")
def test_jitter_at_cap(answer, clock):
    """Once that figure has reached max_delay, the waits stay within the same range of it."""
    options = {"max_retries": 5, "base_delay": 3, "max_delay": 4}
    figures = plain_waits(answer, clock, 4, options)
    drawn = draw_waits(clock, wrap(answer, failing(clock, 4), **options), retries=4, runs=50)
    expect_jittered(drawn, figures)


def expect_raised_at_once(clock, wrapper, kind, calls=1):
    with expect_raises(kind, "Only the listed exceptions are retried or turned into text."):
        run(clock, wrapper)
    expect_calls(clock, calls)
    expect(clock.slept[-1], "the seconds slept before it was raised").equals(0)


@rule("retryable")
def test_listed(answer, clock):
    """Each listed exception is retried, and so are its subclasses."""
    for kind in (ConnectionError, TimeoutError, ConnectionResetError):
        listed = (ConnectionError, TimeoutError)
        wrapper = wrap(answer, failing(clock, 1, kind), retryable_exceptions=listed)
        expect(run(clock, wrapper)).equals("ok")


@rule("retryable")
def test_default_exceptions(answer, clock):
    """By default any Exception is retried, but not KeyboardInterrupt."""
    for kind in (ValueError, TypeError, KeyError, AttributeError, Exception):
        expect(run(clock, wrap(answer, failing(clock, 1, kind)))).equals("ok")
    expect_raised_at_once(
        clock, wrap(answer, failing(clock, 1, KeyboardInterrupt)), KeyboardInterrupt
    )


@rule("retryable")
def test_not_listed(answer, clock):
    """Any other exception is raised at once, a listed one's parent class too."""
    for kind, listed in [(ValueError, (TimeoutError,)), (OSError, (TimeoutError,)), (OSError, ())]:
        wrapper = wrap(answer, failing(clock, 1, kind), retryable_exceptions=listed)
        expect_raised_at_once(clock, wrapper, kind)


@rule("retryable")
def test_not_listed_later(answer, clock):
    """It is raised on a later attempt too, and on the last."""
    tool = scripted(clock, "raises_OSError_then_ValueError", [OSError(), ValueError()])
    wrapper = wrap(answer, tool, retryable_exceptions=(OSError,))
    expect_raised_at_once(clock, wrapper, ValueError, calls=2)
    wrapper = wrap(answer, tool, max_retries=1, retryable_exceptions=(OSError,))
    with suppress(ValueError, OSError):
        got = run(clock, wrapper)
        # Whether the second call is made is for the rule `attempts` to judge.
        expect(got).to("be a raised ValueError", lambda _: clock.calls < 2)


@rule("exhausted")
def test_exhausted(answer, clock):
    """The error is returned, with the function's name and the number of attempts."""
    for retries in (1, 4, 0):
        tool = scripted(clock, "fetchWeather", [ConnectionError("No route to 東京")] * ALWAYS)
        wrapper = wrap(answer, tool, max_retries=retries)
        for _ in range(2):
            got = outcome_of(clock, wrapper, ConnectionError)
            expect(got).is_a(str, "Return the error as text, for the model to read.")
            hint = "N counts every call, the first too." if f" {retries} att" in str(got) else ""
            expect(got).contains(f"failed after {clock.calls} attempts", hint=hint)
            expect(got).contains("fetchWeather", "No route to 東京")


@rule("exhausted")
def test_last_error(answer, clock):
    """The message is that of the last error."""
    errors = [OSError(f"fault {word}") for word in ("one", "two", "three", "four", "five")]
    for error in errors:
        error.__cause__ = KeyError("its cause")
    got = run(clock, wrap(answer, scripted(clock, "fails_differently", errors), max_retries=2))
    expect(got).contains(str(errors[min(clock.calls, 5) - 1]))


@rule("exhausted")
def test_any_error(answer, clock):
    """An error with a number before its message, no message or a long one is reported too."""
    long = "a long message, " * 90 + "and its end"
    for error, message in [
        (OSError(113, "no route"), "no route"),
        (TimeoutError(), ""),
        (OSError(long), long),
    ]:
        tool = scripted(clock, f"raises_{type(error).__name__}_always", [error] * ALWAYS)
        got = run(clock, wrap(answer, tool, max_retries=1))
        hint = "The message is str(error). Its args may begin with a number, or be empty."
        expect(got).is_a(str).contains(message, hint=hint if "113" in str(got) else "")
        expect(got).contains(tool.__name__, "failed after")


@rule("metadata")
def test_metadata(answer):
    """The wrapper keeps the function's __name__ and __doc__."""

    def fetch_weather():
        """Look up the weather."""

    def undocumented(): ...

    hint = "A model is shown both, as the tool's name and description. Use functools.wraps."
    for tool in (fetch_weather, undocumented):
        wrapper = wrap(answer, tool)
        expect(getattr(wrapper, "__name__", None), "__name__").equals(tool.__name__, hint)
        expect(wrapper.__doc__, "__doc__").equals(tool.__doc__, hint)


@rule("hard-cap")
def test_hard_cap(answer, clock):
    """With jitter too, no wait exceeds max_delay."""
    for base in (3.5, 1):
        wrapper = wrap(answer, failing(clock, 3), max_retries=5, base_delay=base, max_delay=4)
        drawn = draw_waits(clock, wrapper, retries=3, runs=30)
        expect(max(map(max, drawn)), "the longest wait").to(
            "be at most 4", lambda wait: wait <= 4 + 1e-9, "Cap the wait again after the jitter."
        )


@rule("hard-cap")
def test_many_retries(answer, clock):
    """More than a thousand retries do not overflow, with jitter or without."""
    hint = "2**1024 is too large for a float. Double the capped delay instead."
    clock.traced = False  # A thousand attempts, all alike.
    for jitter in (True, False):
        options = {"max_retries": 5000, "base_delay": 0.5, "jitter": jitter}
        got = outcome_of(clock, wrap(answer, failing(clock, 1030), **options), OverflowError)
        expect(got).equals("ok", hint if isinstance(got, OverflowError) else "")
    expect(clock.waits[-1], "the last wait").close_to(30.0)


@rule("flexible-use")
def test_bare(answer, clock):
    """@retry_tool works without parentheses, and @retry_tool(2) sets max_retries."""
    tool = failing(clock)
    wrapper = call(answer.retry_tool, tool)
    expect(getattr(wrapper, "__name__", None), "the result's __name__").equals(
        tool.__name__, "Without parentheses the function arrives as the first argument."
    )
    run_to_the_end(clock, wrapper)
    expect_calls(clock, 4)
    run_to_the_end(clock, wrap(answer, tool, 2))
    expect_calls(clock, 3)


@rule("flexible-use")
def test_list(answer, clock):
    """retryable_exceptions may be a list."""
    listed = [TimeoutError, ConnectionError]
    expect(run(clock, wrap(answer, failing(clock, 1), retryable_exceptions=listed))).equals("ok")
    wrapper = wrap(answer, failing(clock, 1, ValueError), retryable_exceptions=listed)
    expect_raised_at_once(clock, wrapper, ValueError)


@rule("flexible-use")
def test_partial(answer, clock):
    """A functools.partial, which has no __name__, can be wrapped."""
    expect(run(clock, wrap(answer, partial(failing(clock, 1), "Oslo")))).equals("ok")
    got = run(clock, wrap(answer, partial(failing(clock), "Oslo"), max_retries=1))
    expect(got).contains("failed after", "timed out")
    forget_calls()
    bare = call(answer.retry_tool, partial(failing(clock, 1), "Oslo"))
    hint = "A partial is callable, but is no function. Tell it from max_retries with callable()."
    expect(outcome_of(clock, bare, TypeError)).equals("ok", "" if clock.calls else hint)


def wrap_async(answer, tool, **options):
    wrapper = wrap(answer, tool, **options)
    expect(wrapper, "the decorated function").to(
        "be an async def",
        inspect.iscoroutinefunction,
        "A plain wrapper returns the coroutine before it has had a chance to fail.",
    )
    return wrapper


@rule("async")
def test_async(answer, clock):
    """An async def stays one, is retried, and waits with asyncio.sleep."""
    fail = failing(clock, 3)

    async def echo_on_fourth_call(*args, **kwargs):
        """Give the arguments back."""
        fail()
        return [args, kwargs]

    async def check():
        for retries in (3, 5):
            options = {"max_retries": retries, "base_delay": 2, "max_delay": 5, "jitter": False}
            wrapper = wrap_async(answer, echo_on_fourth_call, **options)
            expect(await run(clock, wrapper, "Oslo", days=3)).equals([("Oslo",), {"days": 3}])
            expect_waits(clock, [2, 4, 5])
        expect(wrapper.__name__, "__name__").equals("echo_on_fourth_call")
        expect(wrapper.__doc__, "__doc__").equals("Give the arguments back.")
        for value in (0, LOOKS_LIKE_A_FAILURE):
            wrapper = wrap_async(answer, as_async(scripted(clock, "succeeds", [value])))
            expect(await run(clock, wrapper)).equals(value)
        wrapper = wrap_async(answer, as_async(failing(clock, 1, Exception)))
        expect(await run(clock, wrapper)).equals("ok")
        expect(clock.blocking_sleeps, "the number of calls of time.sleep").equals(
            0, "time.sleep stalls every task on the event loop. Await asyncio.sleep."
        )

    asyncio.run(check())


@rule("async")
def test_async_failures(answer, clock):
    """An async def has capped jitter, runs out of attempts, and raises what is not listed."""

    async def check():
        errors = [ConnectionError("refused")] * 20 + [ConnectionError("timed out")] * ALWAYS
        tool = as_async(scripted(clock, "is_refused_20_times_then_times_out", errors))
        wrapper = wrap_async(answer, tool, max_retries=20, max_delay=1e9, jitter=True)
        expect(await run(clock, wrapper)).contains(
            tool.__name__, "failed after 21 attempts", "timed out"
        )
        expect_calls(clock, 21)
        expect(clock.slept[-1], "the seconds slept after the last failure").equals(0)
        expect(clock.waits, "the waits").to(
            "have jitter", lambda waits: waits != [2**n for n in range(20)]
        )
        options = {"max_retries": 20, "base_delay": 4, "max_delay": 4}
        run_to_the_end(clock, wrap(answer, failing(clock), **options))
        if max(clock.slept) <= 4 + 1e-9:  # Otherwise it is for the rule `hard-cap` to judge.
            await run(clock, wrap_async(answer, tool, **options))
            expect(max(clock.slept), "the longest wait").to(
                "be at most 4", lambda wait: wait <= 4 + 1e-9, "Cap it again after the jitter."
            )
        await run(clock, wrap_async(answer, tool, max_retries=0))
        expect_calls(clock, 1)
        for retries in (3, 0):
            options = {"max_retries": retries, "retryable_exceptions": (TimeoutError,)}
            wrapper = wrap_async(answer, as_async(failing(clock, 1, ValueError)), **options)
            with expect_raises(ValueError):
                await run(clock, wrapper)
        wrapper = wrap_async(answer, as_async(failing(clock, 1, asyncio.CancelledError)))
        with expect_raises(asyncio.CancelledError, "A cancelled task must not be retried."):
            await run(clock, wrapper)

    asyncio.run(check())


@rule("async")
def test_async_many_retries(answer, clock):
    """An async def does not overflow after a thousand retries either."""
    clock.traced = False  # A thousand attempts, all alike.
    tool, options = failing(clock, 1030), {"max_retries": 5000, "base_delay": 0.5, "jitter": False}
    wrapper = wrap_async(answer, as_async(tool), **options)
    try:
        got = asyncio.run(run(clock, wrapper))
    except OverflowError as error:
        # If a plain function overflows too, it is for the rule `hard-cap` to judge.
        plain = outcome_of(clock, wrap(answer, tool, **options), OverflowError)
        got = "ok" if isinstance(plain, OverflowError) else error
    expect(got).equals("ok")
