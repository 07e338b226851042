"""A new kind of exercise is one folder, and nothing else knows a kind by name."""

import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from agent_drills import exercises
from agent_drills.exercises.kind import kinds
from agent_drills.workspace.scaffold import write_notebooks, write_plain_files
from support.answers import RIGHT, fill_in
from support.kernels import execute
from support.panels import Browser, verdict_in
from support.practice import record_of

GOLF = '''
"""Golf: pass a challenge in few lines."""

from dataclasses import replace

from agent_drills.exercises.kind import Kind, Summary
from agent_drills.exercises.one_off import OneOff
from agent_drills.exercises.question import Question
from agent_drills.views.blocks import Button, Text
from agent_drills.workspace.calls import Setting


class GolfSetting(Setting):
    functions = ("Golf",)

    challenge: str


class Hole(Question):
    mark = "golf"

    def verdict(self, check):
        verdict = super().verdict(check)
        strokes = Text(f"{len(check.code.splitlines())} strokes <&>")
        return replace(verdict, view=[*verdict.view, strokes])


class Golf(OneOff):
    kind = "golf"
    call_type = GolfSetting

    def ask(self):
        return [Hole(self.workspace.catalog[self.call.challenge])]


class Golfing(Kind):
    exercise = Golf

    def summary(self, workspace, progress):
        rounds = workspace.store.record.rounds.values()
        holes = sum(one.passed for one in rounds if one.subject.startswith("golf_"))
        return Summary(line=f"Golf: {holes} holed.", json={"golf": holes})

    def offer(self, challenge):
        return Button("Play golf", "golf.set", challenge.id)

    def act(self, workspace, action, value):
        return Golf.write(workspace, "golf", challenge=value)


KIND = Golfing()
'''
COMMAND = """
import click

from agent_drills.cli.workspace import open_workspace
from agent_drills.exercises.golf import Golf


@click.command()
def golf():
    click.echo(Golf.write(open_workspace(None, ()), "golf", plain=True, challenge="1"))
"""


@pytest.fixture
def with_golf(tmp_path_factory, monkeypatch):
    """As if the folder lay beside the others: here, and in each process that is started."""
    root = tmp_path_factory.mktemp("kinds")
    (root / "golf").mkdir()
    (root / "golf" / "__init__.py").write_text(GOLF)
    (root / "golf" / "command.py").write_text(COMMAND)
    (root / "sitecustomize.py").write_text(
        f"from agent_drills import exercises\nexercises.__path__.append({str(root)!r})"
    )
    monkeypatch.setenv("PYTHONPATH", str(root))
    monkeypatch.setenv("IPYTHONDIR", str(root / ".ipython"))
    monkeypatch.setattr(exercises, "__path__", [*exercises.__path__, str(root)])
    kinds.cache_clear()
    yield
    kinds.cache_clear()


def test_a_new_kind_in_the_panel_and_the_cells(with_golf, tmp_path, catalog):
    write_notebooks(tmp_path, [catalog["tool-dispatcher"]])
    browser = Browser(tmp_path)
    browser.ask("check", answer=RIGHT)
    assert "Play golf" in browser.section("verdict").html
    browser.path = browser.ask("golf.set", value="tool-dispatcher").open
    assert browser.type(RIGHT).view.timer.running
    reply = browser.ask("check")
    assert "29 strokes &lt;&amp;&gt;" in verdict_in(reply).html
    assert (reply.view.timer.state, reply.view.timer.running) == ("passed", False)
    assert len(record_of(tmp_path).attempts()) == 1
    assert "Golf: 1 holed." in browser.ask("view", "00_start_here.ipynb").view.sections[0].html

    fill_in(path := tmp_path / browser.path, RIGHT)
    *_, check = execute(nbformat.read(path, as_version=4), path.parent).cells
    assert "29 strokes <&>" in check.outputs[0].data["text/plain"]


def test_a_new_kind_in_a_terminal(with_golf, tmp_path, catalog, drills):
    write_plain_files(tmp_path, list(catalog))
    folder = tmp_path / drills("golf", cwd=tmp_path).stdout.strip()
    with (folder / "01_tool_dispatcher.py").open("a") as file:
        file.write(RIGHT)
    checked = drills("check", cwd=folder)
    assert checked.returncode == 0 and "strokes <&>" in checked.stdout
    status = drills("status", cwd=tmp_path).stdout
    assert "Golf: 1 holed." in status and "0 of 28 passed" in status
    assert "Left out: 1 file" in drills("grade", tmp_path).stderr


def test_nothing_else_imports_a_kind():
    root = Path(exercises.__file__).parents[1]
    importing = re.compile(rf"from agent_drills\.exercises(\.| import )({'|'.join(kinds())})\b")
    shared = [p for p in root.rglob("*.py") if p.parts[len(root.parts)] != "exercises"]
    shared += (root / "exercises").glob("*.py")
    assert [p for p in shared if importing.search(p.read_text(encoding="utf-8"))] == []


def test_the_panel_can_be_imported_where_there_is_no_process_or_thread():
    code = """
import sys, threading
sys.modules.update(psutil=None, resource=None, watchfiles=None)
threading.Thread.start = None
from agent_drills.exercises.kind import kinds
import agent_drills.panel.panel
kinds()
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
