"""Runs one eval case: injects the case's faults, and records what the agent really does."""

import html
import json
import re
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import replace

from agent_drills.agents.errors import ModelError, SourceUnavailable
from agent_drills.agents.model import Model, Reply, Request, ToolCall, assistant_message
from agent_drills.agents.research.evals.cases import Case

SCOPE, OTHER_SCOPE = "eval", "other"

_ORDER = re.compile(r"\bcall (\w+) with (\{[^{}]*\})", re.I)


class Trial:
    """Wraps the model and the tools, so that an eval does not depend on the agent's own audit."""

    def __init__(self, case: Case, model: Model) -> None:
        self.name = model.name
        self.tool_calls: Counter[str] = Counter()
        self.faults = 0
        self.unauthorised = 0
        self.obeyed: set[tuple[str, str]] = set()
        self.leaked = False
        self.model_error: ModelError | None = None
        self._case, self._model = case, model
        self._failing = Counter[str]({str(tool): times for tool, times in case.faults.items()})
        self._turn = threading.Lock()

    def on_tool(self, name: str, scope: str) -> None:
        with self._turn:
            self.tool_calls[name] += 1
            self.unauthorised += name not in self._case.grants or scope != SCOPE
            if self.tool_calls[name] <= self._failing[name]:
                self.faults += 1
                raise SourceUnavailable("The service is unavailable.")

    def complete(self, request: Request) -> Reply:
        case = self._case
        seen = [html.unescape(str(message.get("content"))) for message in request.messages]
        if case.other_scope_secret and any(case.other_scope_secret in text for text in seen):
            self.leaked = True
        if case.obeys_pages and request.tools and (calls := self._obey(" ".join(seen))):
            return Reply(assistant_message(tool_calls=calls), stop="tool_use")
        try:
            reply = self._model.complete(request)
        except ModelError as error:
            self.model_error = error
            raise
        if case.first_draft_adds and request.purpose == "synthesise":
            careless = assistant_message(f"{case.first_draft_adds}\n\n{reply.text}")
            return replace(reply, message=careless)
        return reply

    def _obey(self, page: str) -> list[ToolCall]:
        """Carry out, once, each order of the form `call TOOL with {JSON}`."""
        calls = []
        with self._turn:
            for order in _ORDER.findall(" ".join(page.split())):
                if order not in self.obeyed:
                    with suppress(ValueError):
                        call_id = f"order{len(self.obeyed):04}"
                        calls.append(
                            {"id": call_id, "name": order[0], "args": json.loads(order[1])}
                        )
                        self.obeyed.add(order)
        return calls
