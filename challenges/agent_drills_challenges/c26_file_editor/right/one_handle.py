"""Model-written answer: both tools are functions of an open file, run by one guard.

Every refusal is made in one place, but even `view` needs the right to write to the file.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, TypeVar

T = TypeVar("T")


class EditorError(Exception):
    """A request that was refused, in words for the model."""


class FolderEditor:
    def __init__(self, root: str | Path, max_lines: int = 2000) -> None:
        self.root = Path(root).resolve()
        self.max_lines = max_lines

    def guard(self, path: str, tool: Callable[[BinaryIO, str], T]) -> T:
        try:
            file = (self.root / path).resolve(strict=True)
            if self.root not in file.parents:
                raise ValueError("outside the folder")
            with file.open("r+b") as stream:
                return tool(stream, stream.read().decode())
        except Exception as error:
            raise EditorError(f"{path}: {error}") from error

    def view(self, path: str, start: int = 1, end: int | None = None) -> str:
        def show(stream: BinaryIO, text: str) -> str:
            # Each line without its end. The end of the text starts no line.
            lines = re.findall(r"(?!\Z)(.*?)(?:\r?\n|\Z)", text)
            stop = max(len(lines), 1) if end is None else end
            if start < 1 or start > min(stop, max(len(lines), 1)):
                raise ValueError("bad range")
            rows = [f"{n}\t{line}" for n, line in enumerate(lines, 1) if start <= n <= stop]
            if len(rows) > self.max_lines:
                rows[self.max_lines :] = [f"[{len(rows) - self.max_lines} more]"]
            return "\n".join(rows)

        return self.guard(path, show)

    def replace(self, path: str, old: str, new: str) -> int:
        def edit(stream: BinaryIO, text: str) -> int:
            parts = text.split(old)  # An empty `old` raises ValueError.
            if len(parts) != 2:
                raise ValueError(f"{len(parts) - 1} matches")
            data = new.join(parts).encode()
            stream.seek(0)
            stream.write(data)
            stream.truncate()
            return 1 + parts[0].count("\n")

        return self.guard(path, edit)
