"""Confines a worker on macOS: no network, program, signal or service, and only some files.

Apple does not document these calls. They are made as in Chromium's sandbox/mac/seatbelt.cc.
"""

import asyncio
import ctypes
import os
import sys
from collections.abc import Collection
from pathlib import Path

LIBRARY = "/usr/lib/libsandbox.1.dylib"


class Profile:
    def __init__(self, readable: Collection[Path], hidden: Collection[Path]) -> None:
        self._apply = ctypes.CDLL(LIBRARY).sandbox_init_with_parameters
        rules = [("allow file-read* file-map-executable", path) for path in readable]
        rules += [("deny file-read*", path) for path in hidden]
        # Paths are parameters, so that no character in one needs quoting.
        self._paths = {f"PATH_{number}": str(path) for number, (_, path) in enumerate(rules)}
        self._text = Path(__file__).with_suffix(".sb").read_text(encoding="utf-8")
        for number, (rule, _) in enumerate(rules):
            self._text += f'({rule} (subpath (param "PATH_{number}")))\n'

    def enter(self, scratch: str) -> None:
        pairs = {**self._paths, "SCRATCH": scratch}.items()
        words = [os.fsencode(word) for pair in pairs for word in pair]
        parameters = (ctypes.c_char_p * (len(words) + 1))(*words, None)
        error = ctypes.c_char_p()
        if self._apply(self._text.encode(), ctypes.c_uint64(0), parameters, ctypes.byref(error)):
            raise OSError(f"sandbox_init: {os.fsdecode(error.value or b'')}")


def working_profile(
    readable: Collection[Path], hidden: Collection[Path], scratch: Path
) -> Profile | None:
    """None if it is refused, as inside another sandbox, or if ordinary code fails under it."""
    assert sys.platform != "win32"
    if (pid := os.fork()) == 0:
        try:
            Profile(readable, hidden).enter(str(scratch))
            __import__("sqlite3")  # It loads a shared library.
            asyncio.run(asyncio.to_thread((scratch / f"trial-{os.getpid()}").write_bytes, b""))
            os._exit(0)
        finally:
            os._exit(1)
    return None if os.waitpid(pid, 0)[1] else Profile(readable, hidden)
