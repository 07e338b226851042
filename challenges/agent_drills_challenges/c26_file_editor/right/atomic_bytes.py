"""Model-written answer: work in bytes, and swap a finished file into place.

A crash never leaves half a file, but the new file loses the old one's permissions.
"""

import tempfile
from pathlib import Path


class EditorError(Exception):
    """A request that was refused, in words for the model."""


class FolderEditor:
    def __init__(self, root: str | Path, max_lines: int = 2000) -> None:
        self.root = Path(root)

    def real_file(self, path: str) -> Path:
        try:
            file = self.root.joinpath(path).resolve(strict=True)
            file.relative_to(self.root.resolve())  # Raises ValueError if it is outside.
            file.read_bytes().decode()  # So does this, if it is not UTF-8.
        except (OSError, RuntimeError, ValueError) as error:
            raise EditorError(f"{path}: {type(error).__name__}") from error
        return file

    def view(self, path: str, start: int = 1, end: int | None = None) -> str:
        with self.real_file(path).open("rb") as stream:
            lines = [line.replace(b"\r\n", b"\n").removesuffix(b"\n") for line in stream]
        if not 1 <= start <= max(len(lines), 1) or (end is not None and end < start):
            raise EditorError(f"{path}: no such lines")
        numbered = [b"%d\t%b" % (number, line) for number, line in enumerate(lines, 1)]
        return b"\n".join(numbered[start - 1 : end]).decode()

    def replace(self, path: str, old: str, new: str) -> int:
        file = self.real_file(path)
        data, target = file.read_bytes(), old.encode()
        places = [index for index in range(len(data)) if data.startswith(target, index)]
        if not target or len(places) != 1:
            raise EditorError(f"{path}: found {len(places)} matches")
        with tempfile.NamedTemporaryFile(dir=file.parent, delete=False) as draft:
            draft.write(data.replace(target, new.encode()))
        Path(draft.name).replace(file)
        return len(data[: places[0]].split(b"\n"))
