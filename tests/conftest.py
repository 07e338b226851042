"""Fixtures that tests of every area use."""

import os
import subprocess
import sys

import pytest

from agent_drills.grading.challenge import load_catalog
from agent_drills.grading.grader import Grader
from support.jupyter import running_browser, running_lab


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


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """JupyterLab on a fresh workspace: `lab.open(page, "01_tool_dispatcher.ipynb")`."""
    with running_lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    # Not for the whole session: Playwright keeps an event loop running in this thread. The profile
    # lasts, since its cache of JupyterLab's compiled scripts saves seconds on every page.
    with running_browser(tmp_path_factory.getbasetemp() / "chromium") as browser:
        yield browser


@pytest.fixture
def page(browser):
    browser.clear_cookies()
    before = browser.pages
    yield browser.new_page()
    for opened in set(browser.pages) - set(before):
        opened.close()
