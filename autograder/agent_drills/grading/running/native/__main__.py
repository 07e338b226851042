"""Started by the grader, as `fork` to be a warm parent, or as `once FOLDER` for one job."""

import gc
import json
import os
import signal
import sys
from pathlib import Path


def main() -> None:
    gc.disable()  # Nothing that is imported now will be garbage.
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Or it could pass for an answer's exception.
    # The grader's pipes move out of the way of whatever is printed or read.
    requests, replies = os.dup(0), os.dup(1)
    with Path(os.devnull).open("r+b") as nothing:
        os.dup2(nothing.fileno(), 0)
        os.dup2(nothing.fileno(), 1)
    try:
        _serve(requests, replies)
    except Exception as error:
        os.write(replies, json.dumps([None, f"{type(error).__name__}: {error}"]).encode() + b"\n")
    os._exit(0)


def _serve(requests: int, replies: int) -> None:
    from agent_drills.grading.running.confinement import Confinement
    from agent_drills.grading.running.native.process import run_job
    from agent_drills.grading.running.worker.stdlib_patches import adapt_standard_library
    from agent_drills.grading.running.worker.suite import Suites, with_suites

    def use(suites: Suites) -> None:
        adapt_standard_library()
        gc.freeze()
        gc.set_threshold(50_000)  # Most workers end before a collection would be worth its cost.
        gc.enable()
        if sys.argv[1] == "once":
            run_job(sys.argv[2], suites, lambda *given: Confinement(Path.cwd()).enter(*given))
        else:
            from agent_drills.grading.running.native.parent import Parent

            Parent(requests, replies, suites).serve()
            os._exit(0)  # There is nothing for pytest to clear up.

    with_suites(use)


if __name__ == "__main__":
    main()
