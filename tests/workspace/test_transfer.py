"""Export and Import: nothing is overwritten, a second time adds nothing, and no time is made up."""

import shutil
from zipfile import ZipFile

import pytest

from agent_drills.errors import DrillsError
from agent_drills.practice import events
from agent_drills.practice.sitting import Sitting
from agent_drills.workspace.merge import read_notebook
from agent_drills.workspace.scaffold import write_notebooks
from agent_drills.workspace.transfer import export, take_in
from support.answers import LOSES_ZERO, RIGHT, fill_in
from support.classes import write_zip
from support.practice import let_time_pass, workspace_at

NAME, ID = "01_tool_dispatcher.ipynb", "tool-dispatcher"


@pytest.fixture
def places(tmp_path, catalog):
    for name in ("here", "there"):
        write_notebooks(tmp_path / name, [catalog[ID]])
    return workspace_at(tmp_path / "here"), workspace_at(tmp_path / "there")


def work(workspace, code, seconds):
    sitting = Sitting(workspace.store, ID)
    sitting.start_clock()
    sitting.type_in(ID)
    let_time_pass(workspace.store, ID, seconds)
    sitting.add(events.Checked(ID, code, "passed" if code == RIGHT else "failed"), events.Paused())
    fill_in(workspace.folder / NAME, code)


def carry(source, target):
    export(source, path := source.folder.with_suffix(".zip"))
    return take_in(target, path)


def history(workspace):
    attempts = workspace.store.read().attempts()
    return [(a.status, a.seconds and round(a.seconds, -1)) for a in attempts]


def test_work_takes_the_place_of_a_starter_once(places):
    here, there = places
    work(there, RIGHT, 60)
    assert carry(there, here).startswith("1 file added")
    assert read_notebook(here.folder / NAME) == read_notebook(there.folder / NAME)
    assert carry(there, here).endswith("here already. It had no new progress.")
    assert history(here) == [("passed", 60)]


def test_a_starter_does_not_come_back_over_work(places):
    here, there = places
    work(here, RIGHT, 60)
    before = {path: path.read_bytes() for path in here.folder.glob("*.ipynb")}
    carry(there, here)
    assert {path: path.read_bytes() for path in here.folder.glob("*.ipynb")} == before


def test_work_in_both_places_is_kept_with_its_own_times(places):
    here, there = places
    work(here, LOSES_ZERO, 30)
    work(there, RIGHT, 60)
    mine = (here.folder / NAME).read_bytes()
    for _ in range(2):
        carry(there, here)
        assert history(here) == [("failed", 30), ("passed", 60)]
    assert (here.folder / NAME).read_bytes() == mine
    [copy] = here.folder.glob("*imported*")
    assert copy.name == "01_tool_dispatcher (imported).ipynb"
    assert round(Sitting(here.store, ID).seconds, -1) == 30


def test_a_round_that_went_on_in_both_places_gives_the_other_no_time(places):
    here, there = places
    work(here, LOSES_ZERO, 30)
    carry(here, there)
    work(here, LOSES_ZERO + "#", 30)
    work(there, RIGHT, 60)
    carry(there, here)
    assert history(here) == [("failed", 30), ("failed", 60), ("passed", None)]


def test_a_zip_of_the_folder_itself_is_read_and_no_file_lands_outside(places, tmp_path):
    here, there = places
    work(there, RIGHT, 60)
    path = shutil.make_archive(tmp_path / "by hand", "zip", tmp_path, "there")
    with ZipFile(path, "a") as archive:
        archive.writestr("there/../../escaped.txt", "x")
        archive.writestr(f"__MACOSX/._{NAME}", "x")
    take_in(here, path)
    assert history(here) == [("passed", 60)]
    assert not list(tmp_path.parent.rglob("escaped.txt"))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (None, "no zip file"),
        ({"a.txt": b"x"}, "holds no notebook"),
        ({"a.ipynb": b"{}", ".drills/progress.sqlite3": b"x" * 200}, "in the zip is damaged"),
    ],
)
def test_a_bad_zip_changes_nothing(places, tmp_path, files, cause):
    here, _ = places
    before, path = set(here.folder.rglob("*")), tmp_path / "bad.zip"
    write_zip(path, files) if files else path.write_text("text")
    with pytest.raises(DrillsError, match=cause):
        take_in(here, path)
    assert set(here.folder.rglob("*")) == before
