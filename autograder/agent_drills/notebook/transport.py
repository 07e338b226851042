"""How a widget's script asks its kernel. `workbench/src/widgets/kernel.ts` is the other end."""

from importlib.resources import files
from typing import Any

import anywidget
from IPython.display import publish_display_data

from agent_drills.panel.html import style


def script(name: str) -> str:
    """What `make workbench` builds from `workbench/src/widgets/NAME.widget.ts`."""
    return (files(__package__) / "static" / f"{name}.widget.js").read_text(encoding="utf-8")


class AnsweringWidget(anywidget.AnyWidget):
    """A reply is a message and no state of the widget, so it is never saved in the notebook."""

    def __init__(self, **state: object) -> None:
        super().__init__(**state)
        self.on_msg(self._on_message)

    def answer(self, request: dict[str, Any]) -> object:
        """Gives the reply, as plain data. If this raises, the script gets null."""
        raise NotImplementedError

    def _ipython_display_(self) -> None:
        """Its own style goes with its kernel, so what is said then is in an output before it."""
        marker = f'<style>{style("gone")}</style><div class="drills-widget-below"></div>'
        widget, _ = self._repr_mimebundle_() or ({}, {})
        for data in {"text/html": marker, "text/plain": ""}, widget:
            publish_display_data(data)  # type: ignore[no-untyped-call]

    def _on_message(self, widget: object, message: dict[str, Any], buffers: object) -> None:
        # So that the script can tell slow work from a kernel that is busy with a cell, or gone.
        self.send({"id": message["id"], "heard": True})
        reply = None
        try:
            reply = self.answer(message["request"])
        finally:
            self.send({"id": message["id"], "reply": reply})
