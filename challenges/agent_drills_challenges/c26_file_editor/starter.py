from pathlib import Path


class EditorError(Exception):
    """A request that was refused, in words for the model."""


class FolderEditor:
    def __init__(self, root: str | Path, max_lines: int = 2000) -> None:
        """Work on the files under `root`. `max_lines` is for a stretch rule."""
        raise NotImplementedError

    def view(self, path: str, start: int = 1, end: int | None = None) -> str:
        """The lines from `start` to `end`, each after its number and a tab."""
        raise NotImplementedError

    def replace(self, path: str, old: str, new: str) -> int:
        """Replace the only `old`, and return the line on which it began."""
        raise NotImplementedError
