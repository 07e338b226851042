"""A workspace for each test, inside the one JupyterLab that they all share."""

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest

from agent_drills.practice.store import store_of
from agent_drills.workspace.scaffold import write_notebooks
from support.jupyter import Lab

# Less than would count as time away.
LONGEST_SILENCE = 90


@dataclass
class Learner:
    lab: Lab
    page: object
    folder: Path
    drills: Callable

    @property
    def store(self):
        return store_of(self.folder)

    @property
    def record(self):
        return self.store.read()

    def open(self, name="01_tool_dispatcher.ipynb", page=None, app="lab", workbench=True):
        """Waits for the workbench, which needs no kernel. Without it, waits for the kernel."""
        path = (self.folder / name).relative_to(self.lab.workspace).as_posix()
        notebook = self.lab.open(page or self.page, path, app, workbench, not workbench)
        if workbench:
            notebook.bench.get_by_role("tabpanel").wait_for()
        return notebook

    def works(self, notebook, seconds):
        """This much time passes, with the learner at the workbench."""
        notebook.settle()
        for done in range(0, seconds, LONGEST_SILENCE):
            self.lab.time.passes(min(LONGEST_SILENCE, seconds - done))
            notebook.settle()

    def standing(self, challenge_id="tool-dispatcher"):
        """As `drills status --json` has it."""
        status = json.loads(self.drills("status", self.folder, "--json").stdout)
        return next(entry for entry in status["challenges"] if entry["id"] == challenge_id)


@pytest.fixture
def learner(lab, page, catalog, drills):
    folder = lab.workspace / secrets.token_hex(4)
    write_notebooks(folder, list(catalog))
    yield Learner(lab, page, folder, drills)
    lab.end_sessions(page)
    lab.time.reset()
