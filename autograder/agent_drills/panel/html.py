"""The panel's style, for the workbench and for a notebook's outputs."""

from functools import cache
from importlib.resources import files

from markupsafe import Markup

from agent_drills.views import html as views


@cache
def stylesheet() -> Markup:
    ours = (files(__package__) / "templates" / "panel.css").read_text(encoding="utf-8")
    return views.stylesheet() + Markup(ours)
