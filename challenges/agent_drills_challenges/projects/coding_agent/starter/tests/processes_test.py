"""Tests with real processes. `drills` can start none, and leaves a file of this name alone."""

import sys
import time

import pytest

pytestmark = pytest.mark.skipif(sys.platform in ("win32", "emscripten"), reason="needs a Unix")


def test_4_a_command_reports_its_output_and_exit_code(coder, needs):
    needs("coder.shell", "shell_tool")
    model = coder(("shell", {"command": "echo oops >&2; exit 3"}), "Done.", options="--yes")
    assert model.last_seen.startswith("Exit code: 3")
    assert "oops" in model.last_seen


def test_4_the_time_limit_stops_the_children_too(coder, needs, tmp_path):
    needs("coder.shell", "shell_tool")
    command = "(sleep 0.4; touch survived) & wait"
    model = coder(("shell", {"command": command}), "Done.", options="--yes --timeout 0.1")
    time.sleep(0.5)
    assert model.last_seen.startswith("Error")
    assert not (tmp_path / "survived").exists()
