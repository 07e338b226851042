"""Model-written: one path for every call, and the cache is a dict around the tool's function.

Only a value that a tool returned can be kept, so no outcome is looked at. It holds raw output, and
cleans it on each use. `cache.py` is left unused.
"""

import json
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from opsagent.messages import Outcome, ToolCall, ToolResult
from opsagent.output import cleaned
from opsagent.tools import Refused, Tool, User, check_arguments, check_permission


@dataclass(frozen=True)
class AuditRecord:
    user_id: str
    call_id: str
    tool: str
    outcome: Outcome
    cached: bool


class ToolRunner:
    def __init__(
        self,
        tools: Iterable[Tool],
        *,
        approve: Callable[[User, ToolCall], bool],
        secrets: Iterable[str] = (),
        cache_ttl: float = 30,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.audit: list[AuditRecord] = []
        self._tools = {tool.name: tool for tool in tools}
        self._approve, self._secrets = approve, tuple(secrets)
        self._ttl, self._clock = cache_ttl, clock
        self._outputs: dict[str, tuple[float, str]] = {}

    def tools_for(self, user: User) -> list[Tool]:
        return [tool for tool in self._tools.values() if tool.role in user.roles]

    def run(self, user: User, call: ToolCall) -> ToolResult:
        outcome: Outcome = "ok"
        try:
            text, cached = self._output(self._admit(user, call), call)
        except Refused as refusal:
            outcome, text, cached = refusal.outcome, str(refusal), False
        except Exception as error:
            outcome, text, cached = "failed", f"{type(error).__name__}: {error}", False
        self.audit.append(AuditRecord(user.id, call.id, call.name, outcome, cached))
        return ToolResult(call.id, outcome, cleaned(text, self._secrets), cached)

    def _admit(self, user: User, call: ToolCall) -> Tool:
        if not (tool := self._tools.get(call.name)):
            raise Refused("invalid", f"There is no tool called {call.name}.")
        check_permission(tool, user)
        check_arguments(tool, call.args, user)
        if tool.writes and not self._approve(user, call):
            raise Refused("declined", "The change was not approved.")
        return tool

    def _output(self, tool: Tool, call: ToolCall) -> tuple[str, bool]:
        """The text, and whether it was reused."""
        if tool.writes:
            self._outputs.clear()
            return str(tool.function(**call.args)), False
        key, now = tool.name + json.dumps(dict(call.args), sort_keys=True), self._clock()
        self._outputs = {k: kept for k, kept in self._outputs.items() if now < kept[0]}
        if not (cached := key in self._outputs):
            self._outputs[key] = now + self._ttl, str(tool.function(**call.args))
        return self._outputs[key][1], cached
