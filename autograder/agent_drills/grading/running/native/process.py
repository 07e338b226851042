"""A worker as a process: it reads its job, confines itself, does the work and exits."""

import errno
import os
import pickle
import signal
import tempfile
from collections.abc import Callable
from json import dumps
from os import _exit, write
from types import FrameType
from typing import NoReturn

from agent_drills.grading.running.jobs import Job
from agent_drills.grading.running.native.job_files import CANNOT_REPORT, SUFFIX
from agent_drills.grading.running.worker.suite import Suites
from agent_drills.grading.running.worker.work import Work


def run_job(scratch: str, suites: Suites, confine: Callable[[str, bool], None]) -> NoReturn:
    def report(*event: object) -> None:
        line = dumps(event).encode() + b"\n"
        try:
            if write(events, line) < len(line):
                _exit(CANNOT_REPORT)
        except OSError as error:  # If the file is closed, the answer has closed it.
            _exit(0 if error.errno == errno.EBADF else CANNOT_REPORT)

    def report_hang(signal_number: int, frame: FrameType | None) -> None:
        report("stuck", work.facts_at(frame))
        _exit(0)

    def move_in() -> None:
        os.chdir(scratch)
        os.environ["HOME"] = os.environ["USERPROFILE"] = tempfile.tempdir = scratch
        confine(scratch, job.check_file.in_an_exam)
        signal.signal(signal.SIGTERM, report_hang)

    status = CANNOT_REPORT
    try:
        with open(scratch + SUFFIX, "rb", buffering=0) as file:  # noqa: PTH123
            job: Job = pickle.loads(file.read())
        events = os.open(scratch + SUFFIX, os.O_WRONLY | os.O_APPEND)
        status = 0
        work = Work(job, report)
        work.do(suites, move_in)
    finally:
        _exit(status)  # Without waiting for the answer's threads, or running its exit handlers.
