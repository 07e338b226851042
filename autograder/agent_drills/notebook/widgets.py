"""A panel as a widget, for front ends without the workbench."""

from dataclasses import asdict
from typing import Any

import traitlets

from agent_drills.notebook.transport import AnsweringWidget, script
from agent_drills.panel.html import stylesheet
from agent_drills.panel.messages import Request
from agent_drills.panel.panel import Panel


class PanelWidget(AnsweringWidget):
    """Its clock counts in the browser, so it goes on while the kernel is busy."""

    _esm = script("panel")
    _css = str(stylesheet())
    view = traitlets.Dict().tag(sync=True)

    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self._panel = panel

    def update(self) -> None:
        self.view = asdict(self._panel.view(None, widget=True))

    def answer(self, request: dict[str, Any]) -> object:
        self._panel.workspace.store.may_create = True  # Somebody is there.
        reply = asdict(self._panel.serve(Request.model_validate(request), widget=True))
        self.view = reply["view"]
        return reply
