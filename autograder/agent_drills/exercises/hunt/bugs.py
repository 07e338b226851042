"""The bugs that can be planted in a reference, and how large a mend of one is."""

import ast
import hashlib
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from agent_drills.basics.text import diff_lines
from agent_drills.errors import DrillsError
from agent_drills.grading.answers import answer_from_code
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.mistakes import read_mistakes, wrong_code


@dataclass(frozen=True)
class Bug:
    """It holds its own code, so a stored one outlasts changes to the reference."""

    challenge: str
    name: str
    rule: str
    symptom: str
    planted: str
    mended: str

    @property
    def key(self) -> str:
        """What a hunt's files call it: "<challenge>:<digest>", which gives nothing away."""
        return f"{self.challenge}:{hashlib.sha256(self.planted.encode()).hexdigest()[:10]}"

    @property
    def mend(self) -> list[str]:
        return diff_lines(self.planted, self.mended)


def challenge_of(key: str) -> str:
    return key.partition(":")[0]


def bugs_of(challenge: Challenge) -> list[Bug]:
    """Its wrong answers that have a symptom. A fault in them is for `drills audit` to report."""
    try:
        mistakes = read_mistakes(challenge)
    except DrillsError:
        return []
    bugs = []
    for mistake in (mistake for mistake in mistakes if mistake.symptom):
        with suppress(DrillsError):
            code = wrong_code(challenge, mistake), challenge.reference
            bugs.append(Bug(challenge.id, mistake.name, mistake.rule, mistake.symptom, *code))
    return bugs


@lru_cache(maxsize=32)  # A panel asks every few seconds.
def lines_changed(challenge: Challenge, before: str, after: str) -> int:
    """Layout, comments, docstrings and code that the answer does not use count for nothing."""
    matcher = SequenceMatcher(None, _bare(challenge, before), _bare(challenge, after), False)
    changes = (spans for tag, *spans in matcher.get_opcodes() if tag != "equal")
    changed = sum(max(old_end - old, new_end - new) for old, old_end, new, new_end in changes)
    return max(changed, 1)  # A mend may be no more than an indent or an import.


def _bare(challenge: Challenge, code: str) -> list[str]:
    statements = answer_from_code(challenge, code).statements
    tree = ast.Module([deepcopy(s.node) for s in statements if not s.is_import], [])
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
            node.body = [part for part in node.body if not _is_docstring(part)]
    # Without the indent, so that wrapping ten lines in an `if` is a change of one.
    return [line.strip() for line in ast.unparse(tree).splitlines() if line.strip()]


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
