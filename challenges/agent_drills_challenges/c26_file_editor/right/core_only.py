"""Model-written answer: os.path and text mode without translation, for the core rules only.

Short and plain, but the file is emptied before it is written, so a failed write loses it.
"""

import os
from pathlib import Path


class EditorError(Exception):
    """A request that was refused, in words for the model."""


class FolderEditor:
    def __init__(self, root: str | Path, max_lines: int = 2000) -> None:
        self.root = os.path.realpath(root)

    def load(self, path: str) -> tuple[Path, str]:
        full = Path(os.path.realpath(Path(self.root, path)))
        if not str(full).startswith(self.root + os.sep):
            raise EditorError(f"{path!r} is outside the project")
        try:
            with full.open(encoding="utf-8", newline="") as stream:
                return full, stream.read()
        except (OSError, UnicodeDecodeError) as error:
            raise EditorError(f"cannot read {path!r}: {error}") from None

    def view(self, path: str, start: int = 1, end: int | None = None) -> str:
        text = self.load(path)[1].replace("\r\n", "\n")
        lines = text.removesuffix("\n").split("\n") if text else []
        if start < 1 or start > (len(lines) or 1) or (end is not None and start > end):
            raise EditorError(f"bad range for {path!r}")
        last = min(end or len(lines), len(lines))
        return "\n".join(f"{n}\t{lines[n - 1]}" for n in range(start, last + 1))

    def replace(self, path: str, old: str, new: str) -> int:
        full, text = self.load(path)
        if old == "" or text.count(old) != 1:
            raise EditorError(f"{text.count(old)} matches in {path!r}")
        full.write_text(text.replace(old, new), encoding="utf-8", newline="")
        return text.count("\n", 0, text.index(old)) + 1
