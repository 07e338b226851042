"""Text for people to read: counted nouns, and other people's text made safe to print."""

import re
from difflib import unified_diff

# Control characters, marks that reverse the direction of text, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def count(number: int, noun: str) -> str:
    """Such as "1 file" or "1,200 files"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Characters that a terminal would obey become escapes. Tabs and line breaks stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    """As `printable`, with each run of white space as one space."""
    return printable(" ".join(text.split()))


def cut(text: str, length: int) -> str:
    """Keep both ends of a long text."""
    if len(text) <= length:
        return text
    head = length * 2 // 3
    return f"{text[:head]} ... [{len(text) - length:,} more] ... {text[head - length :]}"


def diff_lines(before: str, after: str) -> list[str]:
    """With "…" between its pieces."""
    diff = unified_diff(before.splitlines(), after.splitlines(), lineterm="", n=2)
    return ["…" if line.startswith("@@") else line for line in list(diff)[3:]]
