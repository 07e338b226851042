"""The files of results: edits are kept, a stopped run leaves all old or all new, and runs queue."""

import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from agent_drills.course.keeping import folder as folders
from agent_drills.course.keeping.folder import open_folder
from support.classes import RIGHT, WRONG, column, drills_in, write_folder

pytestmark = pytest.mark.usefixtures("checked")

COURSE = "format = 1\n[assignments.week1]\nchallenges = { tool-dispatcher = 12 }\n"
REGRADE = "grade --class late --assignment week1"


@pytest.fixture
def week(tmp_path, checked):
    files = {"first/s1.py": WRONG, "first/s2.py": WRONG, "late/s1.py": RIGHT}
    write_folder(tmp_path, files | {"course.toml": COURSE})
    drills_in(tmp_path, "grade --class first --assignment week1")
    return tmp_path / "results/week1"


def edit(path):
    edited = path.read_bytes() + b"the instructor's own"
    path.write_bytes(edited)
    return edited


def test_an_edited_file_is_kept_and_stays_in_place_while_nothing_in_it_changes(week, tmp_path):
    names = ["grades.csv", "feedback/s1.html", "feedback/s2.html"]
    edited = {name: edit(week / name) for name in names}
    done = drills_in(tmp_path, REGRADE)
    [kept] = (week / "kept").iterdir()
    assert f"{kept.relative_to(tmp_path)}: grades.csv, feedback/s1.html." in done.stderr
    assert [(kept / name).read_bytes() for name in names[:2]] == [edited[n] for n in names[:2]]
    assert column(week / "grades.csv", "total")["s1"] == "100"
    assert (week / names[2]).read_bytes() == edited[names[2]]

    again = edit(week / "grades.csv")
    drills_in(tmp_path, "grade --assignment week1 --withdraw first")
    contents = [path.read_bytes() for path in (week / "kept").rglob("*.*")]
    assert sorted(contents) == sorted([again, *edited.values()])


def test_an_edited_term_is_kept(week, tmp_path):
    drills_in(tmp_path, "course term")
    edited = edit(tmp_path / "results/term.csv")
    drills_in(tmp_path, REGRADE)
    assert [path.read_bytes() for path in tmp_path.glob("results/kept/*/term.csv")] == [edited]
    assert column(tmp_path / "results/term.csv", "week1")["s1"] == "12"


def test_a_file_that_is_open_elsewhere_stops_the_run_with_all_as_it_was(
    week, tmp_path, monkeypatch
):
    before, replace = visible(week), Path.replace

    def as_on_windows(path, target):
        if path == Path("results/week1/index.html"):
            raise PermissionError(13, "The file is in use", str(path))
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert "index.html: The file is in use" in drills_in(tmp_path, REGRADE).stderr
    assert visible(week) == before
    drills_in(tmp_path, "course term")
    assert column(tmp_path / "results/term.csv", "week1")["s1"] == "10"


def visible(folder):
    files = (p for p in folder.rglob("*") if p.is_file() and "sqlite3" not in str(p))
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in files}


def publish(path, text):
    with open_folder(path) as folder:
        draft = folder.new_draft()
        write_folder(draft.path, {"a.csv": text, "b/c.html": text, f"{text}.html": text})
        folder.store.set_note("grade", str, text)
        draft.publish()


KILLED = """
import os, sys
from itertools import count
from pathlib import Path
from agent_drills.course.keeping.folder import open_folder

steps = count()
def before_a_step(event, arguments):
    if event in ("os.rename", "os.remove", "os.rmdir") and next(steps) == int(sys.argv[2]):
        os._exit(9)

with open_folder(Path(sys.argv[1])) as folder:
    draft = folder.new_draft()
    (draft.path / "b").mkdir()
    for name in ("a.csv", "b/c.html", "new.html"):
        (draft.path / name).write_text("new")
    folder.store.set_note("grade", str, "new")
    sys.addaudithook(before_a_step)
    draft.publish()
"""


def interrupted(path, step, monkeypatch):
    steps, move = count(), folders._move

    def stopping(*arguments):
        if next(steps) == step:
            raise KeyboardInterrupt
        move(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folders, "_move", stopping)
        publish(path, "new")


def killed(path, step, monkeypatch):
    assert subprocess.run([sys.executable, "-c", KILLED, path, str(step)]).returncode == 9
    assert not {b"old", b"new"} <= set(visible(path).values())
    with open_folder(path):
        pass


@pytest.mark.parametrize("stop", [interrupted, killed])
def test_a_run_that_stops_at_any_step_leaves_all_old_or_all_new(stop, tmp_path, monkeypatch):
    outcomes = set()
    for step in range(7):
        publish(path := tmp_path / str(step), "old")
        (path / "a.csv").write_text("edited")
        stop(path, step, monkeypatch)
        files = {"kept" if "kept" in name else name: text for name, text in visible(path).items()}
        with open_folder(path) as folder:
            outcomes.add(grade := folder.store.note("grade", str))
        old = {"a.csv": b"edited", "b/c.html": b"old", "old.html": b"old"}
        new = {"a.csv": b"new", "b/c.html": b"new", "new.html": b"new", "kept": b"edited"}
        assert files == {"old": old, "new": new}[grade]
        assert not list(path.glob(".*"))
    assert outcomes == {"old", "new"}


def test_a_second_run_at_once_waits_and_adds_its_own(week, tmp_path):
    command = [sys.executable, "-m", "agent_drills", *REGRADE.split()]
    with open_folder(week) as folder:
        folder.store.commit()
        other = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True)
        assert "Waiting for another run" in other.stderr.readline()
    other.communicate(timeout=120)
    assert column(week / "grades.csv", "total") == {"s1": "100", "s2": "83.3"}
