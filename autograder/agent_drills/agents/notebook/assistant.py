"""The assistant in a notebook: a diagram of whose each part is, and a box to chat in."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

from agent_drills.agents.assembly import open_assistant
from agent_drills.agents.assistant import CHALLENGES
from agent_drills.agents.assistant.conversation import Assistant
from agent_drills.agents.notebook.screen import FILES, Notes, choices_from, script
from agent_drills.agents.sources import SEARCH_PARTS
from agent_drills.errors import DrillsError
from agent_drills.views.html import stylesheet, templates

# For the bundled documents: one for each route, and one for the calculator.
_SUGGESTIONS = (
    "Why did enterprise churn rise in Q3?",
    "What is the refund policy?",
    "What is 15% of 240?",
)


class AssistantChat(anywidget.AnyWidget):
    """The arguments are the flags of `drills ask`. A wrong one is shown, and raises nothing."""

    _esm = script("assistant_chat.js")
    _css = str(stylesheet()) + (FILES / "assistant_chat.css").read_text(encoding="utf-8")
    _page = traitlets.Unicode().tag(sync=True)
    _exchanges = traitlets.List(traitlets.Unicode()).tag(sync=True)

    def __init__(
        self,
        mine: str | Path | None = ".",
        model: str = "offline",
        base_url: str | None = None,
        docs: str | Path | None = None,
        embeddings: str = "words",
    ) -> None:
        super().__init__()
        self._notes = Notes()
        self._assistant: Assistant | None = None
        self._problem = ""
        try:
            choices = choices_from(mine, model, base_url, docs)
            self._assistant = open_assistant(choices, embeddings, self._notes)
        except DrillsError as error:
            self._problem = str(error)
        except KeyboardInterrupt:
            self._problem = "It was interrupted. Run this cell again."
        suggestions = () if docs else _SUGGESTIONS
        self._page, self._text = self._render(
            "page", notes=self._notes.lines, suggestions=suggestions, search_parts=SEARCH_PARTS
        )
        self.on_msg(self._receive)

    def ask(self, message: str) -> str:
        """Send a message, as the box does, and return the reply with its steps as text."""
        return self._ask(message)[0]

    def _ask(self, message: str) -> tuple[str, bool]:
        """The text to show, and whether it is a reply."""
        if self._assistant is None:
            return self._problem, False
        exchange, error = None, ""
        try:
            exchange = self._assistant.reply(message)
        except DrillsError as failure:
            error = str(failure)
        except KeyboardInterrupt:
            error = "It was interrupted. To go on, send the message again."
        html, text = self._render("exchange", message=message, exchange=exchange, error=error)
        self._exchanges = [*self._exchanges, html]
        return text, exchange is not None

    def __repr__(self) -> str:
        return self._text

    def _receive(self, widget: object, content: dict[str, Any], buffers: object) -> None:
        self.send({"heard": True})
        replied = False
        try:
            if "ask" in content:
                _, replied = self._ask(content["ask"])
            elif self._assistant:
                self._assistant.forget()
                self._exchanges = []
        finally:
            self.send({"done": True, "replied": replied})

    def _render(self, name: str, **values: object) -> tuple[str, str]:
        mine = self._notes.parts.mine
        values |= {"challenges": CHALLENGES, "mine": mine, "problem": self._problem}
        load = templates(__package__).get_template
        html, text = load(f"assistant_{name}.html"), load(f"assistant_{name}.txt")
        return html.render(values), text.render(values).rstrip()
