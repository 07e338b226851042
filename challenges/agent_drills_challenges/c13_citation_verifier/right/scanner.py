"""Model-written answer: a scanner that reads a character at a time, with no regular expression.

Each decision can be stepped through in a debugger, but there are many positions to keep right.
"""

from collections.abc import Collection
from typing import NamedTuple


class Claim(NamedTuple):
    text: str
    citations: list[str]


class CitationFaults(NamedTuple):
    unknown_ids: list[str]
    uncited: list[str]


def citation_at(line: str, start: int) -> tuple[list[str], int]:
    """The ids of a citation that opens at `start`, and where it ends."""
    end = line.find("]", start) + 1
    if not line.startswith("[", start) or not end or line.startswith("(", end):
        return [], start
    first, *others = line[start + 1 : end - 1].split(",")
    ids = [first, *(other.lstrip(" ") for other in others)]
    sound = all(name and all(c.isalnum() or c in "_-" for c in name) for name in ids)
    return (ids, end) if sound else ([], start)


def after_spaces(line: str, position: int) -> int:
    while line.startswith(" ", position):
        position += 1
    return position


def scan_line(line: str) -> list[Claim]:
    claims = []
    start = position = 0
    cited: list[str] = []
    while position < len(line):
        ids, end = citation_at(line, position)
        cited += ids
        position = max(end, position + 1)
        word = line[start:position].rpartition(" ")[2].lstrip("(")
        if line[position - 1] not in ".!?" or word in ("e.g.", "i.e.", "vs."):
            continue
        stop = position
        while True:
            ids, end = citation_at(line, after_spaces(line, position))
            if not ids:
                break
            cited += ids
            position = end
        if position > stop or line[position : position + 1].isspace():
            claims.append(Claim(line[start:position].strip(), list(dict.fromkeys(cited))))
            start, cited = position, []
    claims.append(Claim(line[start:].strip(), list(dict.fromkeys(cited))))
    return [claim for claim in claims if any(map(str.isalnum, claim.text))]


def extract_claims(report: str) -> list[Claim]:
    lines = [line.strip() for line in report.splitlines()]
    fences = [number for number, line in enumerate(lines) if line.startswith("```")]
    for opening, closing in reversed(list(zip(fences[::2], fences[1::2], strict=False))):
        del lines[opening : closing + 1]
    claims = []
    in_gaps = False
    for line in lines:
        word, space, rest = line.partition(" ")
        if space and set(word) == {"#"} and len(word) < 7:
            in_gaps = rest.strip().upper() == "GAPS"
        elif not in_gaps:
            marked = word in ("-", "*", "+") or (word.endswith(".") and word[:-1].isdigit())
            claims += scan_line(rest if space and marked else line)
    return claims


def verify_citations(report: str, source_ids: Collection[str]) -> CitationFaults:
    claims = extract_claims(report)
    cited = [name for claim in claims for name in claim.citations]
    unknown = sorted(set(cited).difference(source_ids), key=cited.index)
    return CitationFaults(unknown, [claim.text for claim in claims if claim.citations == []])
