"""Views as HTML, for the agents' notebooks."""

from importlib.resources import files

from markdown_it import MarkdownIt
from markupsafe import Markup

from agent_drills.agents.views.blocks import View
from agent_drills.views.html import stylesheet, templates

STYLES = stylesheet() + Markup((files(__package__) / "templates/agents.css").read_text("utf-8"))
# A report quotes untrusted pages. An image would be fetched unasked, and a link or a reference
# would hide from the approver some of what is to be published.
_REPORT = MarkdownIt("commonmark", {"html": False}).disable(["image", "link", "reference"])


def render_html(view: View, frame: str = "view", **values: object) -> str:
    """`frame` names a template that shows the view amid more, such as a widget's buttons."""
    template = templates(__package__).get_template(f"{frame}.html")
    return template.render(values, view=view, report_html=lambda text: Markup(_REPORT.render(text)))
