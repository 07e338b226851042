"""The tests' Jupyter server and its kernels run this as they start, so that a test can move time.

Only the code that keeps a learner's practice sees the shift. Jupyter's own timers and the grader's
limits go by the real time.
"""


def _shift_time():
    import json
    import os
    import sys
    import time
    from pathlib import Path

    shifts = Path(os.environ["SHIFTED_TIME"])

    def shifted(name):
        real = getattr(time, name)

        def read():
            caller = sys._getframe(1).f_globals.get("__name__", "")
            if not caller.startswith("agent_drills.") or caller.startswith("agent_drills.grading"):
                return real()
            return real() + json.loads(shifts.read_bytes())[name]

        return read

    time.time, time.monotonic = shifted("time"), shifted("monotonic")


_shift_time()
