"""Progress in a real SQLite file, shared between processes, and when it cannot be used."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from agent_drills.grading.answers import answer_from_code
from agent_drills.practice.records import Attempt, Clock
from agent_drills.practice.sitting import Sitting
from agent_drills.practice.store import Store
from support.answers import RIGHT

WRITER = """
import pathlib, sys
from agent_drills.practice.records import Attempt
from agent_drills.practice.store import Store
store = Store(pathlib.Path(sys.argv[1]))
input()
for n in range(20):
    store.add(Attempt(store.present_round("a").id, "a", n, "failed", "code"))
"""


def test_two_processes_write_at_once(tmp_path):
    command = [sys.executable, "-c", WRITER, tmp_path]
    writers = [subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0) for _ in range(2)]
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0, 0]
    attempts = Store(tmp_path).attempts()
    assert len(attempts) == 40
    assert len({attempt.round for attempt in attempts}) == 1


def test_two_sittings_lose_none_of_each_others_news(tmp_path):
    one, two = (Sitting(Store(tmp_path), "a") for _ in range(2))
    one.set_clock(Clock(5, True, changed_at=10))
    two.open_hint()
    one.see_reference()
    merged = Store(tmp_path).present_round("a")
    assert (merged.clock.read(now=12), merged.hints, merged.saw_reference) == (7, 1, True)


@pytest.mark.parametrize(
    ("statement", "cause"), [("BEGIN EXCLUSIVE", "locked"), ("PRAGMA user_version = 2", "newer")]
)
def test_a_check_goes_on_without_the_database(tmp_path, grader, catalog, statement, cause):
    store = Store(tmp_path)
    store.present_round("tool-dispatcher")
    with closing(sqlite3.connect(store.path)) as other:
        other.execute(statement)
        sitting = Sitting(store, "tool-dispatcher")
        result = sitting.check(grader, answer_from_code(catalog["tool-dispatcher"], RIGHT))
    assert result.status == "passed" and sitting.passed
    assert cause in sitting.trouble


def test_a_workspace_that_cannot_be_written(tmp_path):
    (tmp_path / ".drills").touch()
    assert "cannot be used" in Sitting(Store(tmp_path), "a").trouble


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_git_ignores_it(tmp_path):
    Store(tmp_path).add(Attempt("r", "a", 0, "failed", "code"))
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=tmp_path) == b""
