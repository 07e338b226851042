"""`drills hunt` and `drills quiz`, as a learner runs them."""

import json
import shutil

import nbformat
import pytest

from agent_drills.exercises.hunt import set_hunt
from agent_drills.exercises.hunt.choosing import past_hunts
from agent_drills.practice.store import Store
from agent_drills.workspace.scaffold import write_notebooks, write_plain_files
from support.answers import fill_in
from support.kernels import execute
from support.panels import Browser
from support.practice import has_passed, record_of, workspace_at


@pytest.fixture
def plain(tmp_path, catalog):
    write_plain_files(tmp_path, list(catalog))
    has_passed(Store(tmp_path), "tool-calls")
    return tmp_path


def test_a_hunt_in_plain_files(plain, drills):
    told = drills("hunt", cwd=plain).stdout
    [hunt], [folder] = past_hunts(record_of(plain)), (plain / "hunts").iterdir()
    assert hunt.bug.symptom in told and hunt.bug.name not in told
    assert hunt.bug.symptom in (folder / "README.md").read_text(encoding="utf-8")
    assert drills("check", cwd=folder).returncode == 1

    path = folder / "02_tool_calls.py"
    mark = path.read_text(encoding="utf-8").partition("\n")[0]
    path.write_text(f"{mark}\n{hunt.bug.mended}", encoding="utf-8")
    mended = drills("check", folder)
    assert mended.returncode == 0 and f"The bug: {hunt.bug.name}" in mended.stdout
    assert hunt.bug.name in drills("hunt", "--show", folder).stdout

    status = json.loads(drills("status", "--json", plain).stdout)
    assert [(h["attempts"], h["found"]) for h in status["hunts"]] == [(2, True)]
    assert len(record_of(plain).attempts("tool-calls")) == 1
    assert drills("hunt", cwd=folder).returncode == 0 and len(past_hunts(record_of(plain))) == 2


def test_a_mock_in_plain_files_ends_with_a_hunt(plain, drills):
    drills("mock", plain)
    [hunt], [folder] = past_hunts(record_of(plain)), (plain / "mocks").iterdir()
    assert hunt.bug.symptom in (folder / "02_tool_calls.md").read_text(encoding="utf-8")
    assert drills("check", "2", folder).returncode == 1
    card = drills("mock", "--end", folder).stdout
    assert "tool-calls (bug hunt)" in card and f"The bug: {hunt.bug.name}" in card


def test_a_notebooks_hunt_fails_until_it_is_mended(tmp_path, catalog, drills):
    write_notebooks(tmp_path, list(catalog))
    assert "counts as seeing its reference" in drills("hunt", "1", tmp_path).stdout
    [path] = (tmp_path / "hunts").iterdir()
    assert drills("grade", path).returncode == 1
    fill_in(path, catalog["tool-dispatcher"].reference)
    assert drills("grade", path).returncode == 0
    assert drills("grade", path, "--challenge", "1", "--min-score", "50").returncode == 1


def test_its_check_cell_shows_the_bug_even_after_a_rename(tmp_path, catalog, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    store, challenge = Store(tmp_path), catalog["tool-dispatcher"]
    written, *_ = set_hunt(workspace_at(tmp_path), challenge)
    path = shutil.move(written, written.with_name("mine.ipynb"))
    fill_in(path, challenge.reference)
    *_, check = execute(nbformat.read(path, as_version=4), path.parent).cells
    [hunt] = past_hunts(store.read())
    assert hunt.found and hunt.bug.name in check.outputs[0].data["text/plain"]


def test_the_quiz_keeps_each_rating_and_stops_when_asked(plain, drills):
    first = drills("quiz", plain, input="\n2\nu\n\nnonsense\n3\n\n1\nq\n")
    assert first.returncode == 0 and "2 answers rated" in first.stdout
    assert "1 missed it (12 hours), 2 partly (1 day), 3 knew it (3 days)" in first.stdout
    rated = [note.fields for note in record_of(plain).noted("quiz")]
    assert [fields["rating"] for fields in rated] == ["partly", "undone", "knew", "missed"]

    cut_short = drills("quiz", "2", plain, input="\n")
    assert cut_short.returncode == 0 and "0 answers rated" in cut_short.stdout
    assert rated[0]["question"] not in " ".join(cut_short.stdout.split())
    unpassed = drills("quiz", "chunker", plain)
    assert unpassed.returncode == 2 and "Pass chunker first" in unpassed.stderr


def test_an_authors_broken_files_cost_only_their_hunts_and_questions(plain, catalog, drills):
    own = shutil.copytree(catalog["tool-calls"].folder, plain / "own" / "tool_calls")
    (own / "wrong.toml").write_text("[[wrong", encoding="utf-8")
    (own / "debrief.md").write_text("## Why", encoding="utf-16")
    options = plain, "--challenges", own
    assert "no questions yet" in drills("status", *options).stdout
    assert drills("mock", *options).returncode == 0
    assert "drills audit tool-calls" in drills("hunt", "tool-calls", *options).stderr


def test_a_passed_challenges_panel_offers_a_hunt_in_it(tmp_path, catalog):
    write_notebooks(tmp_path, [catalog["chunker"]])
    browser = Browser(tmp_path, "17_chunker.ipynb")
    assert "Hunt a bug" not in browser.section("verdict").html
    has_passed(Store(tmp_path), "chunker")
    assert "Hunt a bug" in browser.section("verdict").html
    opened = browser.ask("hunt.set", value="chunker").open
    assert opened.startswith("hunts/chunker_") and (tmp_path / opened).is_file()
