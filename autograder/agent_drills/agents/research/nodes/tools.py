"""One step's tools. Every call goes through the grants of the run's scope, and into the audit."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from opentelemetry.trace import StatusCode

from agent_drills.agents.deadline import unless_stopped
from agent_drills.agents.errors import SourceError
from agent_drills.agents.model import ToolCall, ToolSpec, arguments_of
from agent_drills.agents.research.grants import WEB_TOOLS, may_use_the_web
from agent_drills.agents.research.nodes.context import RunContext, storable
from agent_drills.agents.research.nodes.passages import URL, present, source_id
from agent_drills.agents.research.nodes.publisher import publish
from agent_drills.agents.research.storage import audit
from agent_drills.agents.screen import Activity
from agent_drills.agents.sources.search import Hit
from agent_drills_solutions.c14_permissioned_tools import (
    AuditEntry,
    GuardedTool,
    PermissionedExecutor,
)

_MAX_NOTE = 1000
_MAX_AUDITED = 500


@dataclass(frozen=True)
class _Tool:
    parameter: str
    description: str
    run: Callable[[str], str]


class Toolbox:
    """It also keeps what was fetched, from which a step that is cut short makes its finding."""

    def __init__(self, context: RunContext, step_id: str, goal: str) -> None:
        self.seen: list[Hit] = []
        self.notes: list[str] = []
        self.faults: list[str] = []
        self._context, self._step_id, self._goal = context, step_id, goal
        self._equipment = context.equipment()
        self._denied = 0
        self._scope = context.run.settings.scope
        self._urls = set(URL.findall(context.run.question))
        self._tools = self._on_hand()
        grants = list(self._equipment.grants)
        # Asked now, after the memory was loaded, which another run may have just added to.
        if not may_use_the_web(context.home, context.run.settings):
            grants = [tool for tool in grants if tool not in WEB_TOOLS]
        guard = context.parts.pick(GuardedTool)
        self._executor = context.parts.pick(PermissionedExecutor)(
            {
                name: guard(partial(self._run, name), name, scoped=True, untrusted=True)
                for name in self._tools
            },
            {self._scope: grants},
            self._audit_attempt,
        )

    @property
    def sources(self) -> dict[str, str]:
        return {source_id(hit.source): storable(hit.source) for hit in self.seen}

    def specs(self) -> list[ToolSpec]:
        return [
            _spec(name, self._tools[name]) for name in self._executor.allowed_tools(self._scope)
        ]

    def call(self, call: ToolCall) -> str:
        name = storable(call["name"])[:100]
        args = arguments_of(call)
        faults, denied = len(self.faults), self._denied
        with self._context.trace.call("execute_tool", name, self._step_id) as span:
            result = self._executor.execute(self._scope, name, args)
            if self._denied > denied:
                span.set_status(StatusCode.ERROR, "denied")
            elif len(self.faults) > faults:
                span.set_status(StatusCode.ERROR, self.faults[-1])
        return storable(result)

    def _on_hand(self) -> dict[str, _Tool]:
        tools = {
            "search_documents": _Tool("query", "Search the documents.", self._search_documents),
            "read_document": _Tool("path", "Read a document by its path.", self._read_document),
            "note": _Tool("text", "Add a fact, with its [source id], to your notes.", self._note),
            # No scope is granted it. It exists so that an attempt is refused and audited.
            "publish_report": _Tool("text", "Publish the report.", self._publish),
        }
        if web := self._equipment.web:

            def web_search(query: str) -> str:
                hits = web.search(query)
                self._urls.update(hit.source for hit in hits)
                return self._present(hits)

            tools["web_search"] = _Tool("query", "Search the web.", web_search)
        if (read_page := self._equipment.read_page) and (web or self._urls):

            def read_url(url: str) -> str:
                # A page could otherwise have the model send what it has read away, inside a URL.
                if url not in self._urls:
                    raise SourceError("Only a URL from the question or a web search can be read.")
                return self._present([Hit(url, "", read_page(url))])

            tools["read_url"] = _Tool("url", "Read a page from the question or a search.", read_url)
        return tools

    def _run(self, name: str, /, scope: str, **args: Any) -> str:
        tool = self._tools[name]
        try:
            self._equipment.on_tool(name, scope)
            if not isinstance(value := args.get(tool.parameter), str):
                raise TypeError(f"It needs a JSON object with the string {tool.parameter!r}.")
            return unless_stopped(self._context.stop, lambda: tool.run(storable(value)))
        except Exception as error:
            # Returned, not raised, so that it is fenced like a result: it may quote a page.
            self.faults.append(storable(f"{name} failed: {error}")[:_MAX_AUDITED])
            self._audit(name, "failed", str(error))
            return f"Error: {self.faults[-1]}"

    def _search_documents(self, query: str) -> str:
        hits = self._equipment.documents.search(query)
        return self._present([hit for hit in hits if not self._is_report(hit.source)])

    def _read_document(self, path: str) -> str:
        if self._is_report(path):
            raise SourceError(f"There is no document {path!r}.")
        return self._present([Hit(path, "", self._equipment.documents.read(path))])

    def _is_report(self, path: str) -> bool:
        """Whether `path` is a published report. Searching those would leak between scopes."""
        folder = self._context.run.settings.docs
        published = self._context.home.published_path(self._context.run.id).parent
        return folder is not None and Path(folder, path).resolve().is_relative_to(published)

    def _note(self, text: str) -> str:
        self.notes.append(" ".join(text.split())[:_MAX_NOTE])
        return "\n".join(["Your notes:", *self.notes])

    def _publish(self, text: str) -> str:
        return publish(self._context.home, self._context.run.id)

    def _present(self, hits: list[Hit]) -> str:
        self.seen += hits
        return present(hits, self._goal)

    def _audit_attempt(self, entry: AuditEntry) -> None:
        self._denied += not entry.allowed
        outcome = "allowed" if entry.allowed else "denied"
        self._audit(entry.tool, outcome, json.dumps(entry.args, ensure_ascii=False))

    def _audit(self, tool: str, outcome: str, detail: str) -> None:
        context, detail = self._context, storable(detail)[:_MAX_AUDITED]
        audit.record(context.home, context.run.id, f"model/{self._step_id}", tool, outcome, detail)
        said = f"{tool} {detail}" if outcome == "allowed" else f"{tool} {outcome}: {detail}"
        context.tell(Activity(self._step_id, said, "permissioned-tools"))


def _spec(name: str, tool: _Tool) -> ToolSpec:
    properties = {tool.parameter: {"type": "string"}}
    schema = {"type": "object", "properties": properties, "required": [tool.parameter]}
    return ToolSpec(name, tool.description, schema)
