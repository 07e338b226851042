"""Notebooks in a real kernel, with no browser: what nbconvert and nbgrader see."""

import nbformat
import pytest
from nbclient.exceptions import DeadKernelError

from agent_drills.practice.store import Store
from agent_drills.workspace.scaffold import write_notebooks
from support.answers import LOSES_ZERO, RIGHT, fill_in, on_unknown_tool
from support.kernels import execute
from support.practice import LEVEL_ONE, record_of, write_mock

CHECK = "drills.check('tool-dispatcher')"


@pytest.fixture
def workspace(tmp_path, catalog, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    write_notebooks(tmp_path, [catalog["tool-dispatcher"]])
    return tmp_path


def run_all(path, *more):
    """The plain text that each code cell shows. Cells in `more` are run, but never saved."""
    notebook = nbformat.read(path, as_version=4)
    notebook.cells += map(nbformat.v4.new_code_cell, more)
    execute(notebook, path.parent, allow_errors=True)
    return [
        [o.data["text/plain"] if "data" in o else o.output_type for o in cell.outputs]
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]


def test_check_grades_the_code_as_last_run(workspace):
    broken = RIGHT.replace("tools(self):", "tools(self)")
    crashing = on_unknown_tool("import os; os._exit(1)")
    cells = [step for code in (LOSES_ZERO, broken, crashing, RIGHT) for step in (code, CHECK)]
    timer, _, _, untouched, *shown = run_all(workspace / "01_tool_dispatcher.ipynb", *cells)
    assert "Time 0:00 (par 15:00, limit 20:00)" in timer[-1]
    assert "not started" in untouched[0] and untouched[-1] == "0.0"
    assert "saved" not in untouched[0]
    wrong, unloadable, crashed, right = shown[1::2]
    assert "treated as no result" in wrong[0] and wrong[-1] == "83.3"
    assert "syntax error in cell [6], line 11" in unloadable[0] and unloadable[-1] == "0.0"
    assert "ended Python" in crashed[0]
    assert "✓ passed" in right[0] and right[-1] == "100.0"
    assert "The saved notebook holds another answer" in right[0]
    assert not any("stream" in outputs for outputs in shown[1::2])
    attempts = record_of(workspace).attempts()
    assert [a.status for a in attempts] == ["failed", "error", "failed", "passed"]
    assert all(a.code.endswith(code) for a, code in zip(attempts, cells[::2], strict=True))


def test_a_damaged_database_blocks_no_check(workspace):
    (workspace / ".drills").mkdir()
    Store(workspace).path.write_text(junk := "This is not a database. " * 100)
    *_, verdict = run_all(workspace / "01_tool_dispatcher.ipynb", RIGHT, CHECK)
    assert "Progress is not being recorded" in verdict[0] and verdict[-1] == "100.0"
    assert Store(workspace).path.read_text() == junk


def test_a_mock_interview(workspace, catalog):
    challenge = catalog["tool-dispatcher"]
    path = write_mock(workspace, [challenge], minutes=20)
    assert challenge.rules[-1].text not in path.read_text(encoding="utf-8")
    check = "interview.check('tool-dispatcher')"
    more = [LOSES_ZERO, check, RIGHT, check, check, "interview.scorecard()"]
    *_, blank_card, _, wrong, _, asked, tried, card = run_all(path, *more)
    assert blank_card[0].endswith("Not started")
    assert "blame" not in wrong[0] and "interviewer" not in wrong[0]
    assert "The interviewer asks" in asked[0] and "Arguments that cannot be bound" in asked[0]
    assert "Expected" not in asked[0] and "Expected" in tried[0]
    assert "1 of 1 passed" in card[0] and "0 of 3" in card[0]
    assert len(record_of(workspace).attempts()) == 3


def test_a_check_cell_shows_a_level_once_the_one_before_has_passed(workspace, catalog):
    challenge = catalog["memory-store"]
    write_notebooks(workspace, [challenge])
    check = "drills.check('memory-store')"
    *_, opened, again = run_all(workspace / f"{challenge.stem}.ipynb", LEVEL_ONE, check, check)
    assert "Level 1 of 4 passed" in opened[0] and "3 of 5 core rules" in again[0]
    assert all("Level 2 of 4" in shown[0] and "expiry" not in shown[0] for shown in (opened, again))
    assert 0 < float(again[-1]) < 100


def test_a_course_that_is_run_unattended_leaves_no_progress(tmp_path, workspace, catalog):
    write_notebooks(tmp_path / "course", [catalog["tool-dispatcher"]], course=True)
    fill_in(path := tmp_path / "course" / "01_tool_dispatcher.ipynb", RIGHT)
    *_, verdict = run_all(path)
    assert verdict[-1] == "100.0" and not (tmp_path / "course" / ".drills").exists()


def test_a_fault_of_the_machine_is_never_a_score(workspace, monkeypatch, capfd):
    path = workspace / "01_tool_dispatcher.ipynb"
    fail = """
from agent_drills.errors import MachineError
from agent_drills.grading.grader import Grader
def fail(*arguments): raise MachineError("The disk is full.")
Grader.grade = fail"""
    assert run_all(path, fail, RIGHT, CHECK)[-1] == ["error"]
    assert record_of(workspace).attempts() == []
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    with pytest.raises(DeadKernelError):
        run_all(path, fail, RIGHT, CHECK)
    assert "The disk is full." in capfd.readouterr().err


def test_with_no_page_at_hand_starting_again_changes_the_renamed_file(workspace):
    """As in VS Code, whose widgets cannot reach the open document."""
    path = (workspace / "01_tool_dispatcher.ipynb").rename(workspace / "renamed.ipynb")
    fill_in(path, LOSES_ZERO)
    press = """
from agent_drills.notebook.cells import ChallengeCall, _cells
from agent_drills.panel.messages import Request
_cells(ChallengeCall.of("tool-dispatcher")).panel.serve(Request(action="again")).message"""
    *_, [message], check = run_all(path, RIGHT, press, CHECK)
    assert "renamed.ipynb has been changed" in message and "not started" in check[0]
    assert "raise NotImplementedError" in path.read_text(encoding="utf-8")
    as_saved, as_run = record_of(workspace).attempts()
    assert as_run.code.endswith(RIGHT) and as_saved.code.strip() == LOSES_ZERO.strip()
