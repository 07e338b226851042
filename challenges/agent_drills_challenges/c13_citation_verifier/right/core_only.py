"""Model-written answer: one pattern that matches whole sentences.

Very short, but the pattern is hard to extend, and it reads links and code as prose.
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


CITE = r"\[[A-Za-z0-9_-]+(?:,\s*[A-Za-z0-9_-]+)*\]"
# As little as possible, up to a stop and its trailing citations, or to the end of the line.
SENTENCE = re.compile(rf".*?(?:[.!?](?:(?:\s*{CITE})+|(?=\s|$))|$)")


def extract_claims(report: str) -> list[Claim]:
    claims = []
    section = ""
    for line in report.split("\n"):
        if heading := re.match(r"\s*#{1,6}\s+(.*)", line):
            section = heading[1].strip().casefold()
        elif section != "gaps":
            for text in SENTENCE.findall(re.sub(r"^\s*([-*+]|\d+\.)\s", "", line)):
                ids = [i.strip() for c in re.findall(CITE, text) for i in c[1:-1].split(",")]
                if any(character.isalnum() for character in text):
                    claims.append(Claim(text.strip(), sorted(set(ids), key=ids.index)))
    return claims


def verify_citations(report: str, source_ids: Collection[str]) -> CitationFaults:
    faults = CitationFaults([], [])
    for claim in extract_claims(report):
        if not claim.citations:
            faults.uncited.append(claim.text)
        for name in claim.citations:
            if name not in source_ids and name not in faults.unknown_ids:
                faults.unknown_ids.append(name)
    return faults
