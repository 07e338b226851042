"""The record in a real SQLite file: shared, out of reach, and as each release left it."""

import json
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from agent_drills.exercises.overview import Overview
from agent_drills.practice import events
from agent_drills.practice.sitting import Sitting
from agent_drills.practice.store import Store, StoreError
from agent_drills.workspace.scaffold import write_plain_files
from support.answers import LOSES_ZERO, RIGHT, on_unknown_tool
from support.practice import check, drill_in, workspace_at

STORED = Path(__file__).with_name("format_1")
"""By the second release, with model-written answers. Never regenerate these files."""
STORED_AT = 1798001625
WRITER = """
import pathlib, sys
from agent_drills.practice import events
from agent_drills.practice.sitting import Sitting
from agent_drills.practice.store import Store
sitting = Sitting(Store(pathlib.Path(sys.argv[1])), "a")
print(flush=True)
input()
for n in range(20):
    sitting.add(events.Checked("a", "code", "failed"))
sitting.store.read()
"""


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


@pytest.fixture
def old(store):
    store.path.parent.mkdir()
    with closing(sqlite3.connect(store.path)) as database:
        database.executescript((STORED / "progress.sql").read_text(encoding="utf-8"))
    return store


def dump(store):
    with closing(sqlite3.connect(store.path)) as database:
        return [*database.iterdump(), database.execute("PRAGMA user_version").fetchone()]


@pytest.mark.parametrize("file", ["store", "old"])
def test_two_processes_write_at_once(tmp_path, request, file):
    store = request.getfixturevalue(file)
    before = store.read().attempts()
    command, pipe = [sys.executable, "-c", WRITER, tmp_path], subprocess.PIPE
    writers = [subprocess.Popen(command, stdin=pipe, stdout=pipe, bufsize=0) for _ in range(2)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
    for writer in writers:
        writer.communicate()
    assert [writer.returncode for writer in writers] == [0, 0]
    record = store.read()
    assert record.attempts() == [*before, *record.round_of("a").attempts]
    assert len(record.round_of("a").attempts) == 40


def test_two_sittings_lose_none_of_each_others_news(tmp_path, store):
    one, two = (Sitting(Store(tmp_path), "a") for _ in range(2))
    one.start_clock()
    two.add(events.Hinted(1, 1))
    one.add(events.Revealed())
    merged = store.read().round_of("a")
    assert (merged.running, merged.hints, merged.saw_reference) == (True, {1: 1}, True)


@pytest.mark.parametrize(
    ("statement", "cause"), [("BEGIN EXCLUSIVE", "locked"), ("PRAGMA user_version = 3", "newer")]
)
def test_a_pass_waits_for_the_database(tmp_path, store, statement, cause):
    drill = drill_in(tmp_path)
    drill.open_hint()
    with closing(sqlite3.connect(store.path)) as other:
        other.execute(statement)
        assert check(drill, RIGHT).result.status == drill.state == "passed"
        assert cause in drill.sitting.store.trouble
        other.execute("PRAGMA user_version = 2")
    assert store.read().attempts() == []
    drill_in(tmp_path, "chunker")  # Any use of the workspace.
    assert [(a.status, a.hints) for a in store.read().attempts()] == [("passed", 1)]


def test_a_command_waits_out_a_lock(tmp_path, store, catalog):
    write_plain_files(tmp_path, list(catalog))
    (tmp_path / "01_tool_dispatcher.py").write_text(RIGHT)
    Sitting(store, "a").start_clock()
    command = [sys.executable, "-u", "-m", "agent_drills", "check", tmp_path]
    with closing(sqlite3.connect(store.path, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
            assert any(b"passed" in line for line in run.stdout)
            threading.Timer(0.5, other.rollback).start()
    assert [attempt.status for attempt in store.read().attempts()] == ["passed"]


def test_a_workspace_that_cannot_be_written(tmp_path, store):
    (tmp_path / ".drills").touch()
    Sitting(store, "a").start_clock()
    assert "cannot be used" in store.trouble and store.record.round_of("a").running


def test_a_file_that_is_moved_away_or_put_back(tmp_path, store):
    Sitting(store, "a").add(events.Revealed())
    kept = store.path.rename(tmp_path / "kept")
    Sitting(Store(tmp_path), "b").add(events.Revealed(), events.Revealed())
    assert list(store.read().rounds) == ["b"]
    kept.replace(store.path)
    assert list(store.read().rounds) == ["a"]


def test_any_text_in_a_verdict_is_kept(tmp_path):
    drill = drill_in(tmp_path)
    result = check(drill, on_unknown_tool(r"raise ValueError('\ud800 \x00 é')")).result
    assert not drill.sitting.store.trouble
    assert drill.last_check(drill.questions[0]).result == result


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_ignores_it(tmp_path, store):
    Sitting(store, "a").start_clock()
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path) == b""


def test_looking_changes_no_old_file_and_migrating_changes_nothing_in_it(tmp_path, old):
    file, before = old.path.read_bytes(), old.read()
    assert old.path.read_bytes() == file
    old.add("new", "new", events.Revealed())
    after = Store(tmp_path).read()
    assert dump(old)[-1] == (2,) and after.notes == before.notes
    assert {**before.rounds, "new": after.rounds["new"]} == after.rounds


def test_a_migration_that_fails_leaves_the_file_as_it_was(old):
    before = dump(old)
    old.add("a", None, events.Revealed())  # The last row cannot be inserted.
    with pytest.raises(StoreError):
        old.read()
    assert dump(old) == before


def test_status_says_what_the_second_release_said(tmp_path, old, monkeypatch):
    monkeypatch.setattr("time.time", lambda: STORED_AT)
    old.add("new", "new", events.Revealed())
    status = Overview(workspace_at(tmp_path)).as_json()
    status["challenges"] = [one for one in status["challenges"] if one["attempts"]]
    assert [hunt.pop("gave_up") for hunt in status["hunts"]] == [False, True, False]
    assert status.pop("route")["id"] == "two-weeks"
    assert not status.pop("tests") and not any(one["passed"] for one in status.pop("projects"))
    assert status == json.loads((STORED / "status.json").read_text(encoding="utf-8"))


def test_the_second_releases_rounds_go_on(old):
    record, later = old.read(), events.Moment(STORED_AT + 600)
    first, passed, kept, _ = record.attempts("tool-dispatcher")
    assert (first.code, first.seconds, first.missed) == (LOSES_ZERO, 300, ("result",))
    assert (passed.seconds, passed.hints, kept.status) == (420, 1, "kept")
    again = record.round_of("tool-dispatcher")
    assert (again.clock(later), again.saw_reference, again.attempts) == (50, True, [])
    assert record.rounds[passed.round].hints == {1: 1}

    levels = record.round_of("memory-store")  # Its clock was left running.
    assert (levels.hints, levels.clock(later)) == ({1: 1, 2: 2}, 200)
    assert levels.time_on("memory-store") is None

    ended, running = (record.round_of(f"mock_2026-12-23_0{n}0000") for n in (6, 7))
    assert (ended.ended, ended.clock(later)) == (True, 520)
    assert ended.spent == {"memory-store": 400, "tool-dispatcher": 100}
    assert (running.clock(later), running.time_on("tool-dispatcher")) == (851, 240)
