"""Where the system confines no files, as in a browser or on Gradescope, Python itself refuses them.

This keeps a log under /tmp from carrying a hidden check's input to another worker. It is no
defence against code that is written to get past it. See https://peps.python.org/pep-0578/
"""

import errno
import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


def keep_to(scratch: str, readable: Collection[Path], hidden: Collection[Path]) -> None:
    def refuse_outside(name: Any, writes: bool) -> None:
        if isinstance(name, int) or name == os.devnull:
            return
        path = Path(os.path.realpath(os.fsdecode(name)))
        above = {path, *path.parents}
        may_read = above.isdisjoint(hidden) and not above.isdisjoint(readable)
        if Path(scratch) not in above and (writes or not may_read):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), name)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            refuse_outside(arguments[0], bool(arguments[2] & _WRITING))
        elif event in ("os.mkdir", "sqlite3.connect"):
            refuse_outside(arguments[0], writes=True)
        elif event in ("os.rename", "os.link", "os.symlink"):
            refuse_outside(arguments[1], writes=True)

    sys.addaudithook(hook)
