"""How each kind of file becomes text, in which a line that starts with `#` is a heading.

A library is imported only when a file of its kind is met.
"""

import io
import logging
import re
import unicodedata
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from agent_drills.agents.errors import SourceError
from agent_drills.agents.sources.html_text import html_text
from agent_drills.basics.csv_rows import read_rows

MAX_CHARACTERS = 30_000_000  # Of the text that a file gives. A reader stops once it has more.
PAGE_BREAK = "\f"

_MAX_WITH_PICTURES = 100_000_000
_MAX_WORD_XML = 20_000_000
_UNDERLINED_TITLE = re.compile(r"^(?:([=~^*#+-])\1{2,}\n)?(\w.*)\n([=~^*#+-])\3{2,}$", re.M)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_LINE_END_HYPHEN = re.compile(r"(?<=[a-z])-\n(?=[a-z])")
_CODE = """
    .bash .c .cc .cpp .cs .css .dart .ex .go .h .hpp .hs .java .jl .js .jsx .kt .lua .m .mjs .php
    .pl .ps1 .py .pyi .r .rb .rs .scala .sh .sql .swift .tex .ts .tsx .vue
"""


class Format(NamedTuple):
    read: Callable[[Path], str]
    max_bytes: int = 10_000_000


def _text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise SourceError("it is not UTF-8 text; save it again as UTF-8")
    return text


def _code(path: Path) -> str:
    return _without_headings(_text(path))


def _restructured_text(path: Path) -> str:
    """It reads well as it is, and docutils would drop whatever Sphinx has added to it."""
    return _UNDERLINED_TITLE.sub(r"# \2", _text(path))


def _html(path: Path) -> str:
    return html_text(path.read_bytes())


def _pdf(path: Path) -> str:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It logs each flaw that it gets past.
    with pypdf.PdfReader(path) as reader:
        if reader.is_encrypted and not reader.decrypt(""):
            raise SourceError("it needs a password")
        pages, length = [], 0
        for page in reader.pages:
            pages.append(_without_headings(_as_written(page.extract_text())))
            if (length := length + len(pages[-1])) > MAX_CHARACTERS:
                break
    if not any(map(str.strip, pages)):
        raise SourceError("it has no text; a scan needs OCR first")
    return PAGE_BREAK.join(pages)


def _as_written(typeset: str) -> str:
    """Undoes what would hide a word from a search: a ligature, or a hyphen at a line's end."""
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), typeset)
    return _LINE_END_HYPHEN.sub("", text).replace(PAGE_BREAK, "\n")


def _word(path: Path) -> str:
    import mammoth

    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith((".xml", ".rels"))]
    if sum(part.file_size for part in parts) > _MAX_WORD_XML:
        raise SourceError(f"it unpacks to more than {_MAX_WORD_XML // 1_000_000} MB of XML")
    with path.open("rb") as file:
        page = mammoth.convert_to_html(
            file,
            style_map="p[style-name='Title'] => h1:fresh",
            include_embedded_style_map=False,
            convert_image=lambda image: [],
        )
    return html_text(page.value.encode())


def _notebook(path: Path) -> str:
    """Each cell, and what it printed or showed as text."""
    import nbformat

    with warnings.catch_warnings(action="ignore"):
        notebook = nbformat.convert(nbformat.reader.reads(_text(path)), 4)  # type: ignore[no-untyped-call]
    blocks = []
    for cell in notebook.cells:
        is_prose = cell.cell_type == "markdown"
        blocks.append(cell.source if is_prose else _without_headings(cell.source))
        for output in cell.get("outputs", []):
            shown = output.get("text") or output.get("data", {}).get("text/plain", "")
            blocks.append(_without_headings(shown))
    return "\n\n".join(filter(str.strip, blocks))


def _table(path: Path) -> str:
    """Each value beside its column's name, so that a row makes sense in any passage."""
    text = _text(path)
    table = list(filter(None, map(_trimmed, read_rows(text)[0])))
    widths = Counter(len(row) for row in table[:50] if len(row) > 1)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    # Rows above the header, such as a title, are narrower than the table.
    top = next((number for number, row in enumerate(table) if len(row) >= width), 0)
    written = io.StringIO()
    written.writelines(f"{' '.join(row)}\n\n" for row in table[:top])
    for row in table[top + 1 :]:
        cells = zip_longest(table[top][: len(row)], row)
        written.write("; ".join(f"{name}: {x}" if name else x for name, x in cells if x) + "\n\n")
        if written.tell() > MAX_CHARACTERS + len("\n\n"):
            break
    return _without_headings(written.getvalue().removesuffix("\n\n") or text)


def _trimmed(row: list[str]) -> list[str]:
    cells = [" ".join(cell.split()) for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _without_headings(text: str) -> str:
    """Indents a comment, or any other line that would pass for a heading."""
    return re.sub(r"(?m)^#", " #", text)


# Not .json, .yaml or .env: such files often hold keys, and a search result goes to the model.
FORMATS = {
    **dict.fromkeys([".md", ".markdown", ".txt"], Format(_text)),
    **dict.fromkeys([".html", ".htm"], Format(_html)),
    **dict.fromkeys([".csv", ".tsv"], Format(_table)),
    **dict.fromkeys(_CODE.split(), Format(_code)),
    ".rst": Format(_restructured_text),
    ".pdf": Format(_pdf, _MAX_WITH_PICTURES),
    ".docx": Format(_word, _MAX_WITH_PICTURES),
    ".ipynb": Format(_notebook, _MAX_WITH_PICTURES),
}
