"""A workspace for each test, inside the one JupyterLab and the one browser that they all share."""

import json
import secrets
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from agent_drills.practice.store import store_of
from agent_drills.workspace.scaffold import write_notebooks
from support.jupyter import VIEWPORT, Lab, running_browser, running_lab

# Less than would count as time away.
LONGEST_SILENCE = 90


@dataclass
class Learner:
    lab: Lab
    page: object
    folder: Path
    drills: Callable
    opened: set = field(default_factory=set)

    @property
    def store(self):
        return store_of(self.folder)

    @property
    def record(self):
        return self.store.read()

    def open(self, name="01_tool_dispatcher.ipynb", page=None, app="lab", workbench=True):
        """Waits for the workbench, which needs no kernel. Without it, waits for the kernel.

        Opening a notebook a second time reloads the page.
        """
        page, path = page or self.page, (self.folder / name).relative_to(self.lab.workspace)
        if app == "lab" and path not in self.opened and self.lab.is_on(page, workbench):
            notebook = self.lab.switch_to(page, path.as_posix())
        else:
            notebook = self.lab.open(page, path.as_posix(), app, workbench, wait_for_kernel=False)
        self.opened.add(path)
        if workbench:
            notebook.bench.get_by_role("tabpanel").wait_for()
        else:
            notebook.wait_until_idle()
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


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    """JupyterLab on a fresh workspace: `lab.open(page, "01_tool_dispatcher.ipynb")`."""
    with running_lab(tmp_path_factory.mktemp("lab")) as lab:
        yield lab


@pytest.fixture(scope="package")
def browser(tmp_path_factory):
    # Not for the whole session: Playwright keeps an event loop running in this thread. The profile
    # lasts, since its cache of JupyterLab's compiled scripts saves seconds on every page.
    with running_browser(tmp_path_factory.getbasetemp() / "chromium") as browser:
        yield browser


@pytest.fixture
def page(browser, request):
    """Learners share the first page, since loading JupyterLab takes longer than most tests."""
    before = browser.pages
    yield before[0] if "learner" in request.fixturenames else browser.new_page()
    for opened in set(browser.pages) - set(before):
        opened.close()


@pytest.fixture
def learner(lab, page, catalog, drills):
    folder = lab.workspace / secrets.token_hex(4)
    write_notebooks(folder, list(catalog))
    yield Learner(lab, page, folder, drills)
    for other in set(page.context.pages) - {page}:
        other.close()
    page.unroute_all()
    page.set_viewport_size(VIEWPORT)
    lab.close_everything(page)
    lab.time.reset()
