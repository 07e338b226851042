"""The grader asks only one thing of a runner: a job in, and events out."""

import subprocess
import sys

from support.answers import LOSES_ZERO

WITHOUT_PROCESSES = """
import _thread, os, sys, tempfile, threading
sys.modules.update(psutil=None, resource=None)
del os.fork
threading.Thread.start = _thread.start_new_thread = None

from agent_drills.grading.answers import answer_from_code
from agent_drills.grading.challenge import load_catalog
from agent_drills.grading.grader import Grader
from agent_drills.grading.running.worker.suite import with_suites
from agent_drills.grading.running.worker.work import Work

class InThisInterpreter:
    def __init__(self, suites):
        self.suites = suites
    def run(self, job):
        events = []
        Work(job, lambda *event: events.append(list(event))).do(self.suites, lambda: None)
        yield from events
    def close(self):
        pass

def use(suites):
    answer = answer_from_code(load_catalog()["tool-dispatcher"], code)
    with Grader(runner=InThisInterpreter(suites)) as grader:
        result = grader.grade(answer)
    os.write(1, f"{result.score} {result.first_unmet.id}".encode())
    os._exit(0)

code = sys.stdin.read()
with_suites(use)
"""


def test_grading_needs_no_process_thread_psutil_or_resource(tmp_path):
    command = [sys.executable, "-c", WITHOUT_PROCESSES]
    run = subprocess.run(command, input=LOSES_ZERO, cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout == "83.3 result", run.stderr
