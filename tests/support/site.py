"""A built site on a plain static server, under a sub-path, and a learner's page in it."""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from pydantic import TypeAdapter

from agent_drills.grading.projects import starter_files
from agent_drills.grading.results import Result
from agent_drills.workspace.notebooks import build_notebook
from support.jupyter import MODEL, NotebookPage, button

CHECK = """async ([path, page]) => {
    const {server} = [...jupyterapp.shell.widgets("right")].find((widget) => widget.server);
    const {message} = await server.send(path, {action: "check", page});
    const {store} = (await server.journal.open()).transaction("rows");
    let row = await store.openCursor(null, "prev");
    while (row && row.value[4] !== "Checked") row = await row.continue();
    return {message, result: row && JSON.parse(row.value[5]).result};
}"""
PUT_FILES = """async ([root, files]) => {
    const {contents} = jupyterapp.serviceManager;
    for (const [name, content] of Object.entries(files)) {
        const path = `${root}/${name}`;
        if (content === null) await contents.delete(path);
        else await contents.save(path, {type: "file", format: "text", content});
    }
}"""
HAS_RUN = f"id => {MODEL}.sharedModel.cells.find(cell => cell.getId() === id).execution_count"


def outcomes(result):
    """By rule: True if it is met, False if it is missed, and None if it is not checked here."""
    return {rule.id: None if rule.why_not_here else rule.met for rule in result.rules}


class _Handler(SimpleHTTPRequestHandler):
    def send_head(self):
        self.server.asked.append(Path(self.translate_path(self.path)))
        return super().send_head()

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(root):
    """Gives its URL, and the list of the files that are asked for."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=root)) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/", server.asked
        finally:
            server.shutdown()


def expose_the_app(site):
    """As `jupyterapp`, by which the tests find cells."""
    path = site / "jupyter-lite.json"
    settings = json.loads(path.read_bytes())
    settings["jupyter-config-data"]["exposeAppInBrowser"] = True
    path.write_text(json.dumps(settings), encoding="utf-8")


class SitePage(NotebookPage):
    def __init__(self, page):
        super().__init__(page)
        self._folders = {}

    @classmethod
    def open(cls, page, site_url, name):
        page.goto(f"{site_url}lab/index.html?path={name}")
        opened = cls(page)
        opened.bench.get_by_role("tabpanel").wait_for()
        return opened

    def go_to(self, name, title):
        self.page.evaluate(
            "async path => void await jupyterapp.commands.execute('docmanager:open', {path})", name
        )
        self.bench.get_by_role("heading", name=title).first.wait_for()

    def check(self):
        button(self.bench, "Check").click()
        self.bench.locator('.drills-check-button[aria-disabled="false"]').wait_for()
        return self.bench.get_by_role("tabpanel")

    def grade(self, challenge, code):
        """Has the engine check it as if it were on the page, and gives each rule's outcome."""
        notebook = build_notebook(challenge)
        for cell in notebook["cells"]:
            cell["source"] = code if cell["id"] == "answer" else "".join(cell["source"])
        return self._checked(f"{challenge.stem}.ipynb", notebook)

    def grade_folder(self, project, files):
        """As `grade`. The project is begun from the home page, the first time."""
        if project.id not in self._folders:
            button(self.bench, "Home").click()
            button(self.page.get_by_role("region", name="Home"), f"Begin {project.title}").click()
            self.bench.get_by_role("heading", name=project.title).first.wait_for()
        before = self._folders.get(project.id) or starter_files(project)
        changes = {n: data.decode() for n, data in files.items() if data != before.get(n)}
        deleted = dict.fromkeys(before.keys() - files.keys())
        self.page.evaluate(PUT_FILES, [f"projects/{project.id}", changes | deleted])
        self._folders[project.id] = files
        return self._checked(f"projects/{project.id}", None)

    def _checked(self, path, notebook):
        reply = self.page.evaluate(CHECK, [path, notebook])
        return reply["message"] or outcomes(TypeAdapter(Result).validate_json(reply["result"]))

    def wait_until_idle(self):
        """A cell that is run starts the kernel."""

    def output_of(self, *cell_ids):
        """Runs them, and gives the last one's output."""
        for cell_id in cell_ids:
            cell = self.start_cell(cell_id)
            self.page.wait_for_function(HAS_RUN, arg=cell_id)
        return cell.locator(".jp-OutputArea")

    def download(self, label, path):
        with self.page.expect_download() as downloading:
            button(self.page, label).click()
        downloading.value.save_as(path)
        return path

    def import_zip(self, path):
        with self.page.expect_file_chooser() as choosing:
            button(self.page, "Import").click()
        choosing.value.set_files(path)
