"""Checks for job-queue. Each uses only the signatures of its own level and earlier ones."""

from agent_drills.checking import call, expect, expect_raises, forget_calls, rule
from agent_drills_challenges.manual_clock import ManualClock

WORKER = "worker-1"
OTHER = "worker-2"
DAY = 24 * 3600
YEAR = 365 * DAY
MOMENT = 1 / 64  # Floats add this up exactly, and rounding changes it.


def queue_of(answer, *tasks, **options):
    forget_calls()
    queue = call(answer.AgentJobQueue, **options)
    for task in tasks:
        call(queue.add, task)
    return queue


def timed_queue(answer, *tasks, **options):
    clock = ManualClock()
    return queue_of(answer, *tasks, clock=clock, **options), clock


def leased_queue(answer, **options):
    """A queue whose job 1 WORKER has just claimed, for 30 seconds."""
    queue, clock = timed_queue(answer, "report", **options)
    expect(call(queue.claim, WORKER, lease=30)).equals((1, "report"))
    return queue, clock


def expect_claim(queue, claimed, worker=WORKER, hint=""):
    expect(call(queue.claim, worker)).equals(claimed, hint=hint)


def expect_status(queue, status, job_id=1, hint=""):
    expect(call(queue.status, job_id)).equals(status, hint=hint)


def expect_dead(queue, ids):
    got = call(queue.dead_letters)
    expect(got).is_a(list)
    expect(sorted(got), "the dead letters, sorted,").equals(ids)


def expect_unknown(method, *arguments):
    for job_id in (2, 0, -1):
        with expect_raises(KeyError, hint="No job has this id."):
            call(method, job_id, *arguments)


def claim_and_fail(queue, job_id=1, error="overloaded"):
    expect(call(queue.claim, WORKER)).to(f"be job {job_id}", lambda job: job[0] == job_id)
    call(queue.fail, job_id, WORKER, error)


def expect_wait(queue, clock, seconds, hint=""):
    """Job 1 can be claimed in exactly so many seconds."""
    hint = hint or f"This wait is {seconds} s."
    clock.advance(seconds - 0.25)
    expect_claim(queue, None, hint=hint)
    clock.advance(0.25)
    expect_claim(queue, (1, "report"), hint=hint)


@rule("add")
def test_ids(answer):
    """Each add makes a queued job with the next id, even for the same task."""
    queue = queue_of(answer)
    for job_id in (1, 2, 3):
        expect(call(queue.add, "report")).equals(job_id)
        expect_status(queue, "queued", job_id)


@rule("add")
def test_many_jobs(answer):
    """A queue has no greatest size."""
    queue = queue_of(answer, *["report"] * 120)
    expect(call(queue.add, "survey")).equals(121)
    expect_status(queue, "queued")


@rule("add")
def test_ids_are_not_reused(answer):
    """The id of a finished job is not given out again."""
    queue = queue_of(answer, "report")
    call(queue.claim, WORKER)
    call(queue.complete, 1, WORKER)
    expect(call(queue.add, "survey")).equals(2)


@rule("add")
def test_unknown_id(answer):
    """An unknown id raises KeyError."""
    expect_unknown(queue_of(answer, "report").status)
    expect_unknown(queue_of(answer, "report").complete, WORKER)


@rule("add")
def test_separate_queues(answer):
    """A new queue starts empty, and leaves an older one as it was."""
    first = queue_of(answer, "report")
    second = call(answer.AgentJobQueue)
    expect_claim(second, None)
    expect(call(second.add, "survey")).equals(1)
    expect_claim(first, (1, "report"))


@rule("claim")
def test_claimed_once(answer):
    """A claimed job is running, and nobody else gets it."""
    for task in ("report", ""):
        queue = queue_of(answer, task)
        expect_claim(queue, (1, task))
        expect_status(queue, "running")
        expect_claim(queue, None, OTHER)
        expect_claim(queue, None)


@rule("claim")
def test_oldest_first(answer):
    """Among equal priorities, the oldest job goes first."""
    tasks = ("report", "survey", "audit")
    queue = queue_of(answer, *tasks)
    for claimed in enumerate(tasks, 1):
        expect_claim(queue, claimed)


@rule("claim")
def test_highest_first(answer):
    """The highest priority goes first. The default is 0, and a priority may be negative."""
    queue = queue_of(answer)
    call(queue.add, "tidy", priority=-1)
    call(queue.add, "report")
    call(queue.add, "outage", priority=1)
    for claimed in ((3, "outage"), (2, "report"), (1, "tidy")):
        expect_claim(queue, claimed)


@rule("claim")
def test_any_priority(answer):
    """A priority may be very high or very low."""
    for priority in (1_000_000, -1_000_000):
        queue = queue_of(answer)
        call(queue.add, "report", priority=priority)
        call(queue.add, "outage", priority=priority + 1)
        expect_claim(queue, (2, "outage"))


@rule("claim")
def test_late_urgent_job(answer):
    """An urgent job that is added between claims goes ahead of older ones."""
    queue = queue_of(answer, "report", "survey")
    expect_claim(queue, (1, "report"))
    call(queue.add, "outage", priority=10)
    call(queue.add, "refund", priority=9)
    expect_claim(queue, (3, "outage"), OTHER)


@rule("complete")
def test_complete(answer):
    """A worker completes each of its jobs once, and a done job stays done."""
    queue = queue_of(answer, "report", "survey")
    call(queue.claim, WORKER)
    call(queue.claim, WORKER)
    expect(call(queue.complete, 1, WORKER)).equals(True)
    expect_status(queue, "done")
    expect_status(queue, "running", 2)
    expect(call(queue.complete, 1, WORKER)).equals(False)
    expect_claim(queue, None)


@rule("complete")
def test_complete_needs_the_claim(answer):
    """Nobody can complete a queued job, or another worker's."""
    queue = queue_of(answer, "report")
    expect(call(queue.complete, 1, WORKER)).equals(False)
    expect_claim(queue, (1, "report"))
    for other in (OTHER, WORKER.upper(), f"{WORKER}2"):
        expect(call(queue.complete, 1, other)).equals(False)
    expect_status(queue, "running")
    same_name = WORKER.upper().lower()  # An equal string, but another object.
    expect(call(queue.complete, 1, same_name)).equals(True, hint="Compare workers with ==.")


@rule("fail")
def test_fail(answer):
    """A failed job is queued again, and no longer its worker's."""
    queue = queue_of(answer, "report")
    call(queue.claim, WORKER)
    expect(call(queue.fail, 1, WORKER, "overloaded")).equals(True)
    expect_status(queue, "queued")
    expect(call(queue.fail, 1, WORKER, "again")).equals(False)
    expect(call(queue.complete, 1, WORKER)).equals(False)
    expect(call(queue.errors, 1)).equals(["overloaded"])


@rule("fail")
def test_fail_needs_the_claim(answer):
    """Nobody can fail another worker's job, a done one or an unknown one."""
    queue = queue_of(answer, "report")
    call(queue.claim, WORKER)
    expect(call(queue.fail, 1, OTHER, "not mine")).equals(False)
    expect(call(queue.complete, 1, WORKER)).equals(True)
    expect(call(queue.fail, 1, WORKER, "too late")).equals(False)
    expect(call(queue.errors, 1)).equals([])
    expect_unknown(queue_of(answer, "report").fail, WORKER, "overloaded")
    expect_unknown(queue_of(answer, "report").errors)


@rule("fail")
def test_errors(answer):
    """Each job has its own errors, oldest first, in a list that the caller may change."""
    queue, clock = timed_queue(answer, "report", "survey")
    for error in ("timeout", ""):
        claim_and_fail(queue, error=error)
        clock.advance(100)
    errors = call(queue.errors, 1)
    expect(errors).equals(["timeout", ""])
    errors.clear()
    expect(call(queue.errors, 1)).equals(["timeout", ""], hint="The first list was emptied.")
    expect(call(queue.errors, 2)).equals([])


@rule("fail")
def test_any_error(answer):
    """An error is kept as it is, whatever it says and however long it is."""
    for error in ("lease expired", "line\n" * 2000 + "end"):
        queue = queue_of(answer, "report")
        claim_and_fail(queue, error=error)
        expect(call(queue.errors, 1)).equals([error])


@rule("fail")
def test_errors_outlive_success(answer):
    """A job that is done at its second attempt keeps the error of its first."""
    queue, clock = timed_queue(answer, "report")
    claim_and_fail(queue)
    clock.advance(100)
    call(queue.claim, WORKER)
    call(queue.complete, 1, WORKER)
    expect(call(queue.errors, 1)).equals(["overloaded"])


@rule("backoff")
def test_first_wait(answer):
    """The first wait is backoff seconds, 1 by default, from the failure."""
    for options, wait in (
        ({"backoff": 10}, 10),
        ({}, 1),
        ({"backoff": 0.5 + MOMENT}, 0.5 + MOMENT),
    ):
        queue, clock = timed_queue(answer, "report", **options)
        call(queue.claim, WORKER)
        clock.advance(50)
        call(queue.fail, 1, WORKER, "overloaded")
        expect_wait(queue, clock, wait)


@rule("backoff")
def test_doubling(answer):
    """The wait doubles with each failure, and has no upper limit."""
    queue, clock = timed_queue(answer, "report", max_attempts=9, backoff=10)
    call(queue.claim, WORKER)
    for wait in (10, 20, 40, 80):
        call(queue.fail, 1, WORKER, "overloaded")
        expect_wait(queue, clock, wait)

    queue, clock = timed_queue(answer, "report", backoff=DAY)
    call(queue.claim, WORKER)
    for wait in (DAY, 2 * DAY):
        call(queue.fail, 1, WORKER, "overloaded")
        expect_wait(queue, clock, wait)


@rule("backoff")
def test_waiting_job_blocks_nobody(answer):
    """Other jobs are claimed while an urgent one waits, and it is not lost."""
    queue, clock = timed_queue(answer, "report", backoff=10)
    call(queue.add, "outage", priority=5)
    claim_and_fail(queue, 2)
    expect_claim(queue, (1, "report"), hint="Pass over a job that is still waiting.")
    clock.advance(10)
    expect_claim(queue, (2, "outage"))


@rule("backoff")
def test_keeps_its_place(answer):
    """After its wait, which may be 0, a job has its old priority and place."""
    for backoff in (10, 0):
        queue, clock = timed_queue(answer, backoff=backoff)
        call(queue.add, "report", priority=5)
        call(queue.add, "survey", priority=5)
        claim_and_fail(queue)
        clock.advance(backoff)
        expect_claim(queue, (1, "report"), OTHER)
        expect(call(queue.complete, 1, OTHER)).equals(True)


@rule("give-up")
def test_dead(answer):
    """A job is dead after max_attempts failures, 3 by default, and stays so."""
    for options, attempts in (({"max_attempts": 1}, 1), ({"max_attempts": 2}, 2), ({}, 3)):
        queue, clock = timed_queue(answer, "report", **options)
        for _ in range(attempts - 1):
            claim_and_fail(queue)
            clock.advance(100)
        expect_claim(queue, (1, "report"))
        expect(call(queue.fail, 1, WORKER, "last")).equals(True)
        expect_status(queue, "dead")
        expect(call(queue.errors, 1)).equals(["overloaded"] * (attempts - 1) + ["last"])
        clock.advance(YEAR)
        expect_claim(queue, None)


@rule("give-up")
def test_many_attempts(answer):
    """Only max_attempts limits the attempts, and each one leaves its error."""
    queue, clock = timed_queue(answer, "report", max_attempts=12)
    errors = [f"error {n}" for n in range(1, 13)]
    for error in errors:
        claim_and_fail(queue, error=error)
        clock.advance(YEAR)
    expect_status(queue, "dead")
    expect(call(queue.errors, 1)).equals(errors)


@rule("give-up")
def test_own_attempts(answer):
    """Each job has attempts of its own."""
    queue, _ = timed_queue(answer, "report", "survey", max_attempts=2)
    claim_and_fail(queue, 1)
    claim_and_fail(queue, 2)
    expect_status(queue, "queued", 2)


@rule("lease")
def test_moment_of_expiry(answer):
    """A job is running until just before its lease has passed, counted from the claim."""
    for lease, moment in ((30, 0.5), (3 * MOMENT, MOMENT), (2 * DAY, 1)):
        queue, clock = timed_queue(answer, "report")
        clock.advance(100)
        call(queue.claim, WORKER, lease=lease)
        clock.advance(lease - moment)
        expect_status(queue, "running")
        clock.advance(moment)
        expect_status(queue, "queued")
        expect(call(queue.errors, 1)).equals(["lease expired"])


@rule("lease")
def test_seen_everywhere(answer):
    """Whichever method comes first after a lease has ended sees the failure, once."""
    for method, arguments, result in (
        ("errors", (1,), ["lease expired"]),
        ("complete", (1, WORKER), False),
        ("fail", (1, WORKER, "too late"), False),
        ("claim", (OTHER,), (1, "report")),
    ):
        queue, clock = leased_queue(answer)
        clock.advance(500)
        expect(call(getattr(queue, method), *arguments)).equals(result)
        expect(call(queue.errors, 1)).equals(["lease expired"])


@rule("lease")
def test_wait_from_expiry(answer):
    """The backoff runs from the end of the lease, not from when that is noticed."""
    queue, clock = leased_queue(answer, backoff=10)
    expect_wait(queue, clock, 40, hint="The lease ended after 30 s, and the wait is 10 s.")


@rule("lease")
def test_expiry_is_an_attempt(answer):
    """Every expired lease counts as an attempt, and can be the last."""
    queue, clock = timed_queue(answer, "report", "survey", max_attempts=1)
    call(queue.claim, WORKER, lease=30)
    call(queue.claim, WORKER, lease=20)
    clock.advance(30)
    expect_status(queue, "dead", 2)
    expect_status(queue, "dead", 1)


@rule("lease")
def test_lease_ends_with_its_claim(answer):
    """An old lease does nothing to a job that is done, has failed or is claimed again."""
    queue, clock = leased_queue(answer)
    call(queue.complete, 1, WORKER)
    clock.advance(YEAR)
    expect_status(queue, "done")

    queue, clock = leased_queue(answer, backoff=0)
    call(queue.fail, 1, WORKER, "overloaded")
    call(queue.claim, OTHER, lease=None)
    clock.advance(YEAR)
    expect(call(queue.errors, 1)).equals(["overloaded"], hint="The second claim has no lease.")


@rule("lease")
def test_late_worker(answer):
    """A worker whose job has passed to another cannot complete it."""
    queue, clock = leased_queue(answer)
    clock.advance(100)
    call(queue.claim, OTHER, lease=30)
    expect(call(queue.complete, 1, WORKER)).equals(False)
    expect(call(queue.complete, 1, OTHER)).equals(True)


@rule("heartbeat")
def test_heartbeats(answer):
    """Each heartbeat gives the whole lease again, from now."""
    queue, clock = leased_queue(answer)
    for seconds in (10, 29.5, 29.5):
        clock.advance(seconds)
        expect(call(queue.heartbeat, 1, WORKER)).equals(True)
    clock.advance(30)
    expect_status(queue, "queued", hint="The new end is now + lease, not the old end + lease.")


@rule("heartbeat")
def test_own_lease(answer):
    """A heartbeat renews that job's own lease, and a claim without one still has none."""
    queue, clock = leased_queue(answer)
    call(queue.add, "survey")
    call(queue.claim, WORKER)
    for job_id in (1, 2):
        expect(call(queue.heartbeat, job_id, WORKER)).equals(True)
    clock.advance(YEAR)
    expect_status(queue, "queued", 1)
    expect_status(queue, "running", 2)


@rule("heartbeat")
def test_lease_of_the_latest_claim(answer):
    """A heartbeat does not bring back the lease of an earlier claim."""
    queue, clock = leased_queue(answer)
    clock.advance(100)
    call(queue.claim, WORKER)
    call(queue.heartbeat, 1, WORKER)
    clock.advance(YEAR)
    expect_status(queue, "running", hint="The second claim has no lease.")


@rule("heartbeat")
def test_one_job_at_a_time(answer):
    """A heartbeat renews one job by its own lease, and none of the worker's other jobs."""
    queue, clock = leased_queue(answer)
    call(queue.add, "survey")
    call(queue.claim, WORKER, lease=25)
    clock.advance(20)
    call(queue.heartbeat, 1, WORKER)
    clock.advance(5)
    expect_status(queue, "queued", 2)
    clock.advance(24)
    expect_status(queue, "running", 1)


@rule("heartbeat")
def test_refused_heartbeats(answer):
    """A heartbeat from another worker, or one that comes too late, keeps nothing alive."""
    queue, clock = leased_queue(answer)
    clock.advance(20)
    expect(call(queue.heartbeat, 1, OTHER)).equals(False)
    clock.advance(10)
    expect(call(queue.heartbeat, 1, WORKER)).equals(False)
    expect_status(queue, "queued")
    expect_unknown(queue_of(answer, "report").heartbeat, WORKER)


@rule("idempotency")
def test_repeat(answer):
    """A repeat gives the first id, and uses up none. Other keys, or none, make new jobs."""
    queue = queue_of(answer)
    for key, job_id in (("k", 1), ("k", 1), ("K", 2), ("", 3), ("", 3), (None, 4), (None, 5)):
        expect(call(queue.add, "refund", key=key)).equals(job_id)
    for _ in range(2):
        expect(call(queue.add, "refund", key="None")).equals(6)
    expect(call(queue_of(answer, "report").add, "refund", key="k")).equals(2)


@rule("idempotency")
def test_repeat_keeps_priority(answer):
    """A repeat neither changes the priority nor queues the job twice."""
    queue = queue_of(answer, "report")
    call(queue.add, "refund", key="k")
    same_task = "REFUND".lower()  # An equal string, but another object.
    expect(call(queue.add, same_task, priority=9, key="k")).equals(2)
    for claimed in ((1, "report"), (2, "refund"), None):
        expect_claim(queue, claimed)


@rule("idempotency")
def test_key_outlives_the_work(answer):
    """A repeat of a running, done or dead job leaves it so."""
    for status in ("running", "done", "dead"):
        queue = queue_of(answer, max_attempts=1)
        call(queue.add, "refund", key="k")
        call(queue.claim, WORKER)
        if status == "done":
            call(queue.complete, 1, WORKER)
        if status == "dead":
            call(queue.fail, 1, WORKER, "declined")
        expect(call(queue.add, "refund", key="k")).equals(1)
        expect_status(queue, status)


@rule("dead-letters")
def test_only_the_dead(answer):
    """Only dead jobs are listed, in a list that the caller may change."""
    queue = queue_of(answer, "report", "survey", max_attempts=2, backoff=0)
    claim_and_fail(queue)
    expect_dead(queue, [])
    claim_and_fail(queue)
    call(queue.claim, WORKER)
    call(queue.complete, 2, WORKER)
    expect_dead(queue, [1])
    call(queue.dead_letters).clear()
    expect_dead(queue, [1])


@rule("dead-letters")
def test_dead_by_lease(answer):
    """A job whose last lease has ended is listed, though nothing else has looked at it."""
    queue, clock = leased_queue(answer, max_attempts=1)
    clock.advance(30)
    expect_dead(queue, [1])


@rule("redrive")
def test_redrive(answer):
    """A redriven job is ready at once, in its old place, and is no dead letter."""
    queue = queue_of(answer, clock=ManualClock(0), max_attempts=1)
    call(queue.add, "report", priority=5)
    call(queue.add, "survey", priority=5)
    claim_and_fail(queue)
    expect(call(queue.redrive, 1)).equals(True, hint="This job died when the clock read 0.")
    expect_claim(queue, (1, "report"))
    expect_dead(queue, [])


@rule("redrive")
def test_fresh_attempts(answer):
    """A redriven job has no errors, all its attempts, and the shortest backoff."""
    queue, clock = timed_queue(answer, "report", max_attempts=2, backoff=10)
    for _ in range(2):
        claim_and_fail(queue)
        clock.advance(100)
    call(queue.redrive, 1)
    expect(call(queue.errors, 1)).equals([])
    claim_and_fail(queue)
    expect_wait(queue, clock, 10)


@rule("redrive")
def test_redrive_keeps_key(answer):
    """A redriven job keeps its key."""
    queue = queue_of(answer, max_attempts=1)
    call(queue.add, "refund", key="k")
    claim_and_fail(queue)
    expect(call(queue.redrive, 1)).equals(True)
    expect(call(queue.add, "refund", key="k")).equals(1)


@rule("redrive")
def test_redrive_after_lease(answer):
    """A job that died by its lease can be redriven."""
    queue, clock = leased_queue(answer, max_attempts=1)
    clock.advance(30)
    expect(call(queue.redrive, 1)).equals(True)
    expect_status(queue, "queued")


@rule("redrive")
def test_redrive_only_the_dead(answer):
    """A running, waiting or done job cannot be redriven, and an unknown id raises KeyError."""
    queue, _ = leased_queue(answer)
    expect(call(queue.redrive, 1)).equals(False)
    expect(call(queue.complete, 1, WORKER)).equals(True)
    expect(call(queue.redrive, 1)).equals(False)
    expect_status(queue, "done")

    queue, _ = timed_queue(answer, "report")
    claim_and_fail(queue)
    expect(call(queue.redrive, 1)).equals(False)
    expect_claim(queue, None)
    expect_unknown(queue_of(answer, "report").redrive)


@rule("key-conflict")
def test_key_conflict(answer):
    """A used key with another task is refused, and still stands for its first job."""
    queue = queue_of(answer)
    call(queue.add, "Refund 10", key="order-17")
    message = None
    try:
        call(queue.add, "Refund 99", key="order-17")
    except ValueError as error:
        message = str(error)
    expect(message, "the message of a ValueError").contains("order-17")
    expect(call(queue.add, "Refund 10", key="order-17")).equals(1)
    expect(call(queue.add, "report")).equals(2)


@rule("key-conflict")
def test_conflict_with_ended_job(answer):
    """The key of a job that is done or dead is still taken."""
    for method, *arguments in (("complete",), ("fail", "declined")):
        queue = queue_of(answer, max_attempts=1)
        call(queue.add, "Refund 10", key="order-17")
        call(queue.claim, WORKER)
        call(getattr(queue, method), 1, WORKER, *arguments)
        with expect_raises(ValueError):
            call(queue.add, "Refund 99", key="order-17")


@rule("death-order")
def test_death_order(answer):
    """Jobs are listed by when they died, not by when that was noticed."""
    queue, clock = timed_queue(answer, "report", "survey", "audit", max_attempts=1)
    for lease in (30, 20, 90):
        call(queue.claim, WORKER, lease=lease)
    clock.advance(40)
    call(queue.fail, 3, WORKER, "overloaded")
    expect(call(queue.dead_letters)).equals([2, 1, 3])


@rule("death-order")
def test_ties_and_second_deaths(answer):
    """Jobs that die at one moment are listed by id, and a second death moves a job back."""
    queue, clock = timed_queue(answer, "report", max_attempts=1)
    call(queue.add, "outage", priority=5)
    claim_and_fail(queue, 2)
    claim_and_fail(queue, 1)
    expect(call(queue.dead_letters)).equals([1, 2])
    clock.advance(5)
    call(queue.redrive, 1)
    claim_and_fail(queue, 1)
    expect(call(queue.dead_letters)).equals([2, 1])
