"""A workspace remembers its own challenges, where to install from, and that it is a handout."""

import json
import shutil
import subprocess
from importlib.metadata import distributions
from pathlib import Path

import nbformat
import pytest

from agent_drills.authoring.drafting import draft_challenge
from agent_drills.errors import DrillsError
from agent_drills.workspace import install
from agent_drills.workspace.notebooks import build_notebook, notebook_text
from agent_drills.workspace.scaffold import write_notebooks
from agent_drills.workspace.settings import (
    Settings,
    load_contents,
    read_settings,
    remembered_folders,
    save_settings,
)
from support.answers import fill_in

URL = "https://example.org/agent_drills-0.2-py3-none-any.whl"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_with_nothing_to_remember_there_is_no_file(tmp_path, catalog):
    write_notebooks(tmp_path, list(catalog))
    assert not (tmp_path / "drills.toml").exists()
    assert remembered_folders(tmp_path, []) == ([], [])


def test_own_challenges_are_remembered_and_found_after_a_move(tmp_path, drills):
    old, new = tmp_path / "old", tmp_path / "größer"
    draft_challenge("clip", old / "mine")
    assert drills("init", old / "work", "--challenges", old / "mine").returncode == 0
    old.rename(new)
    assert remembered_folders(new / "work", []) == ([new / "mine"], [])
    draft_challenge("trim", new / "mine")
    assert "1 file added" in drills("init", new / "work").stdout
    assert "trim" in drills("status", new / "work").stdout

    (new / "mine").rename(new / "moved")
    assert "are gone" in load_contents(new / "work").notes[0]
    drills("init", new / "work", "--challenges", new / "moved")
    assert remembered_folders(new / "work", []) == ([new / "moved"], [])


def test_a_folder_that_is_named_wins_over_a_remembered_copy(tmp_path):
    for name in ("clip", "trim"):
        draft_challenge(name, tmp_path / "mine")
    (tmp_path / "drills.toml").write_text('format = 1\nown_folders = ["mine"]')
    copy = draft_challenge("clip", tmp_path / "copy")
    contents = load_contents(tmp_path, [copy])
    assert contents.catalog["clip"].folder == copy
    assert contents.settings.own_folders == ("mine/trim", "copy/clip")


def test_a_workspace_of_version_0_1_names_its_folders_in_its_notebooks(tmp_path, catalog):
    notebook = build_notebook(catalog["tool-dispatcher"], challenges_dir="../mine/clip")
    (tmp_path / "clip.ipynb").write_text(notebook_text(notebook), encoding="utf-8")
    (tmp_path / "broken.ipynb").write_text("{")
    assert remembered_folders(tmp_path, []) == ([], [tmp_path.parent / "mine" / "clip"])


def test_a_handout_stays_as_it_was_handed_out(tmp_path, catalog, drills):
    write_notebooks(tmp_path, [catalog["llm-judge"]], course=True)
    fill_in(tmp_path / "07_llm_judge.ipynb", "As the instructor put it.", "statement")
    before = files_in(tmp_path)
    assert sorted(before) == ["00_start_here.ipynb", "07_llm_judge.ipynb", "drills.toml"]
    assert b"course=True" in before["07_llm_judge.ipynb"]
    assert drills("init", tmp_path).returncode == 0
    assert files_in(tmp_path) == before


def test_an_nbgrader_release_is_left_alone(tmp_path, catalog, drills):
    notebook = build_notebook(catalog["llm-judge"], course=True)
    (tmp_path / "07_llm_judge.ipynb").write_text(json.dumps(notebook))
    before = files_in(tmp_path)
    assert read_settings(tmp_path).challenges == ("llm-judge",)
    assert drills("init", tmp_path).returncode == 0
    assert files_in(tmp_path) == before


def test_a_course_notebook_among_ones_own_keeps_its_reveal_off(tmp_path, catalog):
    challenges = [catalog["tool-calls"], catalog["llm-judge"]]
    write_notebooks(tmp_path / "mine", challenges)
    write_notebooks(tmp_path / "course", challenges[1:], course=True)
    copied = shutil.copy(tmp_path / "course" / "07_llm_judge.ipynb", tmp_path / "mine")
    write_notebooks(tmp_path / "mine", challenges)
    assert "course=True" in nbformat.read(copied, as_version=4).cells[-1].source


@pytest.mark.parametrize(
    ("text", "cause"), [("format = 2", "newer"), ("cours = true", "misspelt"), ("[", "TOML")]
)
def test_a_faulty_file_is_named(tmp_path, text, cause):
    (tmp_path / "drills.toml").write_text(text)
    with pytest.raises(DrillsError, match=f"drills.toml.*{cause}"):
        read_settings(tmp_path)


def test_the_install_cell_comes_first_is_remembered_and_idles_here(tmp_path, catalog, monkeypatch):
    write_notebooks(tmp_path, [catalog["tool-calls"]], install=URL)
    write_notebooks(tmp_path, [catalog["tool-calls"], catalog["llm-judge"]])
    first = nbformat.read(tmp_path / "07_llm_judge.ipynb", as_version=4).cells[0].source
    assert f'"--no-deps", "{URL}"' in first
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("pip was run"))
    exec(first, {})


def test_only_what_is_missing_is_installed_and_the_rest_is_pinned(monkeypatch):
    absent = {"anywidget", "jupyterlab", "langgraph", "openai"}
    present = [d for d in distributions() if d.name not in absent]
    asked = []

    def pip(command, **_):
        pins, *packages = command[command.index("--constraint") + 1 :]

        assert "ipykernel==" in Path(pins).read_text()
        asked.extend(package.partition(">")[0] for package in packages)
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.setattr(install, "distributions", lambda: present)
    monkeypatch.setattr(subprocess, "run", pip)
    install.add_missing_packages("langgraph")
    assert asked == ["anywidget", "langgraph"]


def test_saving_keeps_a_users_comments_and_any_text(tmp_path):
    (tmp_path / "drills.toml").write_text('format = 1  # Mine.\ninstall = "old"\n')
    settings = Settings(own_folders=('a "b" \\ \x7f é',), course=True)
    save_settings(tmp_path, settings)
    assert read_settings(tmp_path) == settings
    assert "# Mine." in (tmp_path / "drills.toml").read_text(encoding="utf-8")
