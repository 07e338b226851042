"""The answers that checks are tried on: known wrong ones, right ones and an empty one."""

import ast
from dataclasses import replace
from pathlib import Path

from agent_drills.basics.files import read_text
from agent_drills.grading.answers import Answer, answer_from_code, answer_from_files
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.finding.statements import Statement, statements_of
from agent_drills.grading.finding.stubs import is_stub
from agent_drills.grading.mistakes import Mistake, wrong_code
from agent_drills.grading.projects import right_files, wrong_files
from agent_drills.grading.submission import Cell

CORE_ONLY = "core_only"


def wrong_answer(challenge: Challenge, mistake: Mistake) -> Answer:
    """Raises `DrillsError` if an edit does not point at one place of its own."""
    if challenge.is_project:
        return answer_from_files(challenge, wrong_files(challenge, mistake), mistake.name)
    return answer_from_code(challenge, wrong_code(challenge, mistake))


def right_answer(challenge: Challenge, path: Path) -> Answer:
    if challenge.is_project:
        return answer_from_files(challenge, right_files(challenge, path), path.name)
    return answer_from_code(challenge, read_text(path), path.name)


def empty_answer(challenge: Challenge) -> Answer:
    """The starter with `pass` in each stub. It would be "not started", but must be checked."""
    parts = statements_of(Cell(challenge.starter, "starter.py", "script"))
    tree = ast.Module([part.node for part in parts if isinstance(part, Statement)], [])
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and is_stub(node):
            node.body = [ast.Pass()]
    return replace(answer_from_code(challenge, ast.unparse(tree)), started=True)
