"""The statement's example, as something to run beside the answer. It is never part of one."""

import re
from textwrap import indent

from agent_drills.errors import DrillsError
from agent_drills.grading.challenge import Challenge

_EXAMPLE = re.compile(r"(?ms)^#+ Examples?\b.*?^```python\n(.*?)^```")
_RUNS_A_LOOP = re.compile(r"(?m)^asyncio\.run\((.+)\)$")
_OPENING = "# The statement's example, to run and to change. It is no attempt."
_ENDING = 'print("The example holds.")'


def example_cell(challenge: Challenge) -> str:
    """Empty if there is none. A kernel has an event loop already."""
    return _RUNS_A_LOOP.sub(r"await \1", _example(challenge))


def with_example(code: str, challenge: Challenge) -> str:
    """A script that runs the example, unless it does something of its own when it is run."""
    if "__main__" in code or not (example := _example(challenge)):
        return code
    return f'{code.rstrip()}\n\n\nif __name__ == "__main__":\n{indent(example, "    ")}\n'


def _example(challenge: Challenge) -> str:
    try:
        found = _EXAMPLE.search(challenge.problem)
    except DrillsError:  # An answer can be graded without its statement.
        return ""
    return f"{_OPENING}\n{found[1]}{_ENDING}" if found else ""
