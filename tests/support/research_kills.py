"""Places at which a research process kills itself. Each is a `prepare` for a `Child`."""

import os
import signal
import sqlite3
import tempfile
import threading
import time
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

from langgraph.checkpoint.sqlite import SqliteSaver

from agent_drills.agents.models.offline import OfflineModel
from agent_drills.agents.research.offline import SKILLS
from agent_drills.agents.research.storage.trace import Trace
from support.research import CHURN, PATIENCE, die, goal_of


def log_model_calls(log):
    """A line for each call, outside the agent's own books. The first draft needs a repair."""
    complete, write = OfflineModel.complete, SKILLS["synthesise"]

    def logged(model, request):
        with log.open("a", encoding="utf-8") as file:
            file.write(f"{request.purpose} {goal_of(request)}".strip() + "\n")
        return complete(model, request)

    OfflineModel.complete = logged
    SKILLS["synthesise"] = lambda request: f"An uncited claim.\n\n{write(request)}"


def in_node(log, node):
    """When the node has done its work, and that is not yet checkpointed."""
    log_model_calls(log)
    open_span = Trace.node

    @contextmanager
    def deadly(trace, name, step):
        with open_span(trace, name, step) as span:
            yield span
            if name == node:
                die()

    Trace.node = deadly


def before_save(log, number):
    """Just before LangGraph's n-th write to the database."""
    log_model_calls(log)
    saves = count(1)

    def deadly(save):
        def saving(*args, **kwargs):
            if next(saves) == number:
                die()
            return save(*args, **kwargs)

        return saving

    SqliteSaver.put = deadly(SqliteSaver.put)
    SqliteSaver.put_writes = deadly(SqliteSaver.put_writes)


def amid_steps(log, home, others):
    """Inside the step on churn, once so many other steps have been stored."""
    log_model_calls(log)
    investigate = SKILLS["investigate"]

    def stored():
        with closing(sqlite3.connect(home / "runs.sqlite", timeout=PATIENCE)) as database:
            query = "SELECT count(*) FROM writes WHERE channel = 'findings'"
            return database.execute(query).fetchone()[0]

    def deadly(request):
        if goal_of(request) == CHURN:
            while stored() < others:
                time.sleep(0.01)
            die()
        return investigate(request)

    SKILLS["investigate"] = deadly


def ctrl_c_amid_steps():
    """The system may hand a signal to any thread. Here it is one that does not run handlers."""
    investigate = SKILLS["investigate"]

    def stuck(request):
        if threading.current_thread() is threading.main_thread():
            return investigate(request)
        time.sleep(0.2)  # For the main thread to fall asleep.
        signal.raise_signal(signal.SIGINT)
        return threading.Event().wait()

    SKILLS["investigate"] = stuck


def ctrl_c_with_scratch_in(folder):
    tempfile.tempdir = str(folder)
    ctrl_c_amid_steps()


def while_publishing(moment):
    replace = Path.replace

    def moved(path, target):
        replace(path, target)
        die()

    if moment == "before the file is in place":
        os.fsync = lambda descriptor: die()
    else:
        Path.replace = moved


def together(barrier):
    barrier.wait(PATIENCE)
