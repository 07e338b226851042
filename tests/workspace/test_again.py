"""Starting again, and going back, never lose an answer."""

import json

import nbformat
import pytest

from agent_drills.errors import DrillsError
from agent_drills.practice.store import Store
from agent_drills.workspace import again
from agent_drills.workspace.scaffold import write_notebooks
from support.answers import LOSES_ZERO, RIGHT, fill_in


@pytest.fixture
def challenge(catalog):
    return catalog["tool-dispatcher"]


@pytest.fixture
def path(tmp_path, challenge):
    write_notebooks(tmp_path, [challenge])
    fill_in(tmp_path / "01_tool_dispatcher.ipynb", RIGHT)
    return tmp_path / "01_tool_dispatcher.ipynb"


def test_reset_then_restore(drills, grader, path, challenge):
    def status():
        return grader.grade_file(path, [challenge])[0].status

    assert drills("reset", "tool-dispatcher", path.parent).returncode == 0
    assert status() == "not_started"
    assert "kept" in drills("history", "tool-dispatcher", cwd=path.parent).stdout
    fill_in(path, LOSES_ZERO)
    assert drills("history", "tool-dispatcher", "--restore", 1, cwd=path.parent).returncode == 0
    assert status() == "passed"
    shown = drills("history", "tool-dispatcher", "--show", 2, cwd=path.parent).stdout
    assert shown.strip() == LOSES_ZERO.strip()
    missing = drills("history", "tool-dispatcher", "--restore", 9, cwd=path.parent)
    assert missing.returncode == 2 and "no attempt 9" in missing.stderr


def test_an_answer_in_many_cells_is_kept_whole_and_other_cells_stay(path, challenge):
    notebook = nbformat.read(path, as_version=4)
    second_try = RIGHT.replace("str(result)", "show(result)")
    added = ["def show(value):\n    return str(value)", second_try, "print('scratch')"]
    added.append("%%writefile notes.txt\nMine.")
    notebook.cells += map(nbformat.v4.new_code_cell, added)
    nbformat.write(notebook, path)
    store = Store(path.parent)
    again.reset(store, challenge, [path])
    [kept] = store.read().attempts()
    assert all(code in kept.code for code in (RIGHT, *added[:2]))
    after = nbformat.read(path, as_version=4)
    nbformat.validate(after)
    starter, _, check, *rest = (cell.source for cell in after.cells[3:])
    assert starter == challenge.starter.strip() and "drills.check" in check and rest == added[2:]


def test_a_restored_answer_has_its_cells_and_so_its_verdict(path, challenge, grader):
    fill_in(path, RIGHT.replace("tools(self):", "tools(self)"))
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(f"%%time\n{RIGHT}"))
    nbformat.write(notebook, path)
    store = Store(path.parent)
    again.reset(store, challenge, [path])
    again.restore(store, challenge, [path], store.read().attempts()[0])
    nbformat.validate(nbformat.read(path, as_version=4))
    assert grader.grade_file(path, [challenge])[0].status == "passed"


def test_nothing_is_reset_unless_it_can_be_kept(path, challenge):
    store = Store(path.parent)
    store.path.parent.mkdir()
    store.path.write_text("This is not a database. " * 100)
    before = path.read_bytes()
    with pytest.raises(DrillsError, match=r"left as it is.*damaged"):
        again.reset(store, challenge, [path])
    assert path.read_bytes() == before


def test_status_tells_of_a_recorded_pass_and_grade_records_nothing(drills, path):
    store = Store(path.parent)
    drills("check", path.parent)
    before = store.read().attempts()
    drills("grade", path)
    assert store.read().attempts() == before
    status = json.loads(drills("status", "--json", cwd=path.parent).stdout)
    assert status["challenges"][0]["state"] == "passed"
    assert (status["next"]["action"], status["next"]["challenge"]) == ("start", "tool-calls")
