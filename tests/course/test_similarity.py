"""Answers that are copies in disguise, and answers that are not."""

import ast
import json
import re

import pytest
from bs4 import BeautifulSoup

from agent_drills.authoring.samples import right_answer
from agent_drills.course.similarity import find_alike, is_the_reference, sketch_of
from agent_drills.grading.answers import answer_from_code
from agent_drills.grading.challenge import load_catalog
from support import answers
from support.classes import DISPATCHER, RIGHT, column, drills_in, write_folder

each_challenge = pytest.mark.parametrize("challenge", list(load_catalog()), ids=lambda c: c.id)


def disguised(code):
    """With other names and docstrings, added lines, and the methods in reverse order."""
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
            node.body[:0] = ast.parse("'My own work.'\nprint('calling', len([1, 2]))").body
        elif isinstance(node, ast.ClassDef):
            node.body.reverse()
    return re.sub(r"(?<![\w'\"}])(_[a-z]\w+|self|result|error)\b", r"\1_mine", ast.unparse(tree))


def alike(codes):
    sketches = {name: sketch_of(answer_from_code(DISPATCHER, code)) for name, code in codes.items()}
    return [likeness.students for likeness in find_alike(DISPATCHER, sketches)]


@each_challenge
def test_the_reference_in_disguise(challenge):
    assert is_the_reference(answer_from_code(challenge, disguised(challenge.reference)))


@each_challenge
def test_answers_of_another_design_are_not_accused(challenge):
    sketches = {p.name: sketch_of(right_answer(challenge, p)) for p in challenge.right_paths}
    assert sketches
    assert find_alike(challenge, sketches) == []


def test_what_many_share_accuses_nobody():
    from_the_lecture = {f"s{n}": RIGHT for n in range(10)}
    copy = {"a": answers.RIGHT, "b": disguised(answers.RIGHT)}
    assert alike(from_the_lecture | copy) == [("a", "b")]


def test_the_starter_accuses_nobody(catalog):
    for challenge in catalog:
        barely_begun = challenge.starter.replace("raise NotImplementedError", "return None")
        sketch = sketch_of(answer_from_code(challenge, barely_begun))
        assert find_alike(challenge, {"a": sketch, "b": sketch}) == [], challenge.id


def test_copies_are_reported_and_shown_side_by_side_and_change_no_score(tmp_path):
    codes = {"a": answers.RIGHT, "b": disguised(answers.RIGHT), "c": RIGHT}
    codes["d"] = disguised(DISPATCHER.reference)
    write_folder(tmp_path, {f"class/{name}.py": code for name, code in codes.items()})
    drills_in(tmp_path, "grade --class class --out out")
    reported = json.loads((tmp_path / "out/report.json").read_bytes())["alike"]
    assert sorted(reported, key=str) == [
        {"challenge": "tool-dispatcher", "students": ["a", "b"]},
        {"challenge": "tool-dispatcher", "students": ["d", None]},
    ]
    assert set(column(tmp_path / "out/grades.csv", "total").values()) == {"100"}
    page = BeautifulSoup((tmp_path / "out/index.html").read_bytes(), "html.parser")
    original, copy = (
        [m.text.strip() for m in side("mark")] for side in page.select(".sides pre")[:2]
    )
    assert "return str(result)" in original and "return str(result_mine)" in copy
    assert not [line for line in copy if "calling" in line]
