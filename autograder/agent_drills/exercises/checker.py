"""One warm grader for a server's or a kernel's life."""

import atexit
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path

from agent_drills.errors import DrillsError
from agent_drills.exercises.question import Question
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.grader import Grader
from agent_drills.grading.running.jobs import Runner
from agent_drills.grading.trust import is_trusted


class Checker:
    def __init__(self) -> None:
        self.runner: Runner | None = None
        """A host without processes and threads gives its own."""
        self._lock = threading.Lock()
        self._graders: dict[Path | None, tuple[object, Grader]] = {}

    def grader_for(self, challenge: Challenge) -> Grader:
        """An own challenge has a grader to itself, which is renewed when its author edits it."""
        folder = None if challenge.is_bundled else challenge.folder
        stamp = folder and [(p, p.stat().st_mtime_ns) for p in sorted(folder.glob("*.py"))]
        with self._lock:
            known = self._graders.get(folder)
            if known is None or known[0] != stamp:
                if known:
                    known[1].close()
                known = self._graders[folder] = stamp, Grader(runner=self.runner)
            return known[1]

    def load(self, question: Question) -> None:
        """Its checks, while the learner reads. Opening a notebook runs no stranger's code."""
        challenge = question.challenge
        with suppress(DrillsError, OSError):  # Check will report it.
            is_ours = challenge.is_bundled or is_trusted(challenge.folder)
            if is_ours and not challenge.install_advice:
                question.warm_up(self.grader_for(challenge))

    def warm_up(self, question: Question) -> None:
        """`load` in a thread, unless the host has its own runner, and so its own way."""

        def load() -> None:
            self.load(question)
            import_module("IPython.core.inputtransformer2")  # For the first cell with a magic.

        if not self.runner:
            threading.Thread(target=load, daemon=True).start()

    def close(self) -> None:
        with self._lock:
            while self._graders:
                self._graders.popitem()[1][1].close()


@cache
def checker() -> Checker:
    shared = Checker()
    atexit.register(shared.close)
    return shared
