"""The reference against a plain model, which is written level by level as a learner would."""

import random
import time
from collections import Counter

import pytest

from agent_drills_solutions.c28_job_queue import AgentJobQueue
from support.partial_answers import assert_meets_only_its_levels


class Priorities:
    def __init__(self):
        self.jobs = {}

    def job(self, job_id):
        return self.jobs[job_id]

    def can_start(self, job):
        return job["status"] == "queued"

    def holds(self, job_id, worker):
        return self.status(job_id) == "running" and self.job(job_id)["worker"] == worker

    def add(self, task, priority=0):
        self.jobs[len(self.jobs) + 1] = {"task": task, "priority": priority, "status": "queued"}
        return len(self.jobs)

    def claim(self, worker):
        for _, job_id in sorted((-job["priority"], job_id) for job_id, job in self.jobs.items()):
            if self.can_start(job := self.job(job_id)):
                job.update(status="running", worker=worker)
                return job_id, job["task"]
        return None

    def complete(self, job_id, worker):
        if held := self.holds(job_id, worker):
            self.job(job_id)["status"] = "done"
        return held

    def status(self, job_id):
        return self.job(job_id)["status"]


class Retries(Priorities):
    def __init__(self, clock=time.monotonic, max_attempts=3, backoff=1.0):
        super().__init__()
        self.clock, self.max_attempts, self.backoff = clock, max_attempts, backoff

    def can_start(self, job):
        waiting = "errors" in job and self.clock() - job["failed"] < job["wait"]
        return super().can_start(job) and not waiting

    def failed(self, job, error, when):
        job["wait"] = 2 * job["wait"] if "errors" in job else self.backoff
        job.update(errors=[*job.get("errors", []), error], failed=when)
        job["status"] = "dead" if len(job["errors"]) == self.max_attempts else "queued"

    def fail(self, job_id, worker, error):
        if held := self.holds(job_id, worker):
            self.failed(self.job(job_id), error, self.clock())
        return held

    def errors(self, job_id):
        return list(self.job(job_id).get("errors", []))


class Leases(Retries):
    def job(self, job_id):
        job = self.jobs[job_id]
        leased = job["status"] == "running" and job["lease"]
        if leased and self.clock() - job["heard"] >= job["lease"]:
            self.failed(job, "lease expired", job["heard"] + job["lease"])
        return job

    def claim(self, worker, lease=None):
        if claimed := super().claim(worker):
            self.jobs[claimed[0]].update(lease=lease, heard=self.clock())
        return claimed

    def heartbeat(self, job_id, worker):
        if held := self.holds(job_id, worker):
            self.job(job_id)["heard"] = self.clock()
        return held


class DeadLetters(Leases):
    def add(self, task, priority=0, key=None):
        for job_id, job in self.jobs.items():
            if key is not None and job["key"] == key:
                if job["task"] != task:
                    raise ValueError(key)
                return job_id
        job_id = super().add(task, priority)
        self.jobs[job_id]["key"] = key
        return job_id

    def dead_letters(self):
        dead = [job_id for job_id in self.jobs if self.status(job_id) == "dead"]
        return sorted(dead, key=lambda job_id: (self.jobs[job_id]["failed"], job_id))

    def redrive(self, job_id):
        if dead := self.status(job_id) == "dead":
            del self.jobs[job_id]["errors"]
            self.jobs[job_id]["status"] = "queued"
        return dead


@pytest.mark.parametrize("level", [1, 2, 3, 4])
def test_a_level_needs_nothing_from_a_later_one(grader, catalog, level):
    classes = [Priorities, Retries, Leases, DeadLetters][:level]
    assert_meets_only_its_levels(grader, catalog["job-queue"], classes)


def test_a_job_with_no_backoff_can_fail_thousands_of_times():
    queue = AgentJobQueue(max_attempts=2000, backoff=0.0)
    job = queue.add("report")

    while queue.claim("worker-1"):
        queue.fail(job, "worker-1", "overloaded")

    assert (queue.status(job), len(queue.errors(job))) == ("dead", 2000)


def random_operation(rng, jobs):
    job_id, worker = rng.randint(0, jobs + 1), rng.choice(["", "worker-1"])
    key = rng.choice([None, None, "", "k"])
    weights = {
        ("add", rng.choice("ab"), rng.randint(-1, 1), key): 1,
        ("claim", worker, rng.choice([None, 0.5, 2, 5])): 5,
        ("complete", job_id, worker): 2,
        ("fail", job_id, worker, rng.choice(["", "timeout"])): 6,
        ("heartbeat", job_id, worker): 4,
        ("status", job_id): 2,
        ("errors", job_id): 2,
        ("dead_letters",): 1,
        ("redrive", job_id): 2,
    }
    return rng.choices(list(weights), list(weights.values()))[0]


def outcome(queue, method, *arguments):
    try:
        return getattr(queue, method)(*arguments)
    except (KeyError, ValueError) as error:
        return type(error)


def compare(seed):
    """Yield the name of each method that succeeded."""
    rng = random.Random(seed)
    now = 0
    options = (lambda: now, rng.randint(1, 4), rng.choice([0, 0.5, 2]))
    queue, model = AgentJobQueue(*options), DeadLetters(*options)
    for _ in range(400):
        now += rng.choice([0, 0, 0.5, 1])
        operation = random_operation(rng, len(model.jobs))
        got = outcome(queue, *operation)
        assert got == outcome(model, *operation), (seed, operation)
        if got and got not in (KeyError, ValueError):
            yield operation[0]


def test_random_operations_agree_with_the_model():
    successes = Counter(method for seed in range(30) for method in compare(seed))
    assert len(successes) == 9
    assert min(successes.values()) >= 50, "The operations must do more than get refused."
