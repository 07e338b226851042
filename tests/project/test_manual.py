"""A program that follows the manual works: its examples are run, and its public names are used."""

import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

from agent_drills import checking
from agent_drills.authoring.drafting import draft_challenge
from agent_drills.errors import DrillsError
from agent_drills.grading.answers import answer_from_code, find_answers, reference_answer
from agent_drills.grading.challenge import load_challenge
from agent_drills.grading.paths import (
    attempt_paths,
    attempt_references,
    expand,
    grade_paths,
    grade_references,
)
from agent_drills.grading.results import Location, mean_score
from agent_drills.grading.submission import Cell, Submission, parse_submission, read_submission
from support.answers import LOSES_ZERO, RIGHT, notebook, on_unknown_tool

PROJECT = Path(__file__).parents[2]
PAGES = {
    page.name: page.read_text(encoding="utf-8")
    for page in (PROJECT / "README.md", *(PROJECT / "docs").glob("*.md"))
}
EXAMPLES = {
    name: examples
    for name, text in PAGES.items()
    if (examples := re.findall(r"(?s)```python\n(.*?)```", text))
}
PUBLIC = re.findall(
    r"(?m)^\| (`agent_drills.*?) \| (.*?) \|", PAGES["reference.md"].split("# The public API")[1]
)


def test_no_example_is_left_unrun():
    assert {name: len(examples) for name, examples in EXAMPLES.items()} == {
        "authors.md": 1,
        "reference.md": 1,
    }


def test_the_example_of_grading(tmp_path):
    (tmp_path / "answer.ipynb").write_text(notebook(LOSES_ZERO))
    command = [sys.executable, "-c", *EXAMPLES["reference.md"]]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert printed == "tool-dispatcher failed 83.3\n"


def test_the_example_of_a_check_fails_as_the_manual_shows(grader, tmp_path):
    challenge = load_challenge(draft_challenge("clip-output", tmp_path))
    challenge.checks_path.write_text(*EXAMPLES["authors.md"])
    wrong = "def clip_output(text, limit):\n    return text[:limit] + '...'"
    [check] = grader.grade(answer_from_code(challenge, wrong)).first_unmet.failures
    assert f"```text\n{check.message}\n```" in PAGES["authors.md"]


@pytest.mark.parametrize(("modules", "names"), PUBLIC, ids=lambda text: text[:40])
def test_each_public_name_is_where_the_manual_says(modules, names):
    modules = [import_module(name) for name in re.findall(r"`(.+?)`", modules)]
    for name in re.findall(r"`([A-Za-z]\w*)`", names.partition(". ")[0]):
        assert any(hasattr(module, name) for module in modules), name


def test_the_kit_has_all_that_the_manual_shows():
    table = PAGES["authors.md"].split("| From `agent_drills.checking`")[1].split("\n\n")[0]
    for name in re.findall(r"(?m)^\| `(?:@|with )?(\w+)\(", table):
        assert callable(getattr(checking, name))
    for row, owner in (("expect", checking.expect(1)), ("trace", checking.trace)):
        for method in re.findall(r"`(?:trace)?\.(\w+)", re.search(rf"\n\| `{row}\b.*", table)[0]):
            assert callable(getattr(owner, method))


def test_from_a_file_to_a_loaded_program(grader, catalog, tmp_path):
    (path := tmp_path / "a.ipynb").write_text(notebook("print(1)", RIGHT))
    submission = read_submission(path)
    assert submission == parse_submission(path.read_bytes(), str(path))
    [answer] = find_answers(submission, catalog)
    last = answer.statements[-1]
    assert (last.node.name, last.where) == ("ToolDispatcher", "the second cell, line 4")
    assert last.text in last.cell.source
    result = grader.grade(answer)
    module = answer.program.load("mine", result.dropped_steps, result.whole_notebook)
    assert module.ToolDispatcher().list_tools() == []


def test_reading_a_result(grader, catalog):
    made = Submission("made", (Cell(on_unknown_tool("1 / 0"), "my cell"),))
    [answer] = find_answers(made, [catalog["1"]])
    result = grader.attempt(answer)
    [rule] = [rule for rule in result.core if not rule.met]
    assert (rule.id, rule.failures[0].outcome) == ("unknown-tool", "failed")
    assert rule.failures[0].failure.locations == (Location("my cell", 16),)
    passed = grader.grade(reference_answer(catalog["2"]))
    assert mean_score([result, passed], [catalog[n].id for n in "123"]) == 61.1


def test_grading_folders_and_references(grader, catalog, tmp_path):
    challenges = catalog.select(["tool-dispatcher"])
    with pytest.raises(DrillsError, match="no challenge in"):
        grade_paths(grader, [tmp_path], challenges)
    (tmp_path / "a.py").write_text(RIGHT)
    assert expand([tmp_path]) == [tmp_path / "a.py"]
    for results in (
        grade_paths(grader, [tmp_path], challenges, jobs=1),
        attempt_paths(grader, [tmp_path], challenges, 1, named=True, known={"tool-dispatcher"}),
        grade_references(grader, challenges, jobs=1),
        attempt_references(grader, challenges, jobs=1),
    ):
        assert [result.status for result in results] == ["passed"]
