"""A workspace as format 1 stored it, with a model-written answer. Never regenerate its files."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import nbformat

from agent_drills.practice.store import Store
from agent_drills.workspace.scaffold import write_notebooks
from support.answers import LOSES_ZERO, RIGHT
from support.kernels import execute

STORED = Path(__file__).with_name("format_1")


def test_it_opens_whole(tmp_path, catalog, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    path = Path(shutil.copy(STORED / "01_tool_dispatcher.ipynb", tmp_path))
    store = Store(tmp_path)
    store.path.parent.mkdir()
    with closing(sqlite3.connect(store.path)) as database:
        database.executescript((STORED / "progress.sql").read_text(encoding="utf-8"))

    assert [(a.code, a.seconds, a.hints, a.missed) for a in store.read().attempts()] == [
        (LOSES_ZERO, 300, 0, ("result",)),
        (RIGHT, 420, 1, ()),
    ]
    *_, check = execute(nbformat.read(path, as_version=4), tmp_path).cells
    *_, panel, points = (output.data["text/plain"] for output in check.outputs)
    assert panel.startswith("Time 7:00") and "1 of 4 hints" in panel
    assert points == "100.0"

    round_ = store.read().round_of("tool-dispatcher")
    assert (round_.hints, round_.ended, round_.seconds) == ({1: 1}, False, 420)

    assert write_notebooks(tmp_path, list(catalog)).left_alone == []
    assert RIGHT in [cell.source for cell in nbformat.read(path, as_version=4).cells]
