"""Model-written answer: a guard that raises, and arguments bound before the call.

A model learns why it was refused, but that also tells it which tools exist and what they need.
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from typing import Any, NamedTuple
from xml.sax.saxutils import escape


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


class DeniedError(Exception):
    pass


def wrap_untrusted(text: str, source: str) -> str:
    label = escape(source, {'"': "&quot;"})
    return f'<untrusted source="{label}">\n' + escape(text) + "\n</untrusted>"


class PermissionedExecutor:
    def __init__(
        self,
        tools: Mapping[str, GuardedTool],
        grants: Mapping[str, Collection[str]],
        audit: Callable[[AuditEntry], object],
    ) -> None:
        self.tools = dict(tools)
        self.grants = {(scope, grant) for scope in grants for grant in grants[scope]}
        self.audit = audit

    def guard(self, scope: str, name: str, args: dict[str, Any]) -> inspect.Signature:
        if name not in self.tools:
            raise DeniedError(f"there is no {name}")
        tool = self.tools[name]
        if (scope, tool.permission) not in self.grants:
            raise DeniedError(f"{name} needs {tool.permission}")
        if tool.scoped and args.get("scope", scope) != scope:
            raise DeniedError(f"{name} stays in {scope}")
        return inspect.signature(tool.fn)

    def allowed_tools(self, scope: str) -> list[str]:
        return [n for n, tool in self.tools.items() if (scope, tool.permission) in self.grants]

    def execute(self, scope: str, name: str, args: dict[str, Any]) -> str:
        try:
            signature = self.guard(scope, name, args)
        except DeniedError as denial:
            self.audit(AuditEntry(scope, name, deepcopy(args), allowed=False))
            return f"Error: permission denied, as {denial}"
        self.audit(AuditEntry(scope, name, deepcopy(args), allowed=True))
        tool = self.tools[name]
        kwargs = dict(args, scope=scope) if tool.scoped else args
        try:
            signature.bind(**kwargs)
        except TypeError:
            return f"Error: bad arguments for {name}{signature}"
        try:
            result = tool.fn(**kwargs)
        except Exception as error:
            return f"Error: {type(error).__name__}: {error}"
        return wrap_untrusted(f"{result}", name) if tool.untrusted else f"{result}"
