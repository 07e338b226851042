"""Results as HTML, for Check and for the feedback that a class is handed."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from agent_drills.grading.results import Result
from agent_drills.views import wording

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_IN_BACKTICKS = re.compile(r"(?<!`)`([^`\n]+)`(?!`)")


@cache
def templates(package: str = __package__) -> Environment:
    """The templates in `package`'s folder of that name, and those here. They escape by default."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(
        markdown=lambda text: Markup(_MARKDOWN.render(text)),
        inline_markdown=_inline_markdown,
        code_spans=_code_spans,
        tally=wording.tally,
        clock=wording.clock,
    )
    environment.globals.update(status_words=wording.STATUS_WORDS, status_marks=wording.STATUS_MARKS)
    return environment


@cache
def stylesheet() -> Markup:
    """For an element of class `drills`. It follows JupyterLab's theme, or else the browser's."""
    return Markup((files(__package__) / "templates" / "drills.css").read_text(encoding="utf-8"))


def render_html(result: Result) -> Markup:
    return Markup(templates().get_template("result.html").render(result=result))


def _code_spans(text: str) -> Markup:
    """For a notice, which may quote a user: nothing in it is markup but a pair of backticks."""
    return Markup(_IN_BACKTICKS.sub(r"<code>\1</code>", str(escape(text))))


@lru_cache(maxsize=1024)
def _inline_markdown(text: str) -> Markup:
    return Markup(_MARKDOWN.renderInline(text))
