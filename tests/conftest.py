"""Fixtures that tests of every area use."""

import os
import signal
import subprocess
import sys

import pytest

from agent_drills.grading.challenge import load_catalog
from agent_drills.grading.grader import Grader


@pytest.fixture(scope="session", autouse=True)
def _no_real_services(tmp_path_factory):
    ours = ("DRILLS_API_KEY", "DRILLS_PRICES")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("ANTHROPIC_", "OPENAI_", "BRAVE_", "LANGSMITH_", "GITHUB_", *ours)):
                patch.delenv(name)
        patch.setenv("DRILLS_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_works():
    """A shell's `make test &` ignores it, as would every process that a test starts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def catalog():
    return load_catalog()


@pytest.fixture(scope="session")
def grader():
    with Grader() as grader:
        yield grader


@pytest.fixture(scope="session")
def drills(tmp_path_factory):
    """Runs the command: `drills("grade", path, cwd=..., env=..., input=...)`."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "agent_drills", *map(str, arguments)]
        options.setdefault("cwd", tmp_path_factory.getbasetemp())  # Never a learner's workspace.
        options["env"] = os.environ | {"PYTHONUTF8": "1"} | options.get("env", {})
        return subprocess.run(command, capture_output=True, encoding="utf-8", **options)

    return run
