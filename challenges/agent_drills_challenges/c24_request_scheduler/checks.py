"""Checks for request-scheduler."""

import asyncio
from string import ascii_lowercase

from agent_drills.checking import call, expect, for_all, forget_calls, rule, trace

from .simulation import EPOCH, simulate

PATIENCE = 100  # Simulated seconds. Every check's requests should have ended by then.
PLENTY = 1000


class ServiceError(Exception):
    """Looks like a refusal, but is no RateLimited."""

    retry_after = 5


def now():
    return round(asyncio.get_running_loop().time() - EPOCH)


class Request:
    """A `send`, with when it is submitted and cancelled, and a record of what became of it.

    `refusals` holds the `retry_after` of each try that is refused.
    """

    def __init__(self, tokens=1, *, at=0, takes=1, refusals=(), gives="done", cancel_at=None):
        self.tokens = tokens
        self.at = at
        self.takes = takes
        self.refusals = refusals
        self.gives = gives
        self.cancel_at = cancel_at
        self.starts = []
        self.finished_tries = 0
        self.outcome = "still waiting"
        self.ended_at = None

    def __repr__(self):
        notes = [f"submitted at {self.at} s", f"takes {self.takes} s"]
        notes += (f"raises RateLimited({seconds})" for seconds in self.refusals)
        if self.gives != "done":
            verb = "raises" if isinstance(self.gives, Exception) else "returns"
            notes.append(f"{verb} {self.gives!r}")
        if self.cancel_at is not None:
            notes.append(f"cancelled at {self.cancel_at} s")
        return f"<send {self.name}: {', '.join(notes)}>"

    async def __call__(self):
        self.traced().called("send")
        try:
            reply = await self._try_once()
        except (Exception, asyncio.CancelledError) as error:
            self.traced().returned("send", error)
            raise
        self.traced().returned("send", reply)
        return reply

    def traced(self):
        return trace.by(self.name).at(now())

    async def _try_once(self):
        self.starts.append(now())
        self.order.append(self.name)
        await asyncio.sleep(self.takes)
        self.finished_tries += 1
        if len(self.starts) <= len(self.refusals):
            raise self.refusal(self.refusals[len(self.starts) - 1])
        if isinstance(self.gives, Exception):
            raise self.gives
        return self.gives

    async def submit_to(self, scheduler):
        if self.cancel_at is not None:
            delay = self.cancel_at - self.at
            asyncio.get_running_loop().call_later(delay, asyncio.current_task().cancel)
        try:
            self.outcome = await call(scheduler.submit, self, self.tokens)
        except asyncio.CancelledError as cancellation:
            if now() < PATIENCE:
                self.outcome = "cancelled"
                self.traced().returned("submit", cancellation)
        except Exception as error:
            refused = self.refusals and isinstance(error, self.refusal)
            too_large = self.tokens > PLENTY and isinstance(error, ValueError)
            if not (refused or too_large or error is self.gives):
                raise
            self.outcome = error
            self.traced().returned("submit", error)
        self.ended_at = now()


def run(answer, *requests, max_requests=PLENTY, max_tokens=PLENTY, window=10, **options):
    """Submit the requests, named a, b, c and so on, to a new scheduler. List the starts by name."""
    forget_calls()
    order = []
    if window is not None:
        options = {"window": window, **options}

    async def submit_all():
        scheduler = call(
            answer.RequestScheduler, max_requests=max_requests, max_tokens=max_tokens, **options
        )
        tasks = []
        for number, request in enumerate(requests):
            name = ascii_lowercase[number] if number < 26 else f"#{number + 1}"
            request.name, request.order, request.refusal = name, order, answer.RateLimited
            if request.at > now():
                await asyncio.sleep(EPOCH + request.at - asyncio.get_running_loop().time())
            tasks.append(asyncio.create_task(request.submit_to(scheduler)))
        ended, _ = await asyncio.wait(tasks, timeout=PATIENCE, return_when="FIRST_EXCEPTION")
        for task in tasks:
            if task in ended:
                task.result()
        await asyncio.sleep(5)  # A request that was wrongly left behind would go on now.

    simulate(submit_all(), answer)
    return order


def expect_starts(answer, schedule, hint="", **limits):
    """`schedule` maps each request to the second at which it starts, or to a list of them."""
    order = run(answer, *schedule, **limits)
    got = {request.name: request.starts for request in schedule}
    wanted = {r.name: when if isinstance(when, list) else [when] for r, when in schedule.items()}
    if sorted(got.values()) == sorted(wanted.values()):
        hint = "The times are right, but requests must take them in the order of submission."
    expect(got, "the seconds at which each send started").equals(wanted, hint=hint)
    return order


def expect_outcome(request, outcome):
    expect(request.outcome, f"the outcome of submitting {request.name}").equals(outcome)


@rule("result")
def test_result(answer):
    """The result of send comes back, even None or an empty text, after one try."""
    for result in ("Paris", "", None, "Error: 429 is a status"):
        request = Request(gives=result)
        expect_starts(answer, {request: 0})
        expect_outcome(request, result)
    slow = Request(takes=75)
    expect_starts(answer, {slow: 0})
    expect_outcome(slow, "done")


@rule("result")
def test_side_by_side(answer):
    """Requests within the limits start at once, and each caller gets its own result."""
    requests = [Request(takes=20 - number, gives=f"reply {number}") for number in range(12)]
    hint = "A request must not wait for an earlier one to end."
    expect_starts(answer, dict.fromkeys(requests, 0), hint)
    for request in requests:
        expect_outcome(request, request.gives)
    crowd = [Request(takes=20) for _ in range(101)]
    run(answer, *crowd)
    early = sum(start < 20 for request in crowd for start in request.starts)
    expect(early, "the number of sends that started before any had ended").equals(101, hint)


@rule("result")
def test_other_errors(answer):
    """Another exception reaches its own caller, is not retried, and stops nobody else."""
    for error in (ConnectionError("reset"), TimeoutError("slow"), ServiceError("no order 429")):
        failing, beside, later = Request(gives=error), Request(takes=3), Request(at=2)
        expect_starts(answer, {failing: 0, beside: 0, later: 2})
        expect_outcome(failing, error)
        expect_outcome(beside, "done")


@rule("result")
def test_separate_schedulers(answer):
    """What one scheduler sends does not count in another."""

    async def use_two():
        pair = [call(answer.RequestScheduler, max_requests=1, max_tokens=5) for _ in range(2)]
        for scheduler in pair:
            await asyncio.wait_for(call(scheduler.submit, quick_send, 5), PATIENCE)
        expect(now(), "the seconds that the two requests took").equals(0)

    async def quick_send():
        return "done"

    simulate(use_two(), answer)


@rule("request-limit")
def test_burst(answer):
    """A burst goes out max_requests at a time, one window apart."""
    requests = [Request() for _ in range(5)]
    run(answer, *requests, max_requests=2)
    starts = sorted(start for request in requests for start in request.starts)
    expect(starts, "the seconds at which sends started").equals([0, 0, 10, 10, 20])


@rule("request-limit")
def test_default_window(answer):
    """The window is 60 seconds unless another is given."""
    expect_starts(answer, {Request(): 0, Request(): 60}, max_requests=1, window=None)
    expect_starts(answer, {Request(): 0, Request(): 75}, max_requests=1, window=75)
    hint = "The window need not be whole seconds. Only this check rounds the times."
    expect_starts(answer, {Request(): 0, Request(): 3}, hint, max_requests=1, window=2.7)


@rule("request-limit")
def test_sliding_window(answer):
    """The window slides: each start makes room again exactly one window later."""
    schedule = {Request(): 0, Request(at=7): 7, Request(at=9): 10, Request(at=11): 17}
    expect_starts(answer, schedule, "Each start leaves the window by itself.", max_requests=2)


@rule("request-limit")
def test_quiet_spell(answer):
    """A quiet spell saves up nothing."""
    schedule = {Request(): 0, Request(at=25): 25, Request(at=25): 25, Request(at=25): 35}
    expect_starts(answer, schedule, max_requests=2)


@rule("request-limit")
def test_counts_from_start(answer):
    """A request counts from its start, whether it is slow or fails."""
    schedule = {Request(takes=15): 0, Request(gives=OSError("reset")): 10, Request(at=12): 20}
    expect_starts(answer, schedule, max_requests=1)


@rule("token-limit")
def test_exact_fit(answer):
    """Tokens may add up to max_tokens exactly, and not one more."""
    expect_starts(answer, {Request(60): 0, Request(40): 0, Request(1): 10}, max_tokens=100)
    expect_starts(answer, {Request(60): 0, Request(41): 10}, max_tokens=100)
    expect_starts(answer, {Request(100): 0, Request(0): 0, Request(100): 10}, max_tokens=100)
    expect_starts(answer, {Request(0): 0, Request(100): 0}, max_tokens=100)


@rule("token-limit")
def test_waits_for_enough(answer):
    """A large request waits until enough tokens have left the window, and no longer."""
    schedule = {Request(30): 0, Request(30, at=2): 2, Request(30, at=4): 4, Request(70, at=5): 12}
    hint = "The oldest start alone may not make enough room, and not all need leave."
    expect_starts(answer, schedule, hint, max_tokens=100)


@rule("token-limit")
def test_failed_tokens_count(answer):
    """The tokens of a request that fails count for the whole window."""
    schedule = {Request(60, gives=OSError("reset")): 0, Request(60, at=2): 10}
    expect_starts(answer, schedule, max_tokens=100)


@rule("token-limit")
def test_both_limits(answer):
    """Both limits hold together, and a request of 0 tokens is still a request."""
    schedule = {Request(0): 0, Request(90, at=3): 3, Request(20, at=4): 13, Request(0, at=14): 14}
    schedule[Request(0, at=15)] = 23
    expect_starts(answer, schedule, max_requests=2, max_tokens=100)


@rule("in-order")
def test_no_overtaking(answer):
    """A small request waits behind a large one, although it would fit."""
    schedule = {Request(60): 0, Request(90, at=1): 10, Request(5, at=2): 10, Request(9, at=3): 20}
    hint = "If small requests may pass, a steady stream of them starves a large one."
    order = expect_starts(answer, schedule, hint, max_tokens=100)
    expect(order, "the order of the starts").equals(["a", "b", "c", "d"])


@rule("in-order")
def test_free_request_waits(answer):
    """A request of 0 tokens waits its turn too."""
    expect_starts(answer, {Request(60): 0, Request(90): 10, Request(0, at=1): 10}, max_tokens=100)


@rule("in-order")
def test_random_traffic(answer):
    """In mixed traffic, each request starts in its turn, at the first second that it fits."""

    def make_traffic(rng, size):
        return [(at, rng.randint(0, 10) * 10) for at in sorted(rng.choices(range(20), k=size + 1))]

    def check(traffic):
        schedule, second = {}, 0
        for at, tokens in traffic:
            second = max(second, at)
            while True:
                counting = [other.tokens for other, start in schedule.items() if start > second - 6]
                if len(counting) < 3 and sum(counting) + tokens <= 100:
                    break
                second += 1
            schedule[Request(tokens, at=at)] = second
        order = expect_starts(answer, schedule, max_requests=3, max_tokens=100, window=6)
        expect(order, "the order of the starts").equals(sorted(order))

    for_all(make_traffic, check, cases=5)


@rule("retry-after")
def test_retry(answer):
    """A refused request is tried again retry_after seconds after the refusal."""
    for seconds in (4, 0, 75):
        request = Request(takes=2, refusals=[seconds])
        expect_starts(answer, {request: [0, 2 + seconds]})
        expect_outcome(request, "done")
    hint = "The retry is due at 4.7 s. Only this check rounds the times."
    expect_starts(answer, {Request(takes=2.3, refusals=[2.4]): [0, 5]}, hint)


@rule("retry-after")
def test_gives_up(answer):
    """After max_retries retries, 2 by default, the last RateLimited is raised at once."""
    for options, starts in (
        ({}, [0, 3, 7]),
        ({"max_retries": 1}, [0, 3]),
        ({"max_retries": 0}, [0]),
    ):
        request = Request(refusals=[2, 3, 4, 5])
        expect_starts(answer, {request: starts}, **options)
        expect(request.outcome, "what submit raised").is_a(answer.RateLimited)
        expect(request.outcome.retry_after, "its retry_after").equals(len(starts) + 1)
        expect(request.ended_at, "the second at which it was raised").equals(
            starts[-1] + 1, hint="The pause holds back other requests, but not this exception."
        )
    request = Request(refusals=[0] * 20)
    run(answer, request, max_retries=11)
    expect(len(request.starts), "the number of tries").equals(12)


@rule("retry-after")
def test_own_retries(answer):
    """Each request has retries of its own."""
    schedule = {Request(refusals=[2]): [0, 3], Request(at=5, refusals=[2]): [5, 8]}
    expect_starts(answer, schedule, max_retries=1)


@rule("retry-after")
def test_pause_holds_everyone(answer):
    """A refusal holds back the other requests too, even if the refused one gives up."""
    hint = "The service limits the key that all requests share."
    expect_starts(answer, {Request(refusals=[5]): [0, 6], Request(at=2): 6}, hint)
    expect_starts(answer, {Request(refusals=[5]): 0, Request(0, at=2): 6}, hint, max_retries=0)


@rule("retry-after")
def test_pause_holds_sleepers(answer):
    """A request that was already waiting obeys a pause that begins meanwhile."""
    schedule = {Request(takes=3, refusals=[12]): 0, Request(): 15}
    expect_starts(answer, schedule, "Look again after a sleep.", max_requests=1, max_retries=0)


@rule("retry-after")
def test_success_ends_no_pause(answer):
    """A request that succeeds during a pause does not end it."""
    schedule = {Request(refusals=[8]): 0, Request(takes=3): 0, Request(at=4): 9}
    expect_starts(answer, schedule, max_retries=0)


@rule("retry-after")
def test_order_through_pause(answer):
    """Requests that arrive during a pause go out in order, and within the limits."""
    schedule = {Request(refusals=[14]): 0, Request(at=2): 15, Request(at=3): 15, Request(at=4): 25}
    order = expect_starts(answer, schedule, max_requests=2, max_retries=0)
    expect(order, "the order of the starts").equals(["a", "b", "c", "d"])


@rule("retry-after")
def test_overlapping_pauses(answer):
    """Of two pauses that overlap, the one that ends later decides."""
    for first, second, end in ((8, 1, 9), (4, 6, 9)):
        schedule = {Request(refusals=[first]): [0, end]}
        schedule[Request(takes=3, refusals=[second])] = [0, end]
        expect_starts(answer, schedule | {Request(at=4): end})
    schedule = {Request(refusals=[8]): 0, Request(takes=3, refusals=[1]): 0, Request(at=5): 9}
    expect_starts(answer, schedule, "A short pause must not end a longer one.", max_retries=0)


@rule("retry-after")
def test_retries_count(answer):
    """A refused try and its retry both count toward both limits."""
    for limit in ({"max_requests": 1}, {"max_tokens": 100}):
        expect_starts(answer, {Request(60, refusals=[2]): [0, 10], Request(60, at=12): 20}, **limit)


@rule("cancellation")
def test_cancel_first_waiter(answer):
    """When the first in line is cancelled, the next starts at once if it fits."""
    cancelled = Request(90, at=1, cancel_at=4)
    expect_starts(answer, {Request(60): 0, cancelled: [], Request(40, at=3): 4}, max_tokens=100)
    expect_outcome(cancelled, "cancelled")


@rule("cancellation")
def test_cancel_later_waiter(answer):
    """A request that is cancelled further down the line leaves no gap."""
    cancelled = Request(cancel_at=3)
    schedule = {Request(): 0, Request(): 10, cancelled: [], Request(): 20}
    expect_starts(answer, schedule, max_requests=1)
    expect_outcome(cancelled, "cancelled")
    expect(cancelled.ended_at, "the second at which c raised CancelledError").equals(3)


@rule("cancellation")
def test_cancel_before_retry(answer):
    """A request that is cancelled during a pause is not retried, and the pause goes on."""
    cancelled = Request(refusals=[6], cancel_at=3)
    expect_starts(answer, {cancelled: 0, Request(at=4): 7})
    expect_outcome(cancelled, "cancelled")


@rule("cancellation")
def test_cancel_running(answer):
    """Cancelling a running request cancels its send, which still counts."""
    cancelled = Request(takes=4, cancel_at=2)
    expect_starts(answer, {cancelled: 0, Request(at=3): 10}, max_requests=1)
    expect_outcome(cancelled, "cancelled")
    expect(cancelled.finished_tries, "the number of times that a ran to its end").equals(0)
    schedule = {Request(60, takes=4, cancel_at=2): 0, Request(60, at=3): 10}
    expect_starts(answer, schedule, max_tokens=100)


@rule("too-large")
def test_too_large(answer):
    """A request that can never fit is refused at once, and holds up nobody."""
    huge = Request(PLENTY + 1, at=2)
    schedule = {Request(PLENTY): 0, Request(5): 10, huge: [], Request(5, at=3): 10}
    expect_starts(answer, schedule, max_requests=2)
    expect(huge.outcome, "what submitting c raised").is_a(ValueError)
    expect(huge.ended_at, "the second at which it was raised").equals(2)


@rule("max-parallel")
def test_max_parallel(answer):
    """A place is free again once its request has ended, failed or been cancelled."""
    schedule = {Request(takes=20): 0, Request(takes=2): 0, Request(gives=OSError("reset")): 2}
    schedule |= {Request(takes=9, cancel_at=5): 3, Request(): 5}
    expect_starts(answer, schedule, max_parallel=2)
    expect_starts(answer, {Request(refusals=[2]): 0, Request(): 3}, max_parallel=1, max_retries=0)


@rule("max-parallel")
def test_cancelled_waiter_keeps_no_place(answer):
    """A request that is cancelled while it waits for the limits takes no place with it."""
    schedule = {Request(): 0, Request(at=2, cancel_at=4): [], Request(at=5): 10}
    expect_starts(answer, schedule, max_requests=1, max_parallel=1)


@rule("max-parallel")
def test_retry_needs_a_place(answer):
    """A retry does not run beside another request when there is one place."""
    refused, other = Request(takes=3, refusals=[2]), Request(takes=3)
    run(answer, refused, other, max_parallel=1)
    starts = sorted(refused.starts + other.starts)
    expect(starts, "the seconds at which sends started").equals([0, 5, 8])


@rule("max-parallel")
def test_counts_from_real_start(answer):
    """Time spent waiting for a place does not use up a request's window."""
    schedule = {Request(takes=25): 0, Request(): 25, Request(): 26, Request(): 35}
    hint = "Wait for a place first, and for the limits second."
    expect_starts(answer, schedule, hint, max_requests=2, max_parallel=1)
