"""`drills init` writes sound notebooks, and run again it loses nothing."""

import json
from pathlib import Path

import nbformat
import pytest
from nbgrader.nbgraderformat import MetadataValidator

from agent_drills.grading.paths import grade_paths
from agent_drills.workspace.merge import source_of
from agent_drills.workspace.notebooks import KEY, digest
from agent_drills.workspace.scaffold import fresh_notebooks, write_notebooks, write_plain_files
from support.answers import RIGHT, fill_in

COMMITTED = Path(__file__).parents[2] / "notebooks"


@pytest.fixture
def challenge(catalog):
    return catalog["tool-dispatcher"]


@pytest.fixture
def reworded(challenge):
    """The same challenge in a later release."""
    rule = challenge.rules[0].model_copy(update={"text": "Newly worded."})
    return challenge.model_copy(update={"rules": (rule, *challenge.rules[1:])})


@pytest.fixture
def path(tmp_path, challenge):
    write_notebooks(tmp_path, [challenge])
    return tmp_path / "01_tool_dispatcher.ipynb"


def edit(path, change):
    notebook = json.loads(path.read_bytes())
    change(notebook)
    path.write_text(json.dumps(notebook))


def sources(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    return [cell.source for cell in notebook.cells]


def test_every_notebook_is_valid_not_started_and_holds_no_secret(tmp_path, catalog, grader):
    write_notebooks(tmp_path, list(catalog))
    for path in tmp_path.glob("*.ipynb"):
        sources(path)
        MetadataValidator().validate_nb(nbformat.read(path, as_version=4))
    results = grade_paths(grader, [tmp_path], list(catalog))
    assert [(r.challenge, r.status) for r in results] == [(c.id, "not_started") for c in catalog]
    start_page = "\n".join(sources(tmp_path / "00_start_here.ipynb"))
    for challenge in catalog:
        assert f"({challenge.stem}.ipynb)" in start_page
        text = "\n".join(sources(tmp_path / f"{challenge.stem}.ipynb"))
        assert all((rule.text in text) == (rule.level == 1) for rule in challenge.rules)
        assert not any(hint in text for hint in challenge.hints_up_to(challenge.last_level))
        own_lines = set(challenge.reference.splitlines()) - set(challenge.starter.splitlines())
        assert [line for line in own_lines if len(line) > 50 and line in text] == []


def test_the_committed_notebooks_are_as_generated(catalog):
    """Only cells that are still as we wrote them are compared, so a learner's work is no fault."""
    stale = []
    for name, fresh in fresh_notebooks(COMMITTED, list(catalog)):
        try:
            cells = json.loads((COMMITTED / f"{name}.ipynb").read_bytes())["cells"]
        except (FileNotFoundError, ValueError):
            continue  # A learner may rename or break theirs; .ci/run holds us to every file.
        wanted = {cell["id"]: source_of(cell) for cell in fresh["cells"]}
        stale += [
            (name, cell["id"])
            for cell in cells
            if cell["metadata"].get(KEY, {}).get("written") == digest(source_of(cell))
            and wanted.get(cell.get("id"), source_of(cell)) != source_of(cell)
        ]
    assert stale == [], "run: drills init notebooks"


def test_a_refresh_renews_the_statement_and_keeps_all_work(path, reworded, catalog):
    fill_in(path, RIGHT)
    note = {"cell_type": "markdown", "id": "mine", "metadata": {}, "source": "größer"}
    edit(path, lambda notebook: notebook["cells"].insert(3, note))
    changes = write_notebooks(path.parent, [reworded, catalog["llm-judge"]])
    assert [p.name for p in changes.added] == ["07_llm_judge.ipynb"]
    assert "Newly worded." in sources(path)[2]
    assert sources(path)[3:5] == ["größer", RIGHT]


def test_a_notebook_that_is_up_to_date_is_not_touched(path, challenge):
    fill_in(path, RIGHT)
    before = path.read_bytes()
    assert write_notebooks(path.parent, [challenge]).refreshed == []
    assert path.read_bytes() == before


def test_work_in_a_locked_cell_is_kept(path, reworded):
    fill_in(path, RIGHT, "check")
    write_notebooks(path.parent, [reworded])
    assert "drills.check" in sources(path)[-2]
    assert sources(path)[-1] == RIGHT


def test_a_notebook_that_lost_its_ids_is_refreshed(path, reworded):
    def as_colab_saves(notebook):
        notebook["nbformat_minor"] = 0
        for cell in notebook["cells"]:
            del cell["id"]

    fill_in(path, RIGHT)
    edit(path, as_colab_saves)
    write_notebooks(path.parent, [reworded])
    assert len(sources(path)) == 6
    assert "Newly worded." in sources(path)[2] and sources(path)[3] == RIGHT


def test_a_deleted_check_comes_back_but_no_starter_over_a_moved_answer(path, challenge):
    moved = {"cell_type": "code", "id": "mine", "metadata": {}, "source": RIGHT, "outputs": []}
    edit(path, lambda n: n.update(cells=[*n["cells"][:3], moved | {"execution_count": None}]))
    write_notebooks(path.parent, [challenge])
    assert sources(path)[3] == RIGHT
    assert "drills.check" in sources(path)[5] and len(sources(path)) == 6


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda text: text[:300], "incomplete"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer"),
        (lambda text: '{"cells": [], "nbformat": 4}', "none of the cells"),
    ],
)
def test_a_file_that_we_do_not_understand_is_left_alone(path, reworded, damage, reason):
    path.write_text(damaged := damage(path.read_text(encoding="utf-8")), encoding="utf-8")
    [(left, why)] = write_notebooks(path.parent, [reworded]).left_alone
    assert left == path and reason in why
    assert path.read_text(encoding="utf-8") == damaged


def test_plain_files(tmp_path, challenge, reworded):
    code, statement = (tmp_path / f"01_tool_dispatcher{suffix}" for suffix in (".py", ".md"))
    write_plain_files(tmp_path, [challenge])
    code.write_text(RIGHT)
    assert write_plain_files(tmp_path, [reworded]).refreshed == [statement]
    statement.write_text(statement.read_text(encoding="utf-8") + "My note", encoding="utf-8")
    assert write_plain_files(tmp_path, [challenge]).left_alone
    assert code.read_text() == RIGHT
    assert statement.read_text(encoding="utf-8").endswith("My note")
