"""Model-written answer: early returns, each with its own audit entry.

It reads from top to bottom, but each new way out has to remember its own audit entry.
"""

from collections.abc import Callable, Collection, Mapping
from html import escape
from typing import Any, NamedTuple


class GuardedTool(NamedTuple):
    fn: Callable[..., Any]
    permission: str
    scoped: bool = False
    untrusted: bool = False


class AuditEntry(NamedTuple):
    scope: str
    tool: str
    args: dict[str, Any]
    allowed: bool


def wrap_untrusted(text: str, source: str) -> str:
    return f'<untrusted source="{escape(source)}">\n{escape(text)}\n</untrusted>'


class PermissionedExecutor:
    def __init__(
        self,
        tools: Mapping[str, GuardedTool],
        grants: Mapping[str, Collection[str]],
        audit: Callable[[AuditEntry], object],
    ) -> None:
        self.tools, self.grants, self.audit = tools, grants, audit

    def allowed_tools(self, scope: str) -> list[str]:
        return [n for n in self.tools if self.tools[n].permission in self.grants.get(scope, [])]

    def execute(self, scope: str, name: str, args: dict[str, Any]) -> str:
        tool = self.tools.get(name)
        if tool is None or tool.permission not in self.grants.get(scope, []):
            self.audit(AuditEntry(scope, name, args, False))
            return f"Error: permission denied: {name}"
        kwargs = dict(args)
        if tool.scoped and kwargs.setdefault("scope", scope) != scope:
            self.audit(AuditEntry(scope, name, args, False))
            return f"Error: permission denied: {name} cannot leave the scope {scope}"
        self.audit(AuditEntry(scope, name, args, True))
        try:
            result = str(tool.fn(**kwargs))
        except Exception as error:
            return f"Error in {name}: {error!r}"
        return wrap_untrusted(result, name) if tool.untrusted else result
