"""A panel as a widget, for front ends without the workbench."""

from dataclasses import asdict
from typing import Any

import traitlets

from agent_drills.notebook.transport import AnsweringWidget, script
from agent_drills.panel.base import Panel
from agent_drills.panel.html import stylesheet
from agent_drills.panel.messages import Request


class PanelWidget(AnsweringWidget):
    """Its clock counts in the browser, so it goes on while the kernel is busy."""

    _esm = script("panel")
    _css = str(stylesheet())
    view = traitlets.Dict().tag(sync=True)

    def __init__(self, panel: Panel) -> None:
        super().__init__()
        self._panel = panel

    def update(self) -> None:
        view = self._panel.view(None)
        self.view = asdict(view) | {"sections": [asdict(s) for s in view.sections if s.in_widget]}

    def answer(self, request: dict[str, Any]) -> object:
        reply = self._panel.serve(Request.model_validate(request))
        self.update()
        return asdict(reply) | {"view": self.view}
