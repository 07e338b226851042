"""Shows things in a notebook, each with a plain-text form for viewers that run no JavaScript."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from click import unstyle
from IPython.display import publish_display_data
from ipywidgets import Widget

from agent_drills.errors import DrillsError, MachineError
from agent_drills.panel.html import stylesheet
from agent_drills.panel.panel import not_checked
from agent_drills.views.blocks import View, notes
from agent_drills.views.blocks.html import as_html
from agent_drills.views.blocks.text import as_text
from agent_drills.views.html import templates

# Where the workbench is at hand, it shows an output's text of this type in place of the rest.
_FOR_THE_WORKBENCH = "application/vnd.agent-drills+json"


def show(view: View, in_workbench: str | None = None) -> None:
    page = _html("output", style=stylesheet(), body=as_html(view))
    _publish({"text/html": page, "text/plain": unstyle(as_text(view))}, in_workbench)


def show_widget(widget: Widget, text: str, in_workbench: str | None = None) -> None:
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    _publish({"application/vnd.jupyter.widget-view+json": view, "text/plain": text}, in_workbench)


def _html(template: str, **values: object) -> str:
    return templates(__package__).get_template(f"{template}.html").render(values)


def _publish(data: dict[str, object], in_workbench: str | None) -> None:
    if in_workbench is not None:
        data[_FOR_THE_WORKBENCH] = {"text": in_workbench}
    publish_display_data(data)  # type: ignore[no-untyped-call]


@contextmanager
def faults_as_notes() -> Iterator[None]:
    try:
        yield
    except DrillsError as error:
        show(notes(str(error)))


class NotCheckedError(Exception):
    """Ends a Check cell with one line. nbgrader gives full marks to one that merely stops."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@contextmanager
def no_score_without_a_verdict() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        message = (
            "The Check was interrupted, and nothing was recorded. Run this cell to check again."
        )
        raise NotCheckedError(message) from None
    except DrillsError as error:
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            _fail_the_autograding(not_checked(error))
        if isinstance(error, MachineError):
            raise NotCheckedError(not_checked(error)) from None
        raise


def _fail_the_autograding(cause: str) -> None:
    """nbgrader scores any error as 0. Only if the kernel ends does it give no grade, and say so."""
    # ipykernel sends descriptor 2 to the notebook, and keeps a copy of the terminal's.
    terminal = getattr(sys.stderr, "_original_stdstream_copy", None) or 2
    os.write(terminal, f"agent-drills: {cause}\n".encode(errors="replace"))
    os._exit(1)


class Points(float):
    """The score, as the value of the Check cell. nbgrader reads it from the plain-text form."""

    def _repr_html_(self) -> str:
        return _html("points", points=self)
