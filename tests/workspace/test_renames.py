"""`drills init` knows a notebook under any name, and brings the first release's tours along."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest

from agent_drills.workspace.scaffold import write_notebooks, write_plain_files
from support.answers import RIGHT, fill_in, notebook
from support.kernels import execute

FIRST_RELEASE = Path(__file__).parents[1] / "browser" / "format_1" / "first_release"


@pytest.fixture
def challenge(catalog):
    return catalog["tool-dispatcher"]


def code_in(path):
    saved = nbformat.read(path, as_version=4)
    nbformat.validate(saved)
    return [cell.source for cell in saved.cells if cell.cell_type == "code"]


def test_a_renamed_notebook_is_refreshed_and_linked_to_and_gets_no_twin(tmp_path, challenge):
    write_notebooks(tmp_path, [challenge])
    mine = (tmp_path / "01_tool_dispatcher.ipynb").rename(tmp_path / "my (größte) try.ipynb")
    (tmp_path / "assistant.ipynb").rename(tmp_path / "chat.ipynb")
    fill_in(mine, RIGHT)
    reworded = challenge.model_copy(update={"summary": "Newly worded."})

    assert write_notebooks(tmp_path, [reworded]).added == []

    assert "Newly worded." in mine.read_text(encoding="utf-8") and RIGHT in code_in(mine)
    start_page = (tmp_path / "00_start_here.ipynb").read_text(encoding="utf-8")
    assert "](my%20%28gr%C3%B6%C3%9Fte%29%20try.ipynb)" in start_page
    assert "](chat.ipynb)" in start_page and "01_tool_dispatcher" not in start_page
    mine.unlink()
    assert [p.name for p in write_notebooks(tmp_path, [challenge]).added] == [
        "01_tool_dispatcher.ipynb"
    ]
    assert len(nbformat.read(tmp_path / "00_start_here.ipynb", as_version=4).cells) == 4


def test_a_notebook_of_the_learners_own_is_not_taken_for_a_renamed_one(tmp_path, challenge):
    (tmp_path / "scratch.ipynb").write_text(notebook(RIGHT))
    (tmp_path / "broken.ipynb").write_text("{")
    changes = write_notebooks(tmp_path, [challenge])
    assert tmp_path / "01_tool_dispatcher.ipynb" in changes.added
    assert changes.refreshed == changes.left_alone == []


def test_a_renamed_plain_file_gets_no_twin(tmp_path, challenge):
    write_plain_files(tmp_path, [challenge])
    (tmp_path / "01_tool_dispatcher.py").rename(tmp_path / "mine.py")
    assert write_plain_files(tmp_path, [challenge]).added == []


def test_the_first_releases_tours_run_again_and_keep_what_was_changed(
    tmp_path, challenge, monkeypatch
):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    research = Path(shutil.copy(FIRST_RELEASE / "research.ipynb", tmp_path))
    chat = Path(shutil.copy(FIRST_RELEASE / "assistant.ipynb", tmp_path / "my chat.ipynb"))
    changed = code_in(chat)[0].replace('mine="."', "mine=None") + "  # Only the references."
    fill_in(chat, changed, "part-1")
    own = tmp_path / "own.ipynb"
    own.write_text(notebook("import agent_drills.tours.research as r", ("markdown", "My notes")))

    changes = write_notebooks(tmp_path, [challenge])

    assert sorted(changes.refreshed) == [chat, own, research]
    assert not (tmp_path / "assistant.ipynb").exists()
    assert code_in(chat)[0] == changed.replace(".tours.", ".agents.notebook.")
    assert code_in(research)[0].startswith("from agent_drills.agents.notebook.research import ")
    assert code_in(own) == ["import agent_drills.agents.notebook.research as r"]
    assert json.loads(own.read_bytes())["cells"][1]["source"] == "My notes"
    ran = execute(nbformat.read(chat, as_version=4), tmp_path)
    assert "uptime" in ran.cells[-1].outputs[0].text
    assert write_notebooks(tmp_path, [challenge]).refreshed == []
