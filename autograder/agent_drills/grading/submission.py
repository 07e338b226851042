"""Reads a notebook, a Python file or a folder's modules into cells of source text."""

import json
import re
import stat
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from typing import Any, Literal

from pydantic_core import from_json

from agent_drills.errors import DrillsError

LARGEST_FILE = 50_000_000
MOST_CODE = 500_000
MOST_LINES = 20_000
MOST_CELLS = 5_000
DEEPEST_JSON = 200  # The parser's own limit.

_EXERCISE_LINE = re.compile(r"# agent-drills ([a-z]+) in ([a-z0-9-]+)")
_SUFFIX = re.compile(r"\.(ipynb|py)(\.txt|\.json)?$", re.IGNORECASE)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
_CELLS = re.compile(r'"(?:cells|worksheets)"\s*:')
_DEFINITION = re.compile(r"\n(?:class|def|async def) ")  # No line of JSON can begin so.
# Escaped backslashes, and then the two escapes of a surrogate pair, or one without its partner.
_SURROGATES = re.compile(
    r"(?i)(?<!\\)((?:\\\\)*+)(?:(\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w)"
)


class UnreadableError(DrillsError):
    """A file is no notebook or Python source that can be read. The message does not name it."""


@dataclass(frozen=True)
class Cell:
    source: str
    place: str
    """Where a learner finds it: "the third cell", "cell [7]" or a file's name."""
    kind: Literal["code", "script", "Markdown", "raw"] = "code"
    is_ours: bool = field(default=False, compare=False)
    """agent-drills wrote it, and not the learner. Known only of a notebook's Markdown."""

    @cached_property
    def lines(self) -> list[str]:
        return self.source.split("\n")

    @property
    def is_code(self) -> bool:
        return self.kind in ("code", "script")


@dataclass(frozen=True)
class Submission:
    source: str
    """The path as it was given or found."""
    cells: tuple[Cell, ...]
    challenge: str | None = None
    """The id of the challenge that the notebook's metadata says it is for."""
    python: tuple[int, int] | None = None
    """The version of the Python that last ran it, if its metadata says."""
    exercises: tuple[tuple[str, str], ...] = ()
    """Each (kind, challenge's id) where it says that it holds another kind of exercise in that
    challenge, and not the learner's answer to it. A notebook has `"KIND": "ID"` in our metadata,
    and a script begins with `# agent-drills KIND in ID`."""
    files: tuple[tuple[str, bytes], ...] = ()
    """Of a folder that is one answer: each file, by its path there. The cells are its modules."""

    @property
    def file_name(self) -> str:
        return _file_name(self.source)

    @classmethod
    def of_code(cls, code: str, source: str = "answer.py") -> "Submission":
        said = _EXERCISE_LINE.match(code)
        cell = Cell(code, _file_name(source), "script")
        return cls(source, (cell,), exercises=((said[1], said[2]),) if said else ())

    @classmethod
    def of_files(cls, files: Mapping[str, bytes], source: str, challenge: str) -> "Submission":
        modules = ((name, data) for name, data in files.items() if name.endswith(".py"))
        cells = tuple(Cell(_python_text(data), name, "script") for name, data in modules)
        _check_code("\n".join(cell.source for cell in cells))
        return cls(source, cells, challenge, files=tuple(files.items()))


def is_submission_name(name: str) -> bool:
    """`.ipynb` or `.py`, in any case, and also with the ending that a browser added."""
    return _SUFFIX.search(name) is not None


def read_submission(path: Path) -> Submission:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("This is not an ordinary file.")
        check_size(status.st_size)
        return parse_submission(path.read_bytes(), str(path))
    except OSError as error:
        raise UnreadableError(f"The file cannot be read: {error.strerror}.") from None


def check_size(size: int) -> None:
    if size > LARGEST_FILE:
        raise UnreadableError(
            f"The file is too large: the limit is {LARGEST_FILE // 10**6} MB. "
            "Clear its outputs and save it again."
        )


def parse_submission(data: bytes, source: str) -> Submission:
    """Read a file's bytes. What it holds decides whether it is a notebook, and then its name."""
    check_size(len(data))
    text = _text(data)
    opening = text[:2000].lstrip().lower()
    suffix = found[1].lower() if (found := _SUFFIX.search(source)) else None
    if not opening and not text.strip():
        if suffix == "py":
            return Submission(source, ())
        raise UnreadableError("The file is empty.")
    if opening.startswith(("<!doctype html", "<html")):
        raise UnreadableError("This is a web page, not a notebook. Download the file itself.")
    for signature, kind in ((b"%PDF-", "PDF"), (b"PK\x03\x04", "zip archive or Office document")):
        if data.startswith(signature):
            raise UnreadableError(f"This is a {kind}, not a notebook.")
    may_be_a_notebook = suffix == "ipynb" or (opening.startswith("{") and _CELLS.search(text))
    if may_be_a_notebook and not _DEFINITION.search(f"\n{text}"):
        return _from_notebook(_parse_json(text), source)
    return Submission.of_code(_python_text(data), source)


def _text(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")


def _python_text(data: bytes) -> str:
    """As Python reads it, by its coding line. What Python refuses, such as UTF-16, is read too."""
    _check_code(text := _unix_lines(_text(data)))
    with suppress(SyntaxError, UnicodeError, LookupError):
        return text if b"\0" in data else decode_source(data)
    return text


def _check_code(code: str) -> None:
    if len(code) > MOST_CODE or code.count("\n") + code.count(";") > MOST_LINES:
        raise UnreadableError(
            f"There is too much code: the limit is {MOST_CODE:,} characters, "
            f"and {MOST_LINES:,} lines or statements."
        )


def _parse_json(text: str) -> Any:
    try:
        return from_json(text, cache_strings="keys")
    except ValueError as error:
        fault = str(error)
    if "recursion limit" in fault:
        raise UnreadableError(f"The file is nested too deeply: the limit is {DEEPEST_JSON} levels.")
    # A browser saves output that was cut in the middle of an emoji with half of its escape.
    if "hex escape" in fault and (mended := _SURROGATES.sub(r"\1\2", text)) != text:
        return _parse_json(mended)
    if "\n<<<<<<< " in text:
        raise UnreadableError("The notebook holds the marks of a git merge conflict: `<<<<<<<`.")
    raise UnreadableError(f"The file is incomplete or not a notebook ({fault}).")


def _from_notebook(notebook: Any, source: str) -> Submission:
    cells = _notebook_cells(notebook)
    _check_code("\n".join(cell.source for cell in cells if cell.is_code))
    version = re.match(r"3\.([0-9]{1,3})", _metadata(notebook, "language_info").get("version", ""))
    ours = _metadata(notebook, "agent_drills")
    return Submission(
        source,
        cells,
        challenge=ours.pop("challenge", None),
        python=(3, int(version[1])) if version else None,
        exercises=tuple(ours.items()),
    )


def _metadata(notebook: Any, table: str) -> dict[str, str]:
    try:
        return {k: v for k, v in notebook["metadata"][table].items() if isinstance(v, str)}
    except (TypeError, KeyError, AttributeError):
        return {}


def _notebook_cells(notebook: Any) -> tuple[Cell, ...]:
    # A fault in ids, metadata or outputs is no reason to refuse an answer.
    try:
        if "worksheets" in notebook:  # Formats 2 and 3.
            cells = [cell for sheet in notebook["worksheets"] for cell in sheet.get("cells", [])]
        else:
            cells = notebook["cells"]
        if len(cells) > MOST_CELLS:
            raise UnreadableError(f"There are too many cells: the limit is {MOST_CELLS:,}.")
        return tuple(_cell(cell, number) for number, cell in enumerate(cells, start=1))
    except (TypeError, KeyError, AttributeError):
        raise UnreadableError(
            "The file is incomplete or not a notebook: it is JSON, but has no list of cells."
        ) from None


def _cell(cell: dict[str, Any], number: int) -> Cell:
    lines = cell.get("source", cell.get("input")) or ""
    if isinstance(lines, list) and "input" in cell:  # Format 2 stores lines without their ends.
        lines = [line.removesuffix("\n") + "\n" for line in lines]
    source = _unix_lines(lines if isinstance(lines, str) else "".join(lines))
    place = f"the {_ORDINALS[number - 1]} cell" if number <= len(_ORDINALS) else f"cell {number}"
    if cell.get("cell_type") == "code":
        return Cell(source, place)
    is_ours = bool(_metadata(cell, "agent_drills"))
    return Cell(
        source, place, "Markdown" if cell.get("cell_type") == "markdown" else "raw", is_ours
    )


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _file_name(source: str) -> str:
    return re.split(r"[/\\]", source)[-1]
