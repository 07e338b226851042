"""The citation verifier (13), on text in which "Dr. Smith" must not end a sentence."""

import re
from collections.abc import Collection

from agent_drills.agents.parts import Parts
from agent_drills.agents.words import MID_SENTENCE
from agent_drills_solutions.c13_citation_verifier import (
    CitationFaults,
    Claim,
    extract_claims,
    verify_citations,
)

# The verifier ends a sentence at a stop before white space. So it is given this character, from
# Unicode's private use area, in place of a space in mid-sentence.
_NO_BREAK = "\ue000"


def claims_in(text: str, parts: Parts) -> list[Claim]:
    found = parts.pick(extract_claims)(_joined(text))
    return [Claim(claim.text.replace(_NO_BREAK, " "), claim.citations) for claim in found]


def citation_faults(text: str, source_ids: Collection[str], parts: Parts) -> CitationFaults:
    faults = parts.pick(verify_citations)(_joined(text), list(source_ids))
    uncited = [claim.replace(_NO_BREAK, " ") for claim in faults.uncited]
    return CitationFaults(faults.unknown_ids, uncited)


def _joined(text: str) -> str:
    def join(space: re.Match[str]) -> str:
        line = space.string
        # "1. first" is a list item, and in "Jan. [S1]" the stop does end the sentence.
        keep = line[: space.start() - 1].strip().isdigit() or line.startswith("[", space.end())
        return space[0] if keep else _NO_BREAK

    return "\n".join(MID_SENTENCE.sub(join, line) for line in text.split("\n"))
