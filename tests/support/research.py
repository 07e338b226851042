"""For tests of the research agent: a model with chosen skills, and commands in real processes."""

import json
import multiprocessing
import os
import sys
import threading
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from agent_drills.agents.model import assistant_message
from agent_drills.agents.models.offline import OfflineModel
from agent_drills.agents.research.offline import SKILLS
from agent_drills.cli import main

CHURN = "Why did enterprise churn rise in Q3?"
UPTIME = "What uptime does Nimbus Vault claim?"
BOTH = f"{CHURN} {UPTIME}"
PATIENCE = 120


class Recording:
    """The offline model, with some skills replaced, that keeps every request."""

    name = "offline"

    def __init__(self, **skills):
        self.requests = []
        self._model = OfflineModel(SKILLS | skills)

    def complete(self, request):
        self.requests.append(request)
        return self._model.complete(request)

    def asked(self, purpose):
        return [request for request in self.requests if request.purpose == purpose]


def text_of(*requests):
    return "\n".join(message["content"] for request in requests for message in request.messages)


def goal_of(request):
    return request.messages[1]["content"].partition("Your step: ")[2].partition("\n")[0]


def plan_of(*steps):
    """A skill that always gives this plan. A step is (id, goal, *ids that it depends on)."""
    plan = [{"id": name, "goal": goal, "depends_on": needs} for name, goal, *needs in steps]
    return lambda request: json.dumps({"steps": plan})


def calling(request, *calls):
    turn = len(request.messages)
    return assistant_message(
        tool_calls=[
            {"id": f"call_{turn}_{place}", "name": name, "args": args}
            for place, (name, args) in enumerate(calls)
        ]
    )


def die():
    """SIGKILL, or on Windows TerminateProcess: no handler and no `finally` runs."""
    psutil.Process().kill()
    threading.Event().wait()


def _processes():
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    # Importing LangGraph takes seconds, so each process is forked from one that has done so.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(
        [
            "pytest",
            "psutil",
            "agent_drills.agents.terminal.research",
            "agent_drills.agents.views.research",
            "agent_drills.agents.assembly",
            "agent_drills.agents.views.text",
            "agent_drills.agents.research.agent",
        ]
    )
    return context


PROCESSES = _processes()


@dataclass
class Child:
    """`drills research ... --json` in a process of its own, which first calls `prepare`."""

    home: Path
    args: list
    prepare: object = None
    output: Path = field(init=False)

    def __post_init__(self):
        self.output = self.home.parent / f"output-{os.urandom(4).hex()}.json"
        args = ["research", *self.args, "--home", str(self.home), "--json"]
        given = (args, self.output, dict(os.environ), self.prepare)
        self._process = PROCESSES.Process(target=_in_child, args=given, daemon=True)
        self._process.start()

    def wait(self):
        self._process.join(PATIENCE)
        if self._process.is_alive():
            self._process.kill()
            raise TimeoutError(self.args)
        return self._process.exitcode

    def was_killed(self):
        return self.wait() in (-9, 15)

    def result(self):
        assert self.wait() == 0
        return json.loads(self.output.read_text(encoding="utf-8"))


def _in_child(args, output, environment, prepare):
    os.environ.clear()
    os.environ.update(environment)
    if prepare:
        prepare()
    with output.open("w", encoding="utf-8") as sys.stdout:
        try:
            main(args)
        finally:
            sys.stdout = sys.__stdout__
