"""Tools that read and change the files of one repository, and no others."""

from pathlib import Path

from coder.messages import Tool

PATH = {"path": "Relative to the root of the repository, which is '.'"}


class Repository:
    """It reads and writes bytes, since text mode would change a file's line ends."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    def list_files(self, path: str) -> str:
        entries = sorted(self._inside(path).iterdir())
        return "\n".join(f"{entry.name}/" if entry.is_dir() else entry.name for entry in entries)

    def read_file(self, path: str) -> str:
        return self._inside(path).read_bytes().decode()

    def write_file(self, path: str, content: str) -> str:
        file = self._inside(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode())
        return f"Wrote {path}."

    def edit_file(self, path: str, old: str, new: str) -> str:
        text = self.read_file(path)
        if not old or old not in text:
            raise ValueError(f"`old` is not in {path}. Read the file, and copy the text exactly.")
        if text.find(old) != text.rfind(old):
            raise ValueError(f"`old` is in {path} more than once. Add the lines around it.")
        return self.write_file(path, text.replace(old, new))

    def _inside(self, path: str) -> Path:
        """Follows `..` and links first, and only then looks at where the path has led."""
        real = (self._root / path).resolve()
        if not real.is_relative_to(self._root):
            raise PermissionError(f"{path} is outside the repository.")
        return real


def file_tools(root: Path) -> list[Tool]:
    files = Repository(root)
    return [
        Tool("list_files", "Lists one folder.", PATH, files.list_files, read_only=True),
        Tool("read_file", "Gives the text of a file.", PATH, files.read_file, read_only=True),
        Tool(
            "write_file",
            "Creates a file, or replaces all of it. For a small change, use edit_file.",
            {**PATH, "content": "The whole text"},
            files.write_file,
        ),
        Tool(
            "edit_file",
            "Replaces one piece of text in a file. Read the file first.",
            {**PATH, "old": "Exact text that occurs once in the file", "new": "Its replacement"},
            files.edit_file,
        ),
    ]
