"""A view as HTML. `templates/blocks.html` has a macro for each class of block and piece."""

from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from agent_drills.views.blocks import Code, View, pieces_of
from agent_drills.views.html import templates


def as_html(view: View) -> Markup:
    template = templates().get_template("blocks.html")
    return Markup(template.render(view=view, pieces_of=pieces_of, prose=_prose, lines_of=_lines_of))


def _lines_of(code: Code) -> list[tuple[str, Markup]]:
    """Each line, plain and coloured, so that a long one can wrap to its own indent."""
    text = code.text.expandtabs(4).strip("\n")
    lexer = get_lexer_by_name("python" if code.language == "python" else "text", stripnl=False)
    coloured = highlight(text, lexer, HtmlFormatter(nowrap=True))
    return list(zip(text.split("\n"), map(Markup, coloured.split("\n")), strict=False))


@lru_cache(maxsize=256)
def _prose(markdown: str) -> Markup:
    def fence(renderer: object, tokens: list[Token], index: int, *_: object) -> str:
        is_python = tokens[index].info.strip() == "python"
        return str(as_html([Code(tokens[index].content, "python" if is_python else "text")]))

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.add_render_rule("fence", fence)
    return Markup(parser.render(markdown))
