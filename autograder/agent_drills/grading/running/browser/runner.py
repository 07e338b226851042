"""The engine's end of a browser's runner.

A web worker cannot wait for another without headers that a static host does not send. So `run`
raises where it would wait. The page runs the job, and makes its request again, and this time the
events are known.
"""

import json
import marshal
import pickle
from collections.abc import Callable, Generator, Hashable, Sequence
from dataclasses import replace
from typing import Any

from agent_drills.errors import MachineError
from agent_drills.grading.running.jobs import Ending, Item, Job, Outcome


class NotRunYet(BaseException):
    """Like an interrupt, it is no fault, and nothing on the way up may catch it."""

    def __init__(self, *jobs: Job) -> None:
        self.jobs = jobs


class ReplayingRunner:
    """A `Runner` that gives what it has been told."""

    def __init__(self) -> None:
        self._told: dict[Hashable, tuple[Job, list[str]]] = {}

    def tell(self, pickled_job: bytes, lines: list[str]) -> None:
        """Each line is an event as JSON. The last is `["ending", *the Ending's fields]`."""
        job = pickle.loads(pickled_job)
        self._told[_key(job)] = job, lines

    def run(self, job: Job) -> Generator[Any]:
        if (told := self._told.get(_key(job))) is None:
            raise NotRunYet(job)
        as_run, lines = told
        tokens = {old: new for (_, old), (_, new) in zip(as_run.checks, job.checks, strict=True)}
        for line in lines:
            match event := json.loads(line):
                case ["passed", str(token)]:
                    yield ["passed", tokens.get(token)]
                case ["machine", cause]:
                    raise MachineError(cause)
                case ["ending", *fields]:
                    yield Ending(*fields)
                case _:
                    yield event

    def each(self, work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
        """It asks for all their jobs at once, so that the request is not repeated for each."""
        outcomes: list[Outcome] = []
        needed: list[Job] = []
        for item in items:
            try:
                outcomes.append(work(item))
            except NotRunYet as waiting:
                needed += waiting.jobs
        if needed:
            raise NotRunYet(*needed)
        return outcomes

    def forget(self) -> None:
        self._told.clear()

    close = forget


def _key(job: Job) -> Hashable:
    """The same each time that a request is made, which tokens and marshalled bytes are not."""
    steps = tuple(map(marshal.loads, job.steps or ()))
    checks = tuple((number, "") for number, _ in job.checks)
    return steps, repr(replace(job, steps=job.steps and (), checks=checks))
