"""Model-written answer: cut the report into sections, then put each sentence on its own line.

Each pass does one small thing to the whole text, but none knows of code blocks or abbreviations.
"""

import re
from collections.abc import Collection
from typing import NamedTuple


class Claim(NamedTuple):
    text: str
    citations: list[str]


class CitationFaults(NamedTuple):
    unknown_ids: list[str]
    uncited: list[str]


BRACKETS = r"\[([\w-]+(?:, *[\w-]+)*)\](?!\()"


def extract_claims(report: str) -> list[Claim]:
    # The pattern has a group, so titles and bodies take turns in `rest`.
    preamble, *rest = re.split(r"(?m)^[ \t]*#{1,6} (.*)$", report)
    sections = zip(rest[::2], rest[1::2], strict=True)
    prose = preamble + "".join(
        body for title, body in sections if title.lower().split() != ["gaps"]
    )
    prose = re.sub(r"(?m)^[ \t]*(?:[-*+]|[0-9]+\.) ", "", prose)
    prose = re.sub(rf"[.!?](?:(?: *{BRACKETS})+|\s)", "\\g<0>\n", prose)
    claims = []
    for text in prose.splitlines():
        if not any(character.isalnum() for character in text):
            continue
        ids = ",".join(re.findall(BRACKETS, text)).replace(",", " ").split()
        claims.append(Claim(text.strip(), [*dict.fromkeys(ids)]))
    return claims


def verify_citations(report: str, source_ids: Collection[str]) -> CitationFaults:
    known = set(source_ids)
    unknown, uncited = [], []
    for claim in extract_claims(report):
        unknown += [name for name in claim.citations if name not in known]
        known.update(claim.citations)  # So that each unknown id is listed once.
        if not claim.citations:
            uncited.append(claim.text)
    return CitationFaults(unknown, uncited)
