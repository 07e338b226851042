"""A real JupyterLab, started by `drills lab`, and a real Chromium to use it with."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import pytest

from agent_drills.basics.files import write_atomically
from support.kernels import TRANSPORT, socket_folder

PATIENCE_MS = 60_000
VIEWPORT = {"width": 1280, "height": 900}
KERNEL_STATE = """() => {
    const widget = window.jupyterapp?.shell.currentWidget;
    const kernel = widget?.sessionContext?.session?.kernel;
    return kernel ? `${kernel.connectionStatus}, ${kernel.status}` : `none in ${widget?.id}`;
}"""
ACTIVE_ID = "() => jupyterapp.shell.currentWidget?.id"
ACTIVE_SOURCE = "jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.getSource()"
MODEL = "jupyterapp.shell.currentWidget.model"
SCROLL_TO_CELL = """async (id) => {
    const notebook = jupyterapp.shell.currentWidget.content;
    const index = notebook.widgets.findIndex((cell) => cell.model.id === id);
    notebook.activeCellIndex = index;
    await notebook.scrollToItem(index, "start");
    return index;
}"""
HAS_THE_WORKBENCH = "() => window.jupyterapp?.commands.hasCommand('agent-drills:check')"
CLOSE_UNSAVED = """async () => {
    await jupyterapp.restored;
    for (const widget of [...jupyterapp.shell.widgets("main")]) widget.dispose();
}"""
OPEN = """async (path) => {
    const widget = await jupyterapp.commands.execute("docmanager:open", {path});
    await widget.revealed;
    return widget.id;
}"""
# They cost time on each page, and no test uses them.
UNUSED_EXTENSIONS = (
    "@jupyter/nbgrader",
    "@jupyterlab/lsp-extension",
    "@jupyterlab/notebook-extension:export",
    "@jupyterlite/pyodide-kernel-extension",
)
BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


class Time:
    """The time as the product sees it in the server and in its kernels."""

    def __init__(self, path):
        self.path = path
        self.reset()

    def reset(self):
        self._write({"time": 0, "monotonic": 0})

    def passes(self, seconds):
        self._add(time=seconds, monotonic=seconds)

    def is_set_by(self, seconds):
        """As when the system's time is set. On Linux a sleep looks the same."""
        self._add(time=seconds, monotonic=0)

    def _add(self, **seconds):
        shifts = json.loads(self.path.read_bytes())
        self._write({name: shift + seconds[name] for name, shift in shifts.items()})

    def _write(self, shifts):
        write_atomically(self.path, json.dumps(shifts))


@dataclass
class Lab:
    url: str
    token: str
    workspace: Path
    log: Path
    time: Time

    def open(self, page, name, app="lab", workbench=True, wait_for_kernel=True):
        """Open a notebook alone in a fresh layout.

        Without `workbench`, the browser is not given our extension.
        """
        layout = f"lab/workspaces/{secrets.token_hex(4)}/tree" if app == "lab" else "notebooks"
        with nullcontext() if workbench else _without_our_extension(page):
            page.goto(f"{self.url}{layout}/{name}?token={self.token}")
            page.wait_for_function("() => 'jupyterapp' in window")
        notebook = NotebookPage(page)
        if wait_for_kernel:
            notebook.wait_until_idle()
        return notebook

    def is_on(self, page, workbench):
        """Whether the page has this JupyterLab loaded, with the workbench or without."""
        return self._is_loaded(page) and page.evaluate(HAS_THE_WORKBENCH) == workbench

    def switch_to(self, page, name):
        """Open a notebook alone, in the JupyterLab that the page has loaded."""
        page.evaluate(CLOSE_UNSAVED)
        page.wait_for_function(f"id => ({ACTIVE_ID})() === id", arg=page.evaluate(OPEN, name))
        return NotebookPage(page)

    def close_everything(self, page):
        """Leaves JupyterLab loaded, if it is and no dialog is in the way."""
        if self._is_loaded(page) and not page.locator(".jp-Dialog").count():
            page.evaluate(CLOSE_UNSAVED)
            self._stop_kernels(page)
        else:
            self.end_sessions(page)

    def end_sessions(self, page):
        """Leave the page, and stop every kernel, as a restart of the server would."""
        page.goto("about:blank")
        self._stop_kernels(page)

    def _is_loaded(self, page):
        return page.url.startswith(f"{self.url}lab/")

    def _stop_kernels(self, page):
        sessions, token = f"{self.url}api/sessions", {"token": self.token}
        for session in page.request.get(sessions, params=token).json():
            page.request.delete(f"{sessions}/{session['id']}", params=token)


@contextmanager
def _without_our_extension(page):
    """`page.route` would do, but it turns the browser's cache off."""
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.setBlockedURLs", {"urls": ["*/extensions/agent-drills/*"]})
    yield
    session.detach()


class NotebookPage:
    def __init__(self, page):
        self.page = page
        self.bench = page.get_by_role("region", name="Workbench")

    @property
    def panel(self):
        """The active notebook. Those in other tabs are on the page too."""
        return self.page.locator(f'[id="{self.page.evaluate(ACTIVE_ID)}"]')

    def cell(self, text):
        """The last code cell whose source has this text."""
        editor = self.page.locator(".cm-content", has_text=text)
        return self.panel.locator(".jp-CodeCell", has=editor).last

    def wait_until_idle(self):
        # The indicator says "idle" before there is a kernel, when a run would be dropped.
        self.page.wait_for_function(f"({KERNEL_STATE})() === 'connected, idle'")

    def run(self, cell):
        cell.locator(".jp-InputPrompt").click()
        self.page.keyboard.press("Control+Enter")

    def type_into(self, cell, code):
        cell.scroll_into_view_if_needed()
        cell.locator(".cm-content").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(code)

    def cell_with_id(self, cell_id):
        """Scrolls to it, since JupyterLab draws only the cells that are in view."""
        index = self.page.evaluate(SCROLL_TO_CELL, cell_id)
        return self.panel.locator(f'.jp-Cell[data-windowed-list-index="{index}"]')

    def write(self, code, cell_id="answer"):
        """Type it, and wait until the editor has taken it up."""
        self.type_into(self.cell_with_id(cell_id), code)
        self.page.wait_for_function(f"code => {ACTIVE_SOURCE} === code", arg=code)

    def run_cells(self, *cell_ids):
        """One after the other, each to its end. Gives the last cell."""
        self.wait_until_idle()
        for cell_id in cell_ids:
            cell = self.cell_with_id(cell_id)
            self.page.evaluate("() => jupyterapp.commands.execute('notebook:run-cell')")
        return cell

    def tab(self, name):
        """Choose a section of the workbench, and give it."""
        self.bench.get_by_role("tab", name=name).click()
        return self.bench.get_by_role("tabpanel", name=name)

    def check(self):
        """Press the workbench's Check, and give the section that then shows."""
        with self.served("check"):
            button(self.bench, "Check").click()
        self.bench.locator('.drills-check-button[aria-disabled="false"]').wait_for()
        return self.bench.get_by_role("tabpanel")

    @contextmanager
    def served(self, action):
        """Ends when a request that the workbench sent during the block has had its reply."""
        named = f'"action":"{action}"'
        with self.page.expect_request(lambda request: named in (request.post_data or "")) as sent:
            yield
        sent.value.response().finished()

    def settle(self):
        """Wait until the server has heard all that the workbench has to tell."""
        with self.served("view"):
            self.page.evaluate("() => void window.dispatchEvent(new Event('focus'))")

    def confirm(self, section, name, consent):
        """Press a button in a section of the workbench, and then agree."""
        button(self.tab(section), name).click()
        button(self.bench, consent).click()

    def reload_from_disk(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.context.revert()")

    def start_cell(self, cell_id):
        """Run it, without waiting for its end."""
        self.wait_until_idle()
        cell = self.cell_with_id(cell_id)
        self.page.evaluate("() => void jupyterapp.commands.execute('notebook:run-cell')")
        return cell

    def sources(self):
        return self.page.evaluate(f"() => {MODEL}.sharedModel.cells.map(c => c.getSource())")

    def add_cell(self, code):
        """At the end. Gives its id."""
        cell = {"cell_type": "code", "source": code, "id": secrets.token_hex(4), "metadata": {}}
        self.page.evaluate(f"cell => void {MODEL}.sharedModel.addCell(cell)", cell)
        return cell["id"]

    def save(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.context.save()")

    def wait_until_saved(self):
        self.page.wait_for_function(f"() => !{MODEL}.dirty")

    def restart_kernel(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_until_idle()

    def menu(self, *path):
        labels = self.page.locator(".lm-MenuBar-itemLabel, .lm-Menu-itemLabel")
        for label in path:
            labels.get_by_text(label, exact=True).last.click()


@contextmanager
def running_lab(folder, *options):
    home, workspace, log = folder / "jupyter", folder / "work", folder / "lab.log"
    names = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(home / name) for name in names}
    for start_up in (
        home / "JUPYTER_CONFIG_DIR" / "jupyter_server_config.py",
        home / "IPYTHONDIR" / "profile_default" / "startup" / "shifted_time.py",
    ):
        start_up.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(__file__).with_name("shifted_time.py"), start_up)
    page_config = home / "JUPYTER_CONFIG_DIR" / "labconfig" / "page_config.json"
    page_config.parent.mkdir()
    page_config.write_text(
        json.dumps({"disabledExtensions": dict.fromkeys(UNUSED_EXTENSIONS, True)})
    )
    shifted = Time(home / "shifts.json")
    environment["SHIFTED_TIME"] = str(shifted.path)
    command = [sys.executable, "-m", "agent_drills", "lab", str(workspace), "--no-browser"]
    command += ["--ServerApp.port=0", "--ip=127.0.0.1", "--LabApp.extension_manager=readonly"]
    command += [f"--{app}.expose_app_in_browser=True" for app in ("LabApp", "JupyterNotebookApp")]
    command += ["--ServerApp.base_url=/user/learner/"]  # As on JupyterHub.
    command += [f"--KernelManager.transport={TRANSPORT}", *options]
    with socket_folder() as runtime, log.open("wb") as output:
        environment["JUPYTER_RUNTIME_DIR"] = runtime
        server = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
        try:
            deadline = time.monotonic() + 120
            while not (told := list(Path(runtime).glob("jpserver-*-open.html"))):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            info = json.loads(Path(str(told[0]).replace("-open.html", ".json")).read_bytes())
            yield Lab(info["url"], info["token"], workspace, log, shifted)
        finally:
            server.terminate()
            server.wait()


@contextmanager
def running_browser(profile=""):
    """Skips if there is no browser, unless DRILLS_NEED_BROWSER says that there must be one."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        candidates = [os.environ.get("DRILLS_BROWSER", ""), *BROWSERS]
        found = next(filter(None, map(shutil.which, candidates)), None)
        if not (found := found or shutil.which(playwright.chromium.executable_path)):
            (pytest.fail if os.environ.get("DRILLS_NEED_BROWSER") else pytest.skip)(
                "no Chromium: install it, run `playwright install chromium`, or set DRILLS_BROWSER"
            )
        quiet = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch_persistent_context(
            profile, executable_path=found, args=[*quiet, "--disable-gpu"], viewport=VIEWPORT
        )
        browser.set_default_timeout(PATIENCE_MS)
        yield browser
        browser.close()


def button(place, name):
    return place.get_by_role("button", name=name, exact=True)


def seconds_on(place):
    return seconds_in(place.get_by_role("timer").inner_text())


def seconds_in(clock):
    """Of a time such as 1:02:03."""
    return sum(int(part) * 60**place for place, part in enumerate(reversed(clock.split(":"))))
