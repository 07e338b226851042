"""Answers tool calls: checks each, runs it if it may run, and records what came of it."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from opsagent.cache import ResultCache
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
        self._approve = approve
        self._secrets = tuple(secrets)
        self._cache = ResultCache(cache_ttl, clock)

    def tools_for(self, user: User) -> list[Tool]:
        return [tool for tool in self._tools.values() if tool.role in user.roles]

    def run(self, user: User, call: ToolCall) -> ToolResult:
        try:
            result = self._answer(user, call)
        except Refused as refusal:
            result = self._result(call, refusal.outcome, str(refusal))
        self.audit.append(AuditRecord(user.id, call.id, call.name, result.outcome, result.cached))
        return result

    def _answer(self, user: User, call: ToolCall) -> ToolResult:
        tool = self._tools.get(call.name)
        if tool is None:
            raise Refused("invalid", f"There is no tool called {call.name}.")
        check_permission(tool, user)
        if tool.writes:
            return self._write(user, tool, call)
        return self._read(user, tool, call)

    def _read(self, user: User, tool: Tool, call: ToolCall) -> ToolResult:
        if hit := self._cache.get(call):
            return hit
        check_arguments(tool, call.args, user)
        return self._cache.fill(call, lambda: self._execute(tool, call))

    def _write(self, user: User, tool: Tool, call: ToolCall) -> ToolResult:
        check_arguments(tool, call.args, user)
        if not self._approve(user, call):
            raise Refused("declined", "The change was not approved.")
        result = self._execute(tool, call)
        if result.outcome == "ok":
            self._cache.clear()
        return result

    def _execute(self, tool: Tool, call: ToolCall) -> ToolResult:
        try:
            return self._result(call, "ok", str(tool.function(**call.args)))
        except Exception as error:
            return self._result(call, "failed", f"{type(error).__name__}: {error}")

    def _result(self, call: ToolCall, outcome: Outcome, text: str) -> ToolResult:
        return ToolResult(call.id, outcome, cleaned(text, self._secrets))
