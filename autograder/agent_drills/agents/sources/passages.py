"""A document's text, and that text cut by the chunker (17) into passages short enough to quote."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path

from agent_drills.agents.errors import SourceError
from agent_drills.agents.sources.formats import FORMATS, MAX_CHARACTERS
from agent_drills_solutions.c17_chunker import Passage, cut_into_passages

PASSAGE_LENGTH = 900

Chunker = Callable[[str, int, int], list[Passage]]

_TITLE_LENGTH = 100
# A fenced block is matched first, so that a comment in it is no heading.
_HEADING = re.compile(rf"^```(?s:.*?)^```|^#{{1,6}} +(.{{1,{2 * _TITLE_LENGTH}}})$", re.M)


def read_document(path: Path) -> str:
    """The text of a file, with Markdown headings, or a `SourceError` that says what is wrong."""
    kind = FORMATS.get(path.suffix.lower(), FORMATS[".txt"])
    try:
        if not path.is_file():
            raise SourceError("it is not a regular file")
        if path.stat().st_size > kind.max_bytes:
            raise SourceError(f"it is larger than {kind.max_bytes // 1_000_000} MB")
        text = kind.read(path)
    except SourceError:
        raise
    except OSError as error:
        raise SourceError(error.strerror or "it is damaged") from None
    except Exception as error:  # On a damaged file, a parser can raise anything.
        reason = f"it is damaged, locked, or not a {path.suffix} file ({type(error).__name__})"
        raise SourceError(reason) from None
    if len(text) > MAX_CHARACTERS:
        raise SourceError(f"it has more than {MAX_CHARACTERS:,} characters of text")
    if not text.strip():
        raise SourceError("it has no text")
    # A PDF or a notebook can hold half of a surrogate pair, which SQLite refuses.
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def passages(text: str, name: str, cut: Chunker = cut_into_passages) -> Iterator[tuple[str, str]]:
    """Pairs of a title and a passage. The title is the first heading, then the nearest one."""
    headings = [found for found in _HEADING.finditer(text) if found[1]]
    titles = [found[1].strip()[:_TITLE_LENGTH] for found in headings]
    first = titles[0] if titles else name
    starts = [0, *(found.end() for found in headings)]
    ends = [*(found.start() for found in headings), len(text)]
    for heading, start, end in zip([first, *titles], starts, ends, strict=True):
        title = first if heading == first else f"{first}: {heading}"
        yield from ((title, passage.text) for passage in cut(text[start:end], PASSAGE_LENGTH, 0))
