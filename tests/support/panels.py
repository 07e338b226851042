"""A browser's requests to the server extension's panels, with no server or browser."""

import json

from agent_drills.panel.messages import Request
from agent_drills.panel.panels import Panels

NAME = "01_tool_dispatcher.ipynb"


class Browser:
    def __init__(self, root, path=NAME):
        self.root = root
        self.path = path
        self.panels = Panels(root)
        self.unsaved = {}
        """The cells that have been typed in, by id."""

    def ask(self, action, path=None, answer=None, **more):
        path = path or self.path
        page = json.loads((self.root / path).read_bytes())
        sources = self.unsaved | ({"answer": answer} if answer else {})
        for cell in page["cells"]:
            cell["source"] = sources.get(cell["id"], "".join(cell["source"]))
        return self.panels.serve(str(path), Request(action=action, page=page, **more))

    def type(self, code, cell="answer"):
        self.unsaved[cell] = code
        return self.ask("typed", cell=cell)

    @property
    def timer(self):
        return self.ask("view").view.timer

    def section(self, name):
        return next(s for s in self.ask("view").view.sections if s.name == name)


def verdict_in(reply):
    """Of the Check that it answers."""
    return next(s.verdict for s in reply.view.sections if s.name == reply.checked)
