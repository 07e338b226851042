"""Turns an exception or a hang into the facts that a learner needs, without the grader's frames."""

import io
import sys
import tempfile
import traceback
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePath
from types import FrameType, ModuleType

import pytest

from agent_drills.basics.text import cut
from agent_drills.grading.program import FILENAME_PREFIX, MODULE_NAMES
from agent_drills.grading.running.tracing import entries, note_printed, traced_lines
from agent_drills.grading.running.transcript import CheckFailed, recent_calls

LONGEST_MESSAGE = 600
LONGEST_OUTPUT = 1000
MOST_LINES = 4
LOAD_FOLDER = ".load-"
"""How the name begins of a folder that is made in the scratch folder for a fresh load."""

Facts = dict[str, object]


class TooSlowError(Exception):
    """A step was not run, because those before it had used up the time for set-up."""


class Output(io.TextIOBase):
    """Standard output and error, of which only the start and the end are kept."""

    def __init__(self) -> None:
        self.buffer = io.BytesIO()
        self.clear()

    def clear(self) -> None:
        self._start = self._end = ""
        self._length = 0
        entries[:] = [entry for entry in entries if entry.kind != "print"]

    def writable(self) -> bool:
        return True

    def write(self, text: str) -> int:
        note_printed(text)
        half = LONGEST_OUTPUT // 2
        room = half - len(self._start)
        self._start += text[:room]
        self._end = (self._end + text[max(room, len(text) - half) :])[-half:]
        self._length += len(text)
        return len(text)

    def __str__(self) -> str:
        left_out = self._length - len(self._start) - len(self._end)
        gap = f" ... [{left_out:,} more] ... " if left_out else ""
        return (self._start + gap + self._end).rstrip()


def explain(error: BaseException, output: Output) -> Facts:
    facts = _what_happened(output)
    if isinstance(error, CheckFailed):
        return facts | {"expected": error.expected, "actual": error.actual, "hint": error.hint}
    frames = list(traceback.walk_tb(error.__traceback__))
    lines = _own_lines(frames)
    return facts | {
        "summary": _summary(error, in_answer=bool(lines)),
        "lines": lines,
        "raised": type(error).__name__,
        "lacking": _lacks_set_up(error, frames),
    }


def _lacks_set_up(error: BaseException, frames: list[tuple[FrameType, int]]) -> bool:
    """A name, a key or a file is missing, and it is not a check's own tool that says so."""
    files = [frame.f_code.co_filename for frame, _ in frames]
    is_scripted = any(map(_place, files)) and files[-1].endswith("checks.py")
    return isinstance(error, NameError | LookupError | OSError | ImportError) and not is_scripted


def explain_hang(frame: FrameType | None, output: Output) -> Facts:
    lines = _own_lines(reversed(list(traceback.walk_stack(frame))))
    return _what_happened(output) | {"lines": lines}


def _what_happened(output: Output) -> Facts:
    facts: Facts = {"calls": recent_calls(), "printed": str(output)}
    with suppress(Exception):  # It holds the answer's own objects, which may do anything.
        facts["trace"] = traced_lines()
    return facts


def _summary(error: BaseException, in_answer: bool) -> str:
    try:
        message = cut(str(error), LONGEST_MESSAGE)
    except Exception:
        message = ""
    raised = f"{type(error).__name__}: {message}" if message else type(error).__name__
    if not in_answer:
        if isinstance(error, AssertionError | pytest.fail.Exception | TooSlowError) and message:
            return message
        if isinstance(error, pytest.FixtureLookupError):
            return f"The check is broken: checks.py has no fixture {error.argname!r}."
        if isinstance(error, NameError):
            return f"The check is broken. {raised}"
        if isinstance(error, AttributeError) and (missing := _missing_part(error)):
            return missing
        return f"The answer takes or returns something other than the statement says. {raised}"
    if isinstance(error, NotImplementedError):
        return "This part is not written yet."
    if isinstance(error, EOFError):
        return "The code asked for input, and nobody is there to type it."
    if isinstance(error, MemoryError):
        return "The code ran out of memory."
    if isinstance(error, ModuleNotFoundError):
        return f"The code raised {raised}\nOnly installed packages can be imported."
    if isinstance(error, PermissionError):
        return f"The code raised {raised}\nChecks run without files, programs or the network."
    return f"The code raised {raised}"


def _missing_part(error: AttributeError) -> str | None:
    owner = error.obj if isinstance(error.obj, type) else type(error.obj)
    if isinstance(error.obj, ModuleType) and error.obj.__name__ in MODULE_NAMES:
        return f"The answer does not define `{error.name}`."
    file = getattr(sys.modules.get(owner.__module__), "__file__", None)
    if error.name and (owner.__module__ in MODULE_NAMES or _place(str(file))):
        return f"`{owner.__name__}` has no method or attribute `{error.name}`."
    return None


def _own_lines(frames: Iterable[tuple[FrameType, int]]) -> list[tuple[str, int]]:
    lines = ((_place(frame.f_code.co_filename), line) for frame, line in frames)
    return list(dict.fromkeys((p, line) for p, line in lines if p and line))[-MOST_LINES:]


def _place(filename: str) -> str | None:
    """A cell's place, or the path of a module in the answer's folder. None for all other code."""
    if filename.startswith(FILENAME_PREFIX):
        return filename.removeprefix(FILENAME_PREFIX)[:-1]
    if not filename.startswith(scratch := tempfile.gettempdir()):
        return None
    parts = PurePath(filename.removeprefix(scratch)).parts[1:]
    return "/".join(part for part in parts if not part.startswith(LOAD_FOLDER))
