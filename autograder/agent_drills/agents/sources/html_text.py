"""The text that a reader sees in an HTML page, with its headings marked as in Markdown."""

import io

_HEADINGS = {"title", "h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = {"p", "div", "li", "tr", "br", "pre", "blockquote", "section", "article", "dt", "table"}
_CELLS = {"td", "th", "dd"}
_UNSEEN = {"script", "style", "template", "nav", "svg"}


def html_text(html: bytes) -> str:
    from bs4 import UnicodeDammit
    from lxml import etree

    page = UnicodeDammit(html, user_encodings=["utf-8"], is_html=True).unicode_markup or ""
    # With a target the parser builds no tree, which would take many times the page's size.
    parser = etree.HTMLParser(target=_TextWriter(), encoding="utf-8", huge_tree=True)
    parser.feed(page.encode(errors="replace") or b" ")
    return str(parser.close())


class _TextWriter:
    """lxml calls these methods as it meets each tag and each piece of text."""

    def __init__(self) -> None:
        self._text = io.StringIO()
        self._line: list[str] = []
        self._in_row = False  # A cell has started on this line.
        self._unseen = self._headings = self._cells = 0  # How many of each are open.

    def start(self, tag: str, attributes: object) -> None:
        self._meet(tag, +1)

    def end(self, tag: str) -> None:
        self._meet(tag, -1)

    def data(self, text: str) -> None:
        if not self._unseen:
            self._line.append(text)

    def close(self) -> str:
        self._end_line()
        return self._text.getvalue().removesuffix("\n\n")

    def _meet(self, tag: str, change: int) -> None:
        if tag in _UNSEEN:
            self._unseen += change
        elif tag in _HEADINGS:
            self._end_line()
            self._headings += change
        elif tag in _CELLS:
            # Without a mark between cells, "1 200" could be one figure, and an empty cell is lost.
            self._line.append(" | " if change > 0 and self._in_row else " ")
            self._in_row |= change > 0
            self._cells += change
        elif tag == "p" and self._cells:  # Word puts one in every cell, and a row is one line.
            self._line.append(" ")
        elif tag in _BLOCKS:
            self._end_line()

    def _end_line(self) -> None:
        line = " ".join("".join(self._line).split())
        if line.strip(" |"):
            mark = "# " if self._headings else " " if line.startswith("#") else ""
            self._text.write(f"{mark}{line}\n\n")
        self._line.clear()
        self._in_row = False
