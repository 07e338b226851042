"""Practice in an editor: `drills check`, `watch`, levels, and a mock interview of plain files."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from agent_drills.cli import editor
from agent_drills.errors import DrillsError, MachineError
from agent_drills.exercises.challenge import command as commands
from agent_drills.exercises.mock import command as mocks
from agent_drills.grading.grader import Grader
from agent_drills.workspace.scaffold import write_notebooks, write_plain_files
from support.answers import LOSES_ZERO, RIGHT, fill_in
from support.practice import LEVEL_ONE, record_of

FIRST = "01_tool_dispatcher.py"


@pytest.fixture
def folder(tmp_path, catalog, monkeypatch):
    write_plain_files(tmp_path, list(catalog))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(command, *arguments):
    return CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)


@contextmanager
def watching(folder, *arguments):
    """Gives a function that reads the output up to a text."""
    with subprocess.Popen(
        [sys.executable, "-m", "agent_drills", "watch", *arguments],
        cwd=folder,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as watch:

        def read_until(text):
            lines = []
            for line in watch.stdout:
                lines.append(line)
                if text in line:
                    return "".join(lines)
            pytest.fail(f"{text!r} never came after {lines}")

        try:
            yield read_until
        finally:
            watch.send_signal(signal.SIGINT)
            watch.communicate()
    assert watch.returncode == 0


def test_check_grades_once_and_records(folder, catalog):
    nothing = run(editor.check)
    assert nothing.exit_code == 1 and "no answer to any challenge" in nothing.output
    (folder / FIRST).write_text(LOSES_ZERO)
    (folder / "02_tool_calls.py").write_text(catalog["tool-calls"].reference, encoding="utf-8")
    assert run(editor.check, 2).exit_code == 0
    changed = run(editor.check, folder)
    assert changed.exit_code == 1 and "tool-calls" not in changed.output
    assert [(a.challenge, a.status) for a in record_of(folder).attempts()] == [
        ("tool-calls", "passed"),
        ("tool-dispatcher", "failed"),
    ]


def test_check_reads_a_notebook_and_names_one_that_it_cannot_read(folder, catalog):
    write_notebooks(folder, [catalog["tool-dispatcher"]])
    fill_in(folder / "01_tool_dispatcher.ipynb", RIGHT)
    assert run(editor.check, "tool-dispatcher").exit_code == 0
    (folder / "01_tool_dispatcher.ipynb").write_text("{")
    broken = run(editor.check, "01")
    assert broken.exit_code == 1 and "incomplete" in broken.output


def test_a_fault_of_the_machine_records_nothing(folder, monkeypatch):
    def fail(*_):
        raise MachineError("The disk is full.")

    (folder / FIRST).write_text(RIGHT)
    monkeypatch.setattr(Grader, "grade", fail)
    with pytest.raises(MachineError):
        run(editor.check)
    assert record_of(folder).attempts() == []


def test_every_command_takes_a_number(folder):
    (folder / FIRST).write_text(RIGHT)
    assert "Hint 1 of 4" in run(commands.hint, 1).output
    assert "class ToolDispatcher" in run(commands.solution, 1).output
    round_ = record_of(folder).round_of("tool-dispatcher")
    assert (round_.hints, round_.saw_reference) == ({1: 1}, True)
    assert "drills history tool-dispatcher" in run(commands.reset, 1).output
    assert run(commands.history, 1, "--show", 1).output == RIGHT


def test_a_handout_prints_no_reference(tmp_path, catalog, monkeypatch):
    write_notebooks(tmp_path, [catalog["tool-dispatcher"]], course=True)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(DrillsError, match="shows no reference"):
        run(commands.solution, 1)


def test_a_level_is_written_out_once_the_one_before_has_passed(folder, catalog):
    challenge = catalog["memory-store"]
    assert "ranking" not in (folder / f"{challenge.stem}.md").read_text(encoding="utf-8")
    (folder / f"{challenge.stem}.py").write_text(LEVEL_ONE)
    opened = run(editor.check)
    assert opened.exit_code == 1 and "Level 1 of 4 passed" in opened.output
    [written] = folder.glob("*_level_*")
    assert "ranking" in written.read_text(encoding="utf-8") and written.name in opened.output
    again = run(editor.check).output
    assert "3 of 5 core rules" in again and "expiry" not in again
    assert challenge.levels[1].hints[0] in run(commands.hint, challenge.id).output
    assert "expiry" not in run(commands.history, challenge.id).output


@pytest.mark.skipif(os.name == "nt", reason="sends Ctrl-C")
def test_watch_begins_with_what_changed_and_checks_each_save(folder, catalog):
    (folder / "02_tool_calls.py").write_text(catalog["tool-calls"].reference, encoding="utf-8")
    run(editor.check)
    (folder / FIRST).write_text(LOSES_ZERO)
    with watching(folder, "--start", "1") as read_until:
        opening = read_until("Watching")
        assert "treated as no result" in opening and "tool-calls" not in opening
        run(commands.hint, "tool-dispatcher")
        (folder / FIRST).write_text(RIGHT)
        read_until("✓ passed")
    first, *_, last = record_of(folder).attempts("tool-dispatcher")
    assert (first.missed, last.status, last.hints) == (("result",), "passed", 1)
    assert last.seconds is None  # Most of it was written before the clock ran.


@pytest.mark.skipif(os.name == "nt", reason="sends Ctrl-C")
def test_watch_times_what_is_written_while_it_watches(folder):
    with watching(folder, "--start", "1") as read_until:
        read_until("Watching")
        (folder / FIRST).write_text(LOSES_ZERO)
        read_until("Watching")
    round_ = record_of(folder).round_of("tool-dispatcher")
    assert not round_.running and 0 < round_.attempts[-1].seconds <= round_.seconds


@pytest.mark.skipif(os.name == "nt", reason="sends Ctrl-C")
def test_a_mock_interview_is_plain_files(folder):
    assert "drills watch" in run(mocks.mock, "--minutes", 30).output
    [mock] = (folder / "mocks").iterdir()
    assert {path.suffix for path in mock.iterdir()} == {".md", ".py", ".toml"}
    assert "Stretch" not in (mock / "01_tool_dispatcher.md").read_text(encoding="utf-8")
    with watching(mock) as read_until:
        read_until("Watching")
        (mock / FIRST).write_text(RIGHT)
        assert "The interviewer asks" in read_until("limit 30:00")
    assert record_of(folder).round_of(mock.name).running
    card = run(mocks.mock, "--end").output
    assert card.startswith("✗ 1 of 2 passed")
    (mock / FIRST).write_text(LOSES_ZERO)
    assert "interview is over" in run(editor.check, 1, mock).output
    assert run(mocks.mock, "--end", mock).output == card
