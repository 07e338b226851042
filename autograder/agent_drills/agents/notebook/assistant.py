"""The assistant in a notebook: a diagram of whose each part is, and a box to chat in."""

from pathlib import Path
from typing import Any

import traitlets

from agent_drills.agents.assembly import open_assistant
from agent_drills.agents.assistant.conversation import Assistant
from agent_drills.agents.notebook import settings_from
from agent_drills.agents.screen import Screen
from agent_drills.agents.views import assistant as views
from agent_drills.agents.views.blocks import Paragraph
from agent_drills.agents.views.html import STYLES, render_html
from agent_drills.agents.views.text import render_text
from agent_drills.errors import DrillsError
from agent_drills.notebook.transport import AnsweringWidget, script

# For the bundled documents: one for each route, and one for the calculator.
_SUGGESTIONS = (
    "Why did enterprise churn rise in Q3?",
    "What is the refund policy?",
    "What is 15% of 240?",
)


class AssistantChat(AnsweringWidget):
    """The arguments are the flags of `drills ask`. A wrong one is shown, and raises nothing."""

    _esm = script("chat")
    _css = str(STYLES)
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
        self._screen = Screen()
        self._assistant: Assistant | None = None
        try:
            settings = settings_from(mine, model, base_url, docs)
            self._assistant = open_assistant(settings, embeddings, self._screen)
        except DrillsError as error:
            self._problem = str(error)
        except KeyboardInterrupt:
            self._problem = "It was interrupted. Run this cell again."
        self._view = views.whose_parts(self._screen)
        if self._assistant:
            self._page = render_html(self._view, "chat", suggestions=() if docs else _SUGGESTIONS)
        else:
            self._view.append(Paragraph(f"The assistant cannot start. {self._problem}", "warning"))
            self._page = render_html(self._view)

    def ask(self, message: str) -> str:
        """Send a message, as the box does, and return the reply with its steps as text."""
        return self._ask(message)[0]

    def answer(self, request: dict[str, Any]) -> object:
        if "ask" in request:
            return {"replied": self._ask(request["ask"])[1]}
        if self._assistant:
            self._assistant.forget()
        self._exchanges = []
        return {"replied": False}

    def _ask(self, message: str) -> tuple[str, bool]:
        """The text to show, and whether it is a reply."""
        if self._assistant is None:
            return self._problem, False
        replied = False
        try:
            view, replied = views.reply(self._assistant.reply(message), self._screen.parts), True
        except DrillsError as error:
            view = [Paragraph(f"No reply. {error}", "problem")]
        except KeyboardInterrupt:
            advice = "No reply. It was interrupted. To go on, send the message again."
            view = [Paragraph(advice, "problem")]
        self._exchanges = [*self._exchanges, render_html(view, "exchange", message=message)]
        return render_text(view), replied

    def __repr__(self) -> str:
        return render_text(self._view)
