"""Puts a customer's question into the documentation's own words."""

import re

GLOSSARY_PAGE = "glossary.md"
_ENTRY = re.compile(r"^- \*\*(.+?)\*\*.* Also called (.+)\.$", re.MULTILINE)


class Glossary:
    def __init__(self, page: str) -> None:
        pairs = [
            (alias, term) for term, aliases in _ENTRY.findall(page) for alias in aliases.split(", ")
        ]
        # The longest goes first, so that "bin" cannot take a word out of "recycle bin".
        pairs.sort(key=lambda pair: -len(pair[0]))
        self._replacements = [
            (re.compile(rf"\b{re.escape(alias)}s?\b", re.IGNORECASE), term) for alias, term in pairs
        ]

    def translate(self, question: str) -> str:
        for alias, term in self._replacements:
            question = alias.sub(term, question)
        return question
