from collections.abc import Collection
from typing import NamedTuple


class Claim(NamedTuple):
    text: str
    citations: list[str]


class CitationFaults(NamedTuple):
    unknown_ids: list[str]
    uncited: list[str]


def extract_claims(report: str) -> list[Claim]:
    """Every sentence of the report's prose, with the ids that it cites."""
    raise NotImplementedError


def verify_citations(
    report: str,
    source_ids: Collection[str],
) -> CitationFaults:
    """The invented ids and the claims that cite nothing."""
    raise NotImplementedError
