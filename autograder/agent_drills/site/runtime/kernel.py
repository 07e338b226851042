"""A kernel of the site runs this as it starts, so that code with threads can be tried in a cell."""

import math
import time
from typing import NoReturn

from IPython.core.getipython import get_ipython

from agent_drills.grading.running.browser import threads
from agent_drills.site.runtime import WORKSPACE, place_given_files


def start() -> None:
    # Own challenges are looked for in each folder above the notebook's.
    place_given_files(WORKSPACE.parent)
    threads.install(threads.Host(_idle, _give_up, patience=math.inf))
    if shell := get_ipython():
        shell.events.register("post_execute", threads.run_the_rest)


def _idle(seconds: float) -> None:
    if seconds == math.inf:
        _give_up()
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        pass


def _give_up() -> NoReturn:
    raise RuntimeError("This would wait for ever. In a browser, threads only take turns.")
