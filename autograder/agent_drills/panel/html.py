"""The panel's style, for the workbench and for a notebook's outputs."""

from functools import cache
from importlib.resources import files

from markupsafe import Markup

from agent_drills.views import html as views


@cache
def stylesheet() -> Markup:
    return views.stylesheet() + style("panel") + style("gone")


def style(name: str) -> Markup:
    return Markup((files(__package__) / "templates" / f"{name}.css").read_text(encoding="utf-8"))
