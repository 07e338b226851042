"""The example, and a failing check, can be run: in a kernel, and in an editor."""

import json
import subprocess
import sys

import nbformat
import pytest

from agent_drills.errors import DrillsError
from agent_drills.grading.answers import find_answers
from agent_drills.grading.replay import check_to_replay
from agent_drills.grading.results import CheckResult, Failure, Result, RuleResult
from agent_drills.grading.submission import read_submission
from agent_drills.workspace.notebooks import IMPORT
from agent_drills.workspace.scaffold import write_notebooks, write_plain_files
from support.answers import LOSES_ZERO, RIGHT, fill_in
from support.kernels import execute
from support.panels import Browser, verdict_in
from support.practice import record_of

SCRIPT = "01_tool_dispatcher.py"


def outputs_of(folder, *sources):
    """Each cell's, as one text."""
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    cells = execute(notebook, folder, allow_errors=True).cells
    return [json.dumps(cell.outputs) for cell in cells]


def test_replay_in_a_kernel(tmp_path, catalog):
    retry = catalog["retry-backoff"].reference
    by_name = retry.replace("import time", "from time import sleep").replace("time.sleep", "sleep")
    raises = RIGHT.replace("self.tools = {}", "self.tools = {}; mine = 7; 1 / 0")
    assert by_name != retry and raises != RIGHT
    _, unwritten, _, first, _, _, frame, _, fixture, loop, unknown, awaited = outputs_of(
        tmp_path,
        IMPORT,
        "drills.replay('tool-dispatcher')",
        LOSES_ZERO,
        "drills.replay('tool-dispatcher')",
        raises,
        "drills.replay('tool-dispatcher')",
        "import sys, traceback\n[*traceback.walk_tb(sys.last_traceback)][-1][0].f_locals['mine']",
        by_name,
        "drills.replay('retry-backoff', 'test_many_retries')",
        "drills.replay('retry-backoff', 'test_async')",
        "drills.replay('retry-backoff', 'test_nothing')",
        "import asyncio\nawait asyncio.sleep(0, 'still running')",
    )
    assert "has been run yet" in unwritten
    assert "A result of 0" in first and "CheckFailed" in first
    assert '"text/plain": "7"' in frame
    assert "This check passes" in fixture and "This check passes" in loop
    assert "no check" in unknown and "still running" in awaited
    assert record_of(tmp_path).attempts() == []


def test_a_hidden_check_is_never_replayed():
    secret = CheckResult("Secret", "failed", Failure("no"), hidden=True, id="test_secret")
    result = Result("", "exam", "failed", rules=(RuleResult("rule", "core", "", (secret,)),))
    for wanted in (None, "test_secret", "Secret"):
        with pytest.raises(DrillsError):
            check_to_replay(result, wanted)


def test_debugging_in_an_editor(tmp_path, catalog, drills):
    write_plain_files(tmp_path, [catalog["tool-dispatcher"]])
    stops = "self.tools = {}; mine = 6; breakpoint()\n        1 / 0"
    (tmp_path / SCRIPT).write_text(RIGHT.replace("self.tools = {}", stops), encoding="utf-8")
    assert "drills check tool-dispatcher --debug" in drills("check", "1", cwd=tmp_path).stdout
    run = drills("check", "1", "--debug", cwd=tmp_path, input="p mine * 7\nc\np mine * 8\nq\n")
    assert run.returncode == 1 and "(Pdb) 42" in run.stdout and "(Pdb) 48" in run.stdout
    assert f"{tmp_path / SCRIPT}(" in run.stdout and "ZeroDivisionError" in run.stderr


def test_a_breakpoint_that_is_left_in_costs_nothing(tmp_path, catalog, grader):
    stops = "self.tools = {}; breakpoint(); import pdb; pdb.set_trace()"
    (tmp_path / SCRIPT).write_text(RIGHT.replace("self.tools = {}", stops), encoding="utf-8")
    assert grader.grade_file(tmp_path / SCRIPT, list(catalog))[0].status == "passed"


def test_the_example_runs_and_is_no_part_of_an_answer(tmp_path, catalog):
    challenge = catalog["request-scheduler"]
    write_notebooks(tmp_path, list(catalog))
    write_plain_files(tmp_path, list(catalog))
    for path in tmp_path.glob("[0-9][0-9]_*.*py*"):
        for answer in find_answers(read_submission(path), catalog):
            assert not answer.started and not answer.program.has_more, path

    fill_in(path := tmp_path / f"{challenge.stem}.ipynb", challenge.reference)
    answer, example = (cell.source for cell in nbformat.read(path, as_version=4).cells[3:5])
    assert "The example holds." in outputs_of(tmp_path, answer, example)[1]
    script = path.with_suffix(".py")
    code = script.read_text(encoding="utf-8").replace(challenge.starter, challenge.reference)
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8")
    assert ran.stdout == "The example holds.\n"


def test_a_line_is_named_by_what_the_learner_sees(tmp_path, catalog):
    write_notebooks(tmp_path, [catalog["tool-dispatcher"]])
    browser = Browser(tmp_path)
    broken = RIGHT.replace("tools(self):", "tools(self)")
    assert "error in your answer, line 11" in verdict_in(browser.ask("check", answer=broken)).html
    browser.unsaved = {"answer": "", "example": broken}
    assert "in the cell below your answer, line 11" in verdict_in(browser.ask("check")).html


def test_other_ways_come_after_a_pass_and_count_as_the_reference(tmp_path, catalog, drills):
    write_notebooks(tmp_path, [catalog["tool-dispatcher"]])
    browser = Browser(tmp_path)
    assert browser.ask("ways").comparison is None
    browser.ask("check", answer=RIGHT)
    assert not record_of(tmp_path).round_of("tool-dispatcher").saw_reference
    assert browser.ask("ways", answer=RIGHT).comparison.count("<summary>") == 3
    assert record_of(tmp_path).round_of("tool-dispatcher").saw_reference
    assert drills("solution", "1", "--other-ways").stdout.count("class ToolDispatcher") == 3

    write_notebooks(handout := tmp_path / "handout", [catalog["tool-dispatcher"]], course=True)
    student = Browser(handout)
    student.ask("check", answer=RIGHT)
    assert student.ask("ways").comparison is None
    assert drills("solution", "1", "--other-ways", cwd=handout).returncode == 2


def test_a_mock_is_written_as_the_latest_answer_was(tmp_path, catalog, drills):
    write_notebooks(tmp_path, list(catalog))
    write_plain_files(tmp_path, list(catalog))
    (tmp_path / SCRIPT).write_text(RIGHT, encoding="utf-8")
    (tmp_path / "02_tool_calls.ipynb").touch()  # A starter says nothing, however new.
    assert "README.md" in drills("mock", tmp_path).stdout
    assert ".ipynb" in drills("mock", tmp_path, "--format", "ipynb").stdout
